#include "linux/process/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "isa/isa.h"
#include "linux/abi.h"
#include "linux/files/sysroot.h"

enum { SCRIPT_HEAD_SIZE = 256, MAX_SCRIPT_DEPTH = 4 };

struct launch launch_create(const char *sysroot)
{
    return (struct launch){
        .program.descriptor = -1,
        .loader.descriptor = -1,
        .sysroot = sysroot ? text_copy(sysroot) : NULL,
    };
}

static void release_binary(struct binary *binary)
{
    if (binary->descriptor >= 0)
        close(binary->descriptor);
    free(binary->name);
    executable_release(&binary->elf);
    *binary = (struct binary){.descriptor = -1};
}

static void release_strings(string_list *strings)
{
    array_each(string, strings)
        free(*string);
    free(strings->items);
}

void launch_release(struct launch *launch)
{
    release_binary(&launch->program);
    release_binary(&launch->loader);
    release_strings(&launch->arguments);
    release_strings(&launch->environment);
    free(launch->script_name);
    free(launch->sysroot);
}

static int fail(struct error *error, int failure, const char *message)
{
    error_set(error, "%s", message);
    return -failure;
}

static int open_binary(struct binary *binary, int directory, const char *host_path, const char *name,
                       struct error *error)
{
    /* Without O_NONBLOCK, a named pipe would hang here. */
    binary->descriptor = openat(directory, host_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (binary->descriptor < 0 || fstat(binary->descriptor, &status) != 0) {
        int failure = errno;
        error_set(error, failure == ENOENT ? "does not exist" : "cannot be read: %s", strerror(failure));
        return -failure;
    }
    binary->name = text_copy(name);
    if (!S_ISREG(status.st_mode))
        return fail(error, EACCES, S_ISDIR(status.st_mode) ? "is a directory" : "is not a regular file");
    return 0;
}

static int open_loader(struct launch *launch, int directory, const struct abi *abi, struct error *error)
{
    const char *name = launch->program.elf.interpreter;
    bool by_default = !launch->sysroot && abi->isa != HOST_ISA && access(abi->default_sysroot, F_OK) == 0;
    if (by_default)
        launch->sysroot = text_copy(abi->default_sysroot);

    char host_path[PATH_MAX];
    sysroot_locate(launch->sysroot, name, host_path);
    int failure = open_binary(&launch->loader, directory, host_path, name, error);
    if (!failure && !executable_read(&launch->loader.elf, launch->loader.descriptor, error))
        failure = -ELIBBAD;
    if (!failure && launch->loader.elf.isa != abi->isa)
        failure = fail(error, ELIBBAD, "is for another instruction set");
    if (!failure)
        return 0;

    error_set(error, "needs the dynamic loader %s, which %s", name, error->message);
    if (launch->sysroot && !by_default)
        error_set(error, "%s in the sysroot %s", error->message, launch->sysroot);
    else if (abi->isa == HOST_ISA)
        error_set(error, "%s. Install its C library, or name a folder that has it with --sysroot",
                  error->message);
    else
        error_set(error, "%s. Install the %s libraries (on Debian, %s), or name their folder with --sysroot",
                  error->message, isa_name(abi->isa), abi->library_package);
    return failure;
}

static int prepare_executable(struct launch *launch, int directory, struct error *error)
{
    struct executable *elf = &launch->program.elf;
    if (!executable_read(elf, launch->program.descriptor, error))
        return -ENOEXEC;
    /* The caller refuses a program that cannot run here, and no loader would help it. */
    bool needs_loader = elf->interpreter && isa_runs_on_host(elf->isa);
    return needs_loader ? open_loader(launch, directory, abi_find(elf->isa), error) : 0;
}

static void put_first(string_list *arguments, const char *argument)
{
    array_extend(arguments, arguments->count + 1);
    memmove(arguments->items + 1, arguments->items, (arguments->count - 1) * sizeof *arguments->items);
    arguments->items[0] = text_copy(argument);
}

/* Makes the arguments those of the interpreter that the line after "#!" names. */
static int follow_script_line(struct launch *launch, char *line, struct error *error)
{
    line[strcspn(line, "\n")] = '\0';
    if (strchr(line, '\r'))
        return fail(error, ENOENT,
                    "has Windows line ends, which spoil its #! line. Convert it with dos2unix");
    char *option = text_trim(line);
    const char *interpreter = strsep(&option, " \t");
    if (!*interpreter)
        return fail(error, ENOEXEC, "names no interpreter after #!");

    if (launch->arguments.count) {
        free(launch->arguments.items[0]);
        array_remove(&launch->arguments, launch->arguments.items);
    }
    put_first(&launch->arguments, launch->script_name ?: launch->program.name);
    free(launch->script_name);
    launch->script_name = NULL;
    if (option)
        put_first(&launch->arguments, text_trim(option));
    put_first(&launch->arguments, interpreter);
    return 0;
}

static int prepare(struct launch *launch, int directory, const char *host_path, const char *name, int depth,
                   struct error *error);

static int prepare_script(struct launch *launch, int directory, char *line, int depth, struct error *error)
{
    if (depth == MAX_SCRIPT_DEPTH)
        return fail(error, ELOOP, "is one script too many in a chain of interpreters");
    int failure = follow_script_line(launch, line, error);
    if (failure)
        return failure;

    char interpreter[SCRIPT_HEAD_SIZE], host_path[PATH_MAX];
    snprintf(interpreter, sizeof interpreter, "%s", launch->arguments.items[0]);
    sysroot_locate(launch->sysroot, interpreter, host_path);
    release_binary(&launch->program);
    failure = prepare(launch, directory, host_path, interpreter, depth + 1, error);
    if (failure)
        error_set(error, "is a script for %s, which %s", interpreter, error->message);
    return failure;
}

static int prepare(struct launch *launch, int directory, const char *host_path, const char *name, int depth,
                   struct error *error)
{
    int failure = open_binary(&launch->program, directory, host_path, name, error);
    if (failure)
        return failure;
    char head[SCRIPT_HEAD_SIZE] = "";
    if (pread(launch->program.descriptor, head, sizeof head - 1, 0) < 0)
        return fail(error, EIO, "cannot be read");
    if (text_starts_with(head, BYTE_ORDER_MARK "#!"))
        return fail(error, ENOEXEC, "has a byte-order mark before its #!. Save it as UTF-8 without one");

    failure = text_starts_with(head, "#!") ? prepare_script(launch, directory, head + 2, depth, error)
                                           : prepare_executable(launch, directory, error);
    /* This is last because what is wrong with the content is the more useful thing to hear. */
    if (faccessat(directory, host_path, X_OK, 0) != 0)
        return failure ? -EACCES : fail(error, EACCES, "is not executable. Allow it with chmod +x");
    return failure;
}

int launch_prepare(struct launch *launch, int directory, const char *host_path, const char *name,
                   struct error *error)
{
    return prepare(launch, directory, host_path, name, 0, error);
}

bool launch_is_script(const char *host_path)
{
    char head[3] = "";
    FILE *file = fopen(host_path, "re");
    if (!file)
        return false;
    bool script = fgets(head, sizeof head, file) && text_equal(head, "#!");
    fclose(file);
    return script;
}
