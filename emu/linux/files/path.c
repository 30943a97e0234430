#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#include "linux/files/sysroot.h"
#include "linux/handlers.h"

static const char *const ALIASES[ALIAS_COUNT] = {
    [ALIAS_WORK] = "/cyclometer/work/up4/up3/up2/up1/here",
    [ALIAS_PROGRAM] = "/cyclometer/program/up4/up3/up2/up1/here",
};

const char *path_beneath(const char *path, const char *folder)
{
    const char *rest = text_starts_with(path, folder) ? path + strlen(folder) : NULL;
    return rest && (*rest == '/' || !*rest) ? rest : NULL;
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

static void replace_text(char **text, char *replacement)
{
    free(*text);
    *text = replacement;
}

char *path_of_host_descriptor(int descriptor)
{
    char *link = text_format("/proc/self/fd/%d", descriptor), *real = realpath(link, NULL);
    if (real)
        free(link);
    return real ? real : link;
}

void paths_open(struct paths *paths, const struct process_config *config)
{
    paths->sysroot = config->program->sysroot;
    paths->real = config->real_paths;
    paths->work = open(".", O_PATH | O_CLOEXEC);
    paths->aliased[ALIAS_WORK] = path_of_host_descriptor(paths->work);
    paths->work_name = text_copy(paths->real ? paths->aliased[ALIAS_WORK] : ALIASES[ALIAS_WORK]);
}

void paths_close(struct paths *paths)
{
    close(paths->work);
    for (int i = 0; i < ALIAS_COUNT; i++)
        free(paths->aliased[i]);
    free(paths->work_name);
    free(paths->executable_name);
    free(paths->executable_host_path);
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

/* The name, to be freed, that Linux would report for the file that the guest opened as `name`. */
static char *settled_name(const struct paths *paths, const char *name, int descriptor)
{
    bool hides_host = path_is_aliased(name) || name[0] != '/' || paths->sysroot;
    return hides_host ? text_copy(name) : path_of_host_descriptor(descriptor);
}

void paths_set_executable(struct paths *paths, const char *name, int descriptor)
{
    replace_text(&paths->executable_name, settled_name(paths, name, descriptor));
    replace_text(&paths->executable_host_path, path_of_host_descriptor(descriptor));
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

/* Gives /proc/self for every name of the process's folder and its threads'. */
static void rename_own_folder(char guest[PATH_MAX])
{
    static const char *const patterns[] = {"/proc/thread-self%n", "/proc/1000%n", "/proc/self/task/%*d%n"};
    _Static_assert(GUEST_PID == 1000, "The pattern above names it.");
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        int length = 0;
        if (sscanf(guest, patterns[i], &length) == 0 && length && (guest[length] == '/' || !guest[length])) {
            memmove(guest + strlen("/proc/self"), guest + length, strlen(guest + length) + 1);
            memcpy(guest, "/proc/self", strlen("/proc/self"));
        }
    }
}

/* For what is under /proc, /sys and /dev. */
static int follow_special(struct process *process, struct path *path)
{
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    const struct paths *paths = &process->paths;
    const char *guest = path->guest, *rest;
    int number, length;
    for (number = 0; number < (int)COUNT_OF(streams); number++)
        if (text_equal(guest, streams[number]))
            return follow_descriptor(process, number, "", path);
    if (sscanf(guest, "/dev/fd/%9d%n", &number, &length) == 1 ||
        sscanf(guest, "/proc/self/fd/%9d%n", &number, &length) == 1)
        return follow_descriptor(process, number, guest + length, path);

    if (text_equal(guest, "/proc/self/exe")) {
        path->link = paths->executable_name;
        return set_host(path, "%s", paths->executable_host_path);
    }
    if ((rest = path_beneath(guest, "/proc/self/cwd"))) {
        path->link = *rest ? NULL : paths->work_name;
        return set_host(path, "/proc/self/fd/%d/%s", paths->work, rest);
    }
    path->synthetic = !path_beneath(guest, "/dev") || synthetic_exists(guest);
    return path->synthetic ? 0 : set_host(path, "%s", guest);
}

static int resolve(struct process *process, const char *folder, const char *name, struct path *path)
{
    int failure = join(path->guest, folder, name);
    if (failure)
        return failure;
    if (path_beneath(path->guest, "/proc") || path_beneath(path->guest, "/sys") ||
        path_beneath(path->guest, "/dev")) {
        rename_own_folder(path->guest);
        return follow_special(process, path);
    }
    if (text_equal(path->guest, "/etc/localtime"))
        return -ENOENT; /* which makes the time zone UTC */

    if (name[0] != '/')
        return set_host(path, "%s", name);
    if (path_is_aliased(name) && !process->paths.real)
        return follow_alias(&process->paths, name, path);
    sysroot_locate(process->paths.sysroot, name, path->host);
    return 0;
}

int path_resolve(struct process *process, const char *name, struct path *path)
{
    *path = (struct path){.directory = process->paths.work};
    return resolve(process, process->paths.work_name, name, path);
}

int path_read(struct process *process, int directory, uint64_t address, int flags, struct path *path)
{
    char name[PATH_MAX];
    int length = guest_read_string(process, address, name, sizeof name);
    if (length < 0 || (!length && !(flags & AT_EMPTY_PATH)))
        return length ? length : -ENOENT;

    if (directory == AT_FDCWD || name[0] == '/')
        return path_resolve(process, length ? name : ".", path);
    *path = (struct path){.directory = process->paths.work};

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

/* The working directory's name has no links in it. */
static char *name_of_directory(const struct paths *paths, const char *name, int descriptor)
{
    if (!path_beneath(name, ALIASES[ALIAS_WORK]) || text_equal(paths->aliased[ALIAS_WORK], "/"))
        return settled_name(paths, name, descriptor);
    char *real = path_of_host_descriptor(descriptor);
    const char *rest = path_beneath(real, paths->aliased[ALIAS_WORK]);
    if (rest)
        replace_text(&real, text_format("%s%s", ALIASES[ALIAS_WORK], rest));
    return real;
}

static int enter_directory(struct paths *paths, int directory, const char *host_path, const char *name)
{
    int entered = openat(directory, host_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (entered < 0)
        return -errno;
    close(paths->work);
    paths->work = entered;
    replace_text(&paths->work_name, name_of_directory(paths, name, entered));
    return 0;
}

int64_t sys_chdir(struct process *process, uint64_t name)
{
    struct path path;
    int failure = path_read(process, AT_FDCWD, name, 0, &path);
    return failure ? failure : enter_directory(&process->paths, path.directory, path.host, path.guest);
}

int64_t sys_fchdir(struct process *process, int descriptor)
{
    const struct file *file = descriptor_file(process, descriptor);
    if (!file || file->type != S_IFDIR)
        return file ? -ENOTDIR : -EBADF;
    return enter_directory(&process->paths, file->host, ".", file->name);
}

int64_t sys_getcwd(struct process *process, uint64_t buffer, uint64_t size)
{
    size_t needed = strlen(process->paths.work_name) + 1;
    if (size < needed)
        return -ERANGE;
    return guest_write(process, buffer, process->paths.work_name, needed) ? -EFAULT : (int64_t)needed;
}
