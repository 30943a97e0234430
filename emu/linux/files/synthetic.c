/* The few files under /proc, /sys and /dev that programs need, made up afresh on each open. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "linux/files/proc.h"

enum { KILOBYTE = 1024 };

static void print_cpuinfo(struct process *process, FILE *out)
{
    process->kernel->abi->print_cpuinfo(out, &process->kernel->config.cpu,
                                        engine_features(process->kernel->engine));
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

#define CACHES "/sys/devices/system/cpu/cpu0/cache/index"

/* Gives the level of the cache that `name` is about. One that the CPU lacks has no size. */
static unsigned find_cache(const struct process *process, const char *name, struct cache_shape *shape)
{
    const struct cpu_identity *cpu = &process->kernel->config.cpu;
    const struct cache_shape shapes[] = {cpu->l1d, cpu->l1i, cpu->l2, cpu->l3};
    unsigned index = name[strlen(CACHES)] - '0';
    *shape = shapes[index];
    return MAX(index, 1);
}

static void print_cache_fact(const struct process *process, const char *name, FILE *out)
{
    struct cache_shape shape;
    unsigned level = find_cache(process, name, &shape), line = process->kernel->config.cpu.line_size;
    const char *fact = basename(name);
    if (text_equal(fact, "size"))
        fprintf(out, "%" PRIu64 "K\n", shape.size / KILOBYTE);
    else if (text_equal(fact, "type"))
        fputs(level > 1 ? "Unified\n" : text_starts_with(name, CACHES "0") ? "Data\n" : "Instruction\n", out);
    else if (text_equal(fact, "number_of_sets"))
        fprintf(out, "%" PRIu64 "\n", shape.size / line / shape.ways);
    else
        fprintf(out, "%u\n",
                text_equal(fact, "level")                 ? level
                : text_equal(fact, "coherency_line_size") ? line
                                                          : shape.ways);
}

/* clang-format off */
#define CACHE_FILES(index)                                  \
    {.name = CACHES #index "/coherency_line_size"},         \
    {.name = CACHES #index "/level"},                       \
    {.name = CACHES #index "/number_of_sets"},              \
    {CACHES #index "/shared_cpu_list", .text = "0\n"},      \
    {CACHES #index "/shared_cpu_map", .text = "1\n"},       \
    {.name = CACHES #index "/size"},                        \
    {.name = CACHES #index "/type"},                        \
    {.name = CACHES #index "/ways_of_associativity"}
/* clang-format on */

/* In order. Each but a cache's has one of the last four. The folders above them exist by implication. */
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
    {"/proc/stat", .text = "cpu  0 0 0 0 0 0 0 0 0 0\ncpu0 0 0 0 0 0 0 0 0 0 0\n"},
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
    CACHE_FILES(0),
    CACHE_FILES(1),
    CACHE_FILES(2),
    CACHE_FILES(3),
    {"/sys/devices/system/cpu/cpu0/topology/thread_siblings_list", .text = "0\n"},
    {"/sys/devices/system/cpu/online", .text = "0\n"},
    {"/sys/devices/system/cpu/possible", .text = "0\n"},
    {"/sys/devices/system/cpu/present", .text = "0\n"},
    {"/sys/kernel/mm/transparent_hugepage/enabled", .text = "always [madvise] never\n"},
    {"/sys/kernel/mm/transparent_hugepage/hpage_pmd_size", .text = "2097152\n"},
};

static bool is_present(const struct process *process, const struct synthetic_file *file)
{
    struct cache_shape shape;
    return !text_starts_with(file->name, CACHES) || (find_cache(process, file->name, &shape) && shape.size);
}

/* The first file that is `name`, or is beneath it. */
static const struct synthetic_file *find(const struct process *process, const char *name)
{
    for (const struct synthetic_file *file = FILES; file < FILES + COUNT_OF(FILES); file++)
        if (path_beneath(file->name, name) && is_present(process, file))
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

static void list(struct process *process, const char *folder, entry_adder *add, void *context)
{
    char name[NAME_MAX + 1] = "";
    struct proc_name parsed;
    add(context, ".", S_IFDIR);
    add(context, "..", S_IFDIR);
    for (const struct synthetic_file *file = FILES; file < FILES + COUNT_OF(FILES); file++) {
        const char *rest = path_beneath(file->name, folder);
        if (!rest || (*name && path_beneath(rest + 1, name)) || !is_present(process, file))
            continue;
        sscanf(rest, "/%255[^/]", name);
        add(context, name, strchr(rest + 1, '/') ? S_IFDIR : file->device ? S_IFCHR : S_IFREG);
    }
    if (parse_proc(process, folder, &parsed))
        proc_list(&parsed, add, context);
    if (!text_equal(folder, "/proc"))
        return;
    add(context, "self", S_IFLNK);
    array_each(each, &process->kernel->processes) {
        snprintf(name, sizeof name, "%d", (*each)->id);
        add(context, name, S_IFDIR);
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
        print_cache_fact(process, name, out);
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
    if (found ? !text_equal(found->name, name) : proc_is_folder(&parsed)) {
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
