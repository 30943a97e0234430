#include "report/export/export.h"

struct module_path export_module_path(const struct profile_module *module)
{
    struct module_path found;
    const char *path = module->host_path ? module->host_path : module->path ? module->path : module->name;
    if (!module->host_path || !realpath(path, found.text))
        snprintf(found.text, sizeof found.text, "%s", path);
    return found;
}
