#include "linux/files/proc.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "linux/files/topology.h"

enum { KILOBYTE = 1024 };

/* What follows a first part of `path` that is a number, or NULL. */
static const char *after_id(const char *path, int *id)
{
    int length = 0;
    bool is_number =
        path && path[0] && path[1] >= '1' && path[1] <= '9' && sscanf(path, "/%9d%n", id, &length) == 1;
    return is_number && (!path[length] || path[length] == '/') ? path + length : NULL;
}

bool proc_parse(struct process *asker, const char *name, struct proc_name *parsed)
{
    int id = asker->id;
    const char *rest = path_beneath(name, "/proc/self") ?: after_id(path_beneath(name, "/proc"), &id),
               *of_task;
    if (!rest && (rest = path_beneath(name, "/proc/thread-self")))
        id = current_thread(asker)->id;
    struct process *process = rest ? process_find(asker->kernel, id) : NULL;
    if (!process)
        return false;
    of_task = after_id(path_beneath(rest, "/task"), &id);
    *parsed = (struct proc_name){process, thread_find(process, id), of_task ?: rest};
    if (!parsed->thread && !of_task && process->threads.count)
        parsed->thread = process->threads.items[0];
    return parsed->thread || id == process->id;
}

static void print_range(const struct proc_name *name, FILE *out, struct range range)
{
    for (char byte; range.start < range.end && guest_get(name->process, range.start, &byte) == 0;
         range.start++)
        fputc(byte, out);
}

static void print_cmdline(const struct proc_name *name, FILE *out)
{
    print_range(name, out, name->process->memory->arguments);
}

static void print_environ(const struct proc_name *name, FILE *out)
{
    print_range(name, out, name->process->memory->environment);
}

static void print_auxv(const struct proc_name *name, FILE *out)
{
    print_range(name, out, name->process->memory->auxiliary);
}

static void print_name(const struct proc_name *name, FILE *out)
{
    const char *text = name->thread ? name->thread->name : name->process->command;
    fprintf(out, "%.*s", name->thread ? THREAD_NAME_SIZE : (int)strcspn(text, " "), text);
}

static void print_comm(const struct proc_name *name, FILE *out)
{
    print_name(name, out);
    fputc('\n', out);
}

static void print_maps(const struct proc_name *name, FILE *out)
{
    space_each(mapping, name->process->memory->space)
        fprintf(out, "%08" PRIx64 "-%08" PRIx64 " %c%c%c%c %08" PRIx64 " 00:00 0 %s\n", mapping->start,
                mapping->end, mapping->protection & PROT_READ ? 'r' : '-',
                mapping->protection & PROT_WRITE ? 'w' : '-', mapping->protection & PROT_EXEC ? 'x' : '-',
                mapping->shared ? 's' : 'p', mapping->offset, mapping->name ? mapping->name : "");
}

static const char *state_of(const struct proc_name *name)
{
    if (!name->thread || name->process->is_stopped)
        return name->thread ? "T (stopped)" : "Z (zombie)";
    return name->thread->wait.kind == WAIT_NONE ? "R (running)" : "S (sleeping)";
}

static int id_of(const struct proc_name *name)
{
    return name->thread ? name->thread->id : name->process->id;
}

static struct residence residence_of(const struct process *process)
{
    return process->memory ? memory_residence(process->memory, 0, SPACE_END) : (struct residence){0};
}

static void print_status(const struct proc_name *name, FILE *out)
{
    const struct process *process = name->process;
    const struct memory *memory = process->memory;
    int user = process->kernel->user, group = process->kernel->group;
    fputs("Name:\t", out);
    print_comm(name, out);
    fprintf(out, "State:\t%s\nTgid:\t%d\nPid:\t%d\nPPid:\t%d\nTracerPid:\t0\n", state_of(name), process->id,
            id_of(name), process_parent_id(process));
    fprintf(out, "Uid:\t%d\t%d\t%d\t%d\nGid:\t%d\t%d\t%d\t%d\n", user, user, user, user, group, group, group,
            group);
    if (memory) {
        struct residence pages = residence_of(process);
        fprintf(out, "VmPeak:\t%8" PRIu64 " kB\nVmSize:\t%8" PRIu64 " kB\n", memory->most_usable / KILOBYTE,
                memory->usable / KILOBYTE);
        fprintf(out, "VmLck:\t%8" PRIu64 " kB\n", memory_locked(memory, 0, SPACE_END) / KILOBYTE);
        fprintf(out, "VmHWM:\t%8" PRIu64 " kB\nVmRSS:\t%8" PRIu64 " kB\n",
                pages.most_ever * GUEST_PAGE / KILOBYTE, pages.in_range * GUEST_PAGE / KILOBYTE);
    }
    core_set allowed =
        name->thread ? name->thread->settings.affinity : cores_up_to(process->kernel->config.cpu.cores);
    fprintf(out, "Threads:\t%zu\nCpus_allowed:\t", MAX(process->threads.count, 1));
    topology_print_mask(out, allowed);
    fputs("Cpus_allowed_list:\t", out);
    topology_print_list(out, allowed);
}

static void print_stat(const struct proc_name *name, FILE *out)
{
    enum { FIELDS_AFTER_STACK = 24 };
    const struct process *process = name->process;
    const struct memory *memory = process->memory ?: &(struct memory){0};
    fprintf(out, "%d (", id_of(name));
    print_name(name, out);
    fprintf(out, ") %c %d %d %d 0 -1 0 0 0 0 0 ", state_of(name)[0], process_parent_id(process),
            process->group, process->session);
    fprintf(out, "%" PRIu64 " 0 0 0 20 0 %zu 0 0 ",
            clock_process_time(process) / (NANOSECONDS / TICKS_PER_SECOND), MAX(process->threads.count, 1));
    fprintf(out, "%" PRIu64 " %" PRIu64 " 0 0 0 %" PRIu64, memory->usable, residence_of(process).in_range,
            memory->auxiliary.start);
    for (int i = 0; i < FIELDS_AFTER_STACK; i++)
        fputs(" 0", out);
    fputc('\n', out);
}

static void print_statm(const struct proc_name *name, FILE *out)
{
    fprintf(out, "%" PRIu64 " %" PRIu64 " 0 0 0 0 0\n", name->process->memory->usable / GUEST_PAGE,
            residence_of(name->process).in_range);
}

static const struct proc_file {
    const char *name;
    proc_printer *print;
    bool outlasts_memory;
} FILES[] = {
    {"auxv", print_auxv, false},       {"cmdline", print_cmdline, false}, {"comm", print_comm, true},
    {"environ", print_environ, false}, {"maps", print_maps, false},       {"stat", print_stat, true},
    {"statm", print_statm, false},     {"status", print_status, true},
};

static void print_nothing(UNUSED const struct proc_name *name, UNUSED FILE *out)
{
}

proc_printer *proc_find(const struct proc_name *name)
{
    for (const struct proc_file *file = FILES; *name->rest && file < FILES + COUNT_OF(FILES); file++)
        if (text_equal(file->name, name->rest + 1))
            return file->outlasts_memory || !process_is_zombie(name->process) ? file->print : print_nothing;
    return NULL;
}

bool proc_is_folder(const struct proc_name *name)
{
    return !*name->rest || text_equal(name->rest, "/fd") || text_equal(name->rest, "/task");
}

static void add_number(entry_adder *add, void *context, int number, mode_t type)
{
    char text[sizeof "-2147483648"];
    snprintf(text, sizeof text, "%d", number);
    add(context, text, type);
}

void proc_list(const struct proc_name *name, entry_adder *add, void *context)
{
    const struct process *process = name->process;
    if (text_equal(name->rest, "/task")) {
        array_each(thread, &process->threads)
            add_number(add, context, (*thread)->id, S_IFDIR);
    } else if (text_equal(name->rest, "/fd")) {
        for (int descriptor = 0; process->descriptors && descriptor < (int)process->descriptors->table.count;
             descriptor++)
            if (descriptor_file(process, descriptor))
                add_number(add, context, descriptor, S_IFLNK);
    } else {
        for (const struct proc_file *file = FILES; file < FILES + COUNT_OF(FILES); file++)
            add(context, file->name, S_IFREG);
        add(context, "fd", S_IFDIR);
        add(context, "task", S_IFDIR);
    }
}

static int64_t write_name(struct process *process, struct file *file, const void *buffer, size_t size)
{
    struct thread *thread = thread_find(process, *(int *)file->state);
    if (!thread)
        return -EINVAL;
    memset(thread->name, 0, sizeof thread->name);
    memcpy(thread->name, buffer, MIN(size, sizeof thread->name - 1));
    return size;
}

int proc_open_to_write(struct process *asker, const struct proc_name *name, int flags, const char *path,
                       struct file **file)
{
    static const struct file_kind kind = {.write = write_name};
    if (proc_find(name) != print_comm)
        return -EACCES;
    *file = file_create(asker, &kind, flags, path);
    (*file)->state = memcpy(NEW(int), &(int){id_of(name)}, sizeof(int));
    return 0;
}
