/* From the name that the user typed to a file that can be loaded. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "isa/isa.h"
#include "linux/process/launch.h"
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
    struct launch launch = launch_create(program->sysroot);
    int failure = launch_prepare(&launch, AT_FDCWD, program->path, program->name, error);
    if (failure) {
        error_set(error, "%s %s", program->name, error->message);
    } else if (!isa_runs_on_host(launch.program.elf.isa)) {
        failure = -ENOEXEC;
        error_set(error, "%s is an %s program, and this is an %s machine. Build it for %s, or run it on %s",
                  launch.program.name, isa_name(launch.program.elf.isa), isa_name(HOST_ISA),
                  isa_name(HOST_ISA), isa_name(launch.program.elf.isa));
    } else {
        program->isa = launch.program.elf.isa;
        free(program->sysroot);
        program->sysroot = launch.sysroot ? text_copy(launch.sysroot) : NULL;
    }
    launch_release(&launch);
    return failure ? PROGRAM_NOT_RUNNABLE : PROGRAM_RUNNABLE;
}

enum program_status program_find(struct program *program, const char *name, const char *sysroot,
                                 struct error *error)
{
    *program = (struct program){
        .name = text_copy(name),
        .path = strchr(name, '/') ? text_copy(name) : search_path(name),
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
