#include "sim/program.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "firmware/firmware.h"
#include "image/firmware_file.h"
#include "linux/virtual_kernel.h"

static bool is_runnable_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static char *search_path(const char *name)
{
    char *folders = text_copy(getenv("PATH") ? getenv("PATH") : "/usr/local/bin:/usr/bin:/bin"),
         *found = NULL;
    for (char *rest = folders, *folder; !found && (folder = strsep(&rest, ":"));) {
        char *path = text_format("%s/%s", *folder ? folder : ".", name);
        if (is_runnable_file(path))
            found = path;
        else
            free(path);
    }
    free(folders);
    return found;
}

static enum program_status check(struct program *program, struct error *error)
{
    if (access(program->path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR)) {
        error_set(error, "%s: no such file", program->name);
        return PROGRAM_NOT_FOUND;
    }
    program->platform = firmware_file_is_at(program->path) ? &firmware_platform : &linux_platform;
    return program->platform->check(program, error) ? PROGRAM_RUNNABLE : PROGRAM_NOT_RUNNABLE;
}

enum program_status program_find(struct program *program, const char *name, const char *sysroot,
                                 struct error *error)
{
    *program = (struct program){
        .name = text_copy(name),
        .path = strchr(name, '/') || firmware_file_is_at(name) ? text_copy(name) : search_path(name),
        .sysroot = sysroot ? realpath(sysroot, NULL) : NULL,
    };
    enum program_status status = PROGRAM_NOT_FOUND;
    if (sysroot && !program->sysroot) {
        error_set(error, "cannot use the sysroot %s: %s", sysroot, strerror(errno));
        status = PROGRAM_NOT_RUNNABLE;
    } else if (program->path) {
        status = check(program, error);
    } else if (access(name, F_OK) == 0) {
        error_set(error, "%s: not found on PATH. For the file in this folder, type ./%s", name, name);
    } else {
        error_set(error, "%s: not found on PATH", name);
    }
    if (status != PROGRAM_RUNNABLE)
        program_release(program);
    return status;
}

void program_release(struct program *program)
{
    free(program->name);
    free(program->path);
    free(program->sysroot);
    *program = (struct program){0};
}
