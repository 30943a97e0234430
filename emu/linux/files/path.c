#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#include "linux/files/proc.h"
#include "linux/files/sysroot.h"
#include "linux/handlers.h"

static const char *const ALIASES[ALIAS_COUNT] = {
    [ALIAS_WORK] = "/cyclometer/work/up4/up3/up2/up1/here",
    [ALIAS_PROGRAM] = "/cyclometer/program/up4/up3/up2/up1/here",
};

const char *path_work_alias(void)
{
    return ALIASES[ALIAS_WORK];
}

bool path_is_aliased(const char *name)
{
    return path_beneath(name, "/cyclometer");
}

bool path_mentions_alias(const void *text, size_t size)
{
    static const char common_to_all[] = "/up4/up3/";
    return memmem(text, size, common_to_all, strlen(common_to_all));
}

char *path_of_host_descriptor(int descriptor)
{
    char *link = text_format("/proc/self/fd/%d", descriptor), *real = realpath(link, NULL);
    if (real)
        free(link);
    return real ? real : link;
}

void paths_open(struct paths *paths, const struct platform_config *config)
{
    paths->sysroot = config->program->sysroot;
    paths->real = config->real_paths;
    paths->aliased[ALIAS_WORK] = realpath(".", NULL) ?: text_copy("/proc/self/cwd");
}

void paths_close(struct paths *paths)
{
    for (int i = 0; i < ALIAS_COUNT; i++)
        free(paths->aliased[i]);
}

/* Such a program is in the same place everywhere, and may rely on the names of the folders above it. */
static bool is_installed(const char *path)
{
    static const char *const folders[] = {"/bin",      "/sbin",    "/usr/bin",
                                          "/usr/sbin", "/usr/lib", "/usr/libexec"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (path_beneath(path, folders[i]))
            return true;
    return false;
}

char *paths_name_program(struct paths *paths, const char *host_path, bool is_script)
{
    /* A script's name is an argument, so its links stay unresolved; and a relative one says nothing. */
    if (is_script && host_path[0] != '/')
        return text_copy(host_path);
    char *path = is_script ? NULL : realpath(host_path, NULL);
    path = path ? path : text_copy(host_path);
    if (paths->real || (is_installed(path) && !paths->sysroot))
        return path;

    char *last_slash = strrchr(path, '/'), *name = text_format("%s%s", ALIASES[ALIAS_PROGRAM], last_slash);
    *last_slash = '\0';
    paths->aliased[ALIAS_PROGRAM] = path;
    return name;
}

char *paths_settled_name(const struct paths *paths, const char *name, int descriptor)
{
    bool hides_host = path_is_aliased(name) || name[0] != '/' || paths->sysroot;
    return hides_host ? text_copy(name) : path_of_host_descriptor(descriptor);
}

/* Joins `name` to `folder` without looking at any file. */
static int join(char joined[PATH_MAX], const char *folder, const char *name)
{
    char *whole = text_format("%s/%s", name[0] == '/' ? "" : folder, name);
    size_t length = 0;
    joined[0] = '\0';
    for (char *rest = whole, *part; length < PATH_MAX && (part = strsep(&rest, "/"));) {
        if (text_equal(part, "..") && length) {
            length = strrchr(joined, '/') - joined;
            joined[length] = '\0';
        } else if (*part && !text_equal(part, ".") && !text_equal(part, "..")) {
            length += snprintf(joined + length, PATH_MAX - length, "/%s", part);
        }
    }
    if (!length)
        snprintf(joined, PATH_MAX, "/");
    free(whole);
    return length < PATH_MAX ? 0 : -ENAMETOOLONG;
}

PRINTF_LIKE(2) static int set_host(struct path *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path->host, sizeof path->host, format, arguments);
    va_end(arguments);
    return length < (int)sizeof path->host ? 0 : -ENAMETOOLONG;
}

/* The length of the whole parts with which both paths start. */
static size_t common_parts(const char *a, const char *b)
{
    size_t common = 0;
    for (size_t i = 0; a[i] == b[i] && a[i]; i++)
        if ((a[i + 1] == '/' || !a[i + 1]) && (b[i + 1] == '/' || !b[i + 1]))
            common = i + 1;
    return common;
}

/* Python looks for its library in each folder above the working directory. If it found the system's that
 * way, it would take an alias for its prefix, and would do so only in folders near the root. */
static bool reaches_system_libraries(const char *folder, const char *rest)
{
    char real[PATH_MAX];
    return path_beneath(rest, "/lib") && realpath(folder, real) &&
           (text_equal(real, "/") || text_equal(real, "/usr"));
}

static int follow_alias(const struct paths *paths, const char *name, struct path *path)
{
    bool of_program = paths->aliased[ALIAS_PROGRAM] &&
                      common_parts(name, ALIASES[ALIAS_PROGRAM]) > common_parts(name, ALIASES[ALIAS_WORK]);
    int alias = of_program ? ALIAS_PROGRAM : ALIAS_WORK;
    size_t common = common_parts(name, ALIASES[alias]);

    static const char climb[] = "/../../../../../../..";
    int climb_length = 0;
    for (const char *left = ALIASES[alias] + common; *left; left++)
        climb_length += *left == '/' ? strlen("/..") : 0;
    char *folder = text_format("%s%.*s", paths->aliased[alias], climb_length, climb);
    bool hidden = !of_program && reaches_system_libraries(folder, name + common);
    int failure = hidden ? -ENOENT : set_host(path, "%s%s", folder, name + common);
    free(folder);
    return failure;
}

static int follow_descriptor(struct process *process, int number, const char *rest, struct path *path)
{
    struct file *file = descriptor_file(process, number);
    if (!file) {
        /* A shell passes <(command) as /dev/fd/63. Our own descriptors all close on exec. */
        bool inherited = number > STDERR_FILENO && fcntl(number, F_GETFD) == 0;
        return inherited ? set_host(path, "/proc/self/fd/%d%s", number, rest) : -ENOENT;
    }
    if (!*rest) {
        path->file = file;
        path->link = file->name;
    }
    bool on_host = file->type == S_IFREG || file->type == S_IFDIR;
    return on_host && file->host >= 0 ? set_host(path, "/proc/self/fd/%d%s", file->host, rest) : 0;
}

static int follow_in_process(struct proc_name name, struct path *path)
{
    const char *rest;
    int number, length;
    if (sscanf(name.rest, "/fd/%9d%n", &number, &length) == 1)
        return follow_descriptor(name.process, number, name.rest + length, path);
    if (text_equal(name.rest, "/exe")) {
        path->link = name.process->memory->executable_name;
        return set_host(path, "%s", name.process->memory->executable_host_path);
    }
    if ((rest = path_beneath(name.rest, "/cwd"))) {
        path->link = *rest ? NULL : name.process->fs->work_name;
        return set_host(path, "/proc/self/fd/%d/%s", name.process->fs->work, rest);
    }
    path->synthetic = true;
    return 0;
}

/* For what is under /proc, /sys and /dev. */
static int follow_special(struct process *process, struct path *path)
{
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    const char *guest = path->guest;
    int number, length;
    for (number = 0; number < (int)COUNT_OF(streams); number++)
        if (text_equal(guest, streams[number]))
            return follow_descriptor(process, number, "", path);
    if (sscanf(guest, "/dev/fd/%9d%n", &number, &length) == 1)
        return follow_descriptor(process, number, guest + length, path);
    if (text_equal(guest, "/proc/self")) {
        snprintf(path->own_id, sizeof path->own_id, "%d", process->id);
        path->link = path->own_id;
    }

    struct proc_name name;
    if (proc_parse(process, guest, &name) && !process_is_zombie(name.process))
        return follow_in_process(name, path);
    path->synthetic = !path_beneath(guest, "/dev") || synthetic_exists(process, guest);
    return path->synthetic ? 0 : set_host(path, "%s", guest);
}

static int resolve(struct process *process, const char *folder, const char *name, struct path *path)
{
    int failure = join(path->guest, folder, name);
    if (failure)
        return failure;
    if (path_beneath(path->guest, "/proc") || path_beneath(path->guest, "/sys") ||
        path_beneath(path->guest, "/dev"))
        return follow_special(process, path);
    if (text_equal(path->guest, "/etc/localtime"))
        return -ENOENT; /* which makes the time zone UTC */

    const char *scratch = process->kernel->config.scratch, *rest = path_beneath(path->guest, SCRATCH_ALIAS);
    if (scratch && rest)
        return set_host(path, "%s%s", scratch, rest);
    if (name[0] != '/')
        return set_host(path, "%s", name);
    if (path_is_aliased(name) && !process->kernel->paths.real)
        return follow_alias(&process->kernel->paths, name, path);
    sysroot_locate(process->kernel->paths.sysroot, name, path->host);
    return 0;
}

int path_resolve(struct process *process, const char *name, struct path *path)
{
    *path = (struct path){.directory = process->fs->work};
    return resolve(process, process->fs->work_name, name, path);
}

int path_read(struct process *process, int directory, uint64_t address, int flags, struct path *path)
{
    char name[PATH_MAX];
    int length = guest_read_string(process, address, name, sizeof name);
    if (length < 0 || (!length && !(flags & AT_EMPTY_PATH)))
        return length ? length : -ENOENT;

    if (directory == AT_FDCWD || name[0] == '/')
        return path_resolve(process, length ? name : ".", path);
    *path = (struct path){.directory = process->fs->work};

    const struct file *file = descriptor_file(process, directory);
    if (!file)
        return -EBADF;
    if (!length) {
        snprintf(path->guest, sizeof path->guest, "%s", file->name);
        int failure = follow_descriptor(process, directory, "", path);
        path->link = NULL;
        return failure;
    }
    path->directory = file->host;
    return file->type == S_IFDIR ? resolve(process, file->name, name, path) : -ENOTDIR;
}
