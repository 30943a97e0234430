/* The few files under /proc, /sys and /dev that programs need, made up afresh on each open. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "linux/files/proc.h"
#include "linux/files/topology.h"

enum { KILOBYTE = 1024 };

static void print_cpuinfo(struct process *process, FILE *out)
{
    const struct kernel *kernel = process->kernel;
    for (unsigned core = 0; core < kernel->config.cpu.cores; core++)
        kernel->abi->print_cpuinfo(out, &kernel->config.cpu, engine_features(kernel->engine), core);
}

static void print_stat(struct process *process, FILE *out)
{
    fputs("cpu  0 0 0 0 0 0 0 0 0 0\n", out);
    for (unsigned core = 0; core < process->kernel->config.cpu.cores; core++)
        fprintf(out, "cpu%u 0 0 0 0 0 0 0 0 0 0\n", core);
}

static void print_meminfo(UNUSED struct process *process, FILE *out)
{
    static const char *const labels[] = {"MemTotal:", "MemFree:", "MemAvailable:"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        fprintf(out, "%-16s%" PRIu64 " kB\n", labels[i], GUEST_MEMORY / KILOBYTE);
    fprintf(out, "SwapTotal:      0 kB\nSwapFree:       0 kB\nHugepagesize:   %d kB\n", HUGE_PAGE / KILOBYTE);
}

static void print_uptime(struct process *process, FILE *out)
{
    fprintf(out, "%" PRIu64 ".00 0.00\n",
            (clock_origin(CLOCK_BOOTTIME) + clock_now(process->kernel)) / NANOSECONDS);
}

static int64_t read_random(struct process *process, UNUSED struct file *file, void *buffer, size_t size)
{
    kernel_fill_random(process->kernel, buffer, size);
    return size;
}

static int64_t write_random(UNUSED struct process *process, UNUSED struct file *file,
                            UNUSED const void *buffer, size_t size)
{
    return size;
}

static const struct file_kind RANDOM = {.read = read_random, .write = write_random};

/* In order. Each has one of the last four, but for the one that stands for all of topology.h's. The folders
 * above them exist by implication. */
static const struct synthetic_file {
    const char *name;
    const char *text;
    void (*print)(struct process *process, FILE *out);
    const struct file_kind *device;
    int failure;
} FILES[] = {
    {"/dev/random", .device = &RANDOM},
    {"/dev/tty", .failure = -ENXIO},
    {"/dev/urandom", .device = &RANDOM},
    {"/proc/cpuinfo", .print = print_cpuinfo},
    {"/proc/loadavg", .text = "0.00 0.00 0.00 1/1 1000\n"},
    {"/proc/meminfo", .print = print_meminfo},
    {"/proc/stat", .print = print_stat},
    {"/proc/sys/fs/pipe-max-size", .text = "1048576\n"},
    {"/proc/sys/fs/pipe-user-pages-soft", .text = "16384\n"},
    {"/proc/sys/kernel/core_pattern", .text = "|/bin/true\n"}, /* which throws a dump away */
    {"/proc/sys/kernel/domainname", .text = "(none)\n"},
    {"/proc/sys/kernel/hostname", .text = "cyclometer\n"},
    {"/proc/sys/kernel/osrelease", .text = "6.1.0\n"},
    {"/proc/sys/kernel/ostype", .text = "Linux\n"},
    {"/proc/sys/kernel/pid_max", .text = "4194304\n"},
    {"/proc/sys/kernel/shmall", .text = "18446744073692774399\n"},
    {"/proc/sys/kernel/shmmax", .text = "18446744073692774399\n"},
    {"/proc/sys/kernel/shmmni", .text = "4096\n"},
    {"/proc/sys/kernel/tainted", .text = "0\n"},
    {"/proc/sys/kernel/version", .text = "#1 SMP\n"},
    {"/proc/sys/vm/max_map_count", .text = "65530\n"},
    {"/proc/sys/vm/overcommit_memory", .text = "0\n"},
    {"/proc/uptime", .print = print_uptime},
    {.name = TOPOLOGY_FOLDER},
    {"/sys/kernel/mm/transparent_hugepage/enabled", .text = "always [madvise] never\n"},
    {"/sys/kernel/mm/transparent_hugepage/hpage_pmd_size", .text = "2097152\n"},
};

typedef bool path_visitor(void *context, const char *path);

static bool is_topology(const struct synthetic_file *file)
{
    return file && text_equal(file->name, TOPOLOGY_FOLDER);
}

static bool any_path(const struct process *process, const struct synthetic_file *file, path_visitor *visit,
                     void *context)
{
    return is_topology(file) ? topology_any(&process->kernel->config.cpu, visit, context)
                             : visit(context, file->name);
}

static bool is_at_or_beneath(void *name, const char *path)
{
    return path_beneath(path, name);
}

static bool is_at(void *name, const char *path)
{
    return text_equal(path, name);
}

/* The first file that is `name`, or is beneath it. */
static const struct synthetic_file *find(const struct process *process, const char *name)
{
    for (const struct synthetic_file *file = FILES; file < FILES + COUNT_OF(FILES); file++)
        if ((path_beneath(file->name, name) || path_beneath(name, file->name)) &&
            any_path(process, file, is_at_or_beneath, (char *)name))
            return file;
    return NULL;
}

static bool parse_proc(struct process *process, const char *name, struct proc_name *parsed)
{
    return proc_parse(process, text_equal(name, "/dev/fd") ? "/proc/self/fd" : name, parsed);
}

bool synthetic_exists(struct process *process, const char *name)
{
    struct proc_name parsed;
    return parse_proc(process, name, &parsed) ? proc_find(&parsed) || proc_is_folder(&parsed)
                                              : find(process, name) != NULL;
}

struct listing {
    const char *folder;
    entry_adder *add;
    void *context;
    mode_t type;             /* of the file at hand */
    char name[NAME_MAX + 1]; /* the last to be added */
};

static bool add_if_beneath(void *context, const char *path)
{
    struct listing *listing = context;
    const char *rest = path_beneath(path, listing->folder);
    if (rest && !(*listing->name && path_beneath(rest + 1, listing->name))) {
        sscanf(rest, "/%255[^/]", listing->name);
        listing->add(listing->context, listing->name, strchr(rest + 1, '/') ? S_IFDIR : listing->type);
    }
    return false;
}

static void list(struct process *process, const char *folder, entry_adder *add, void *context)
{
    struct listing listing = {folder, add, .context = context};
    struct proc_name parsed;
    add(context, ".", S_IFDIR);
    add(context, "..", S_IFDIR);
    for (const struct synthetic_file *file = FILES; file < FILES + COUNT_OF(FILES); file++) {
        listing.type = file->device ? S_IFCHR : S_IFREG;
        any_path(process, file, add_if_beneath, &listing);
    }
    if (parse_proc(process, folder, &parsed))
        proc_list(&parsed, add, context);
    if (!text_equal(folder, "/proc"))
        return;
    add(context, "self", S_IFLNK);
    array_each(each, &process->kernel->processes) {
        snprintf(listing.name, sizeof listing.name, "%d", (*each)->id);
        add(context, listing.name, S_IFDIR);
    }
}

/* Makes a file in the host's memory that holds the text. */
static int open_text(struct process *process, const char *name, int flags, struct file **file)
{
    int host = memfd_create("synthetic", MFD_CLOEXEC);
    FILE *out = host < 0 ? NULL : fdopen(dup(host), "w");
    if (!out) {
        close(host);
        return -EMFILE;
    }
    const struct synthetic_file *found = find(process, name);
    struct proc_name parsed;
    if (parse_proc(process, name, &parsed))
        proc_find (&parsed)(&parsed, out);
    else if (found->print)
        found->print(process, out);
    else if (found->text)
        fputs(found->text, out);
    else
        topology_print(&process->kernel->config.cpu, name, out);
    fclose(out);
    lseek(host, 0, SEEK_SET);
    *file = host_file_create(process, host, flags, name);
    return 0;
}

int synthetic_open(struct process *process, const char *name, int flags, struct file **file)
{
    if (!synthetic_exists(process, name))
        return -ENOENT;
    struct proc_name parsed;
    const struct synthetic_file *found = parse_proc(process, name, &parsed) ? NULL : find(process, name);
    bool writes = (flags & O_ACCMODE) != O_RDONLY;
    if (found ? !any_path(process, found, is_at, (char *)name) : proc_is_folder(&parsed)) {
        *file = writes ? NULL : directory_make_up(process, list, flags, name);
        return writes ? -EISDIR : 0;
    }
    if (flags & O_DIRECTORY || (found && found->failure))
        return flags & O_DIRECTORY ? -ENOTDIR : found->failure;
    if (found && found->device) {
        *file = file_create(process, found->device, flags, name);
        (*file)->type = S_IFCHR;
        return 0;
    }
    if (writes)
        return found ? -EACCES : proc_open_to_write(process, &parsed, flags, name, file);
    return open_text(process, name, flags, file);
}
