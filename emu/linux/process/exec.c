#include <fcntl.h>

#include "isa/isa.h"
#include "linux/handlers.h"
#include "linux/process/exec.h"

static size_t bytes_of(const string_list *strings)
{
    size_t bytes = 0;
    array_each(string, strings)
        bytes += strlen(*string) + 1 + sizeof(uint64_t);
    return bytes;
}

static bool arguments_fit(const struct launch *launch)
{
    return bytes_of(&launch->arguments) + bytes_of(&launch->environment) <= MAX_ARGUMENT_BYTES;
}

/* The program's name and its arguments, or as much as a row of a report could show. */
static void announce(struct process *process, const struct launch *launch)
{
    char command[200];
    size_t length = snprintf(command, sizeof command, "%s", basename(launch->program.name));
    for (size_t i = 1; i < launch->arguments.count && length < sizeof command; i++)
        length += snprintf(command + length, sizeof command - length, " %s", launch->arguments.items[i]);
    if (length >= sizeof command)
        memcpy(command + sizeof command - sizeof "...", "...", sizeof "...");
    process_announce(process, command);
}

static int start(struct process *process, const struct launch *launch, const char *name)
{
    struct thread *thread = current_thread(process);
    snprintf(thread->name, sizeof thread->name, "%s", basename(name));
    process->memory->executable_name =
        paths_settled_name(&process->kernel->paths, launch->program.name, launch->program.descriptor);
    process->memory->executable_host_path = path_of_host_descriptor(launch->program.descriptor);
    announce(process, launch);
    return load_program(process, launch);
}

static void add_strings(string_list *list, char *const *strings)
{
    for (; strings && *strings; strings++)
        *array_push(list) = text_copy(*strings);
}

bool exec_first(struct process *process, struct error *error)
{
    const struct platform_config *config = &process->kernel->config;
    const struct program *program = config->program;
    struct launch launch = launch_create(program->sysroot);
    *array_push(&launch.arguments) = text_copy(config->argv0 ? config->argv0 : basename(program->name));
    add_strings(&launch.arguments, config->arguments);
    add_strings(&launch.environment, config->environment);

    char *name = paths_name_program(&process->kernel->paths, program->path, launch_is_script(program->path));
    int failure = launch_prepare(&launch, AT_FDCWD, program->path, name, error);
    if (!failure && (failure = arguments_fit(&launch) ? start(process, &launch, program->name) : -E2BIG))
        error_set(error, "cannot be loaded: %s", strerror(-failure));
    if (failure)
        error_set(error, "%s %s", program->name, error->message);
    free(name);
    launch_release(&launch);
    return !failure;
}

static int read_strings(struct process *process, uint64_t pointers, string_list *list)
{
    enum { MAX_STRING_BYTES = 128 << 10 };
    char *text = process->kernel->files.buffer;
    for (size_t bytes = 0; pointers; pointers += sizeof pointers) {
        uint64_t address;
        if (guest_get(process, pointers, &address))
            return -EFAULT;
        if (!address)
            break;
        int length = guest_read_string(process, address, text, MAX_STRING_BYTES);
        if (length == -EFAULT)
            return length;
        bytes += length + 1 + sizeof address;
        if (length < 0 || bytes > MAX_ARGUMENT_BYTES)
            return -E2BIG;
        *array_push(list) = text_copy(text);
    }
    return 0;
}

static void leave_old_program(struct process *process)
{
    struct kernel *kernel = process->kernel;
    struct thread *survivor = current_thread(process);
    for (size_t i = process->threads.count; i-- > 0;)
        if (process->threads.items[i] != survivor)
            thread_end(process->threads.items[i]);
    futex_release_all(survivor);
    survivor->id = process->id;
    survivor->id_address = survivor->robust_list = 0;
    survivor->signals.alternate_stack = (struct signal_stack){0};

    process->has_execed = true;
    process->exit_signal = SIGCHLD;
    process->settings.forbids_dumps = false;
    process->settings.tag_bits = 0;
    process->sees_real_files = kernel->config.real_files;
    process_release_parent(process);
    signals_forget_handlers(process);
    timers_delete(process, false);
    descriptors_close_on_exec(process);
    kernel_work_emit(kernel, WORK_EXEC, 0, 0);
    kernel_emit(kernel, RECORD_EXEC, (struct trace_event){0});

    memory_release(process->memory);
    process->memory = memory_open(kernel);
    memory_enter(process->memory);
}

static void replace_program(struct process *process, const struct launch *launch, const char *name)
{
    enum isa isa = launch->program.elf.isa;
    if (isa != process->kernel->abi->isa) {
        kernel_end(process->kernel, ENDED_UNSUPPORTED, STATUS_RUN_FAILED,
                   "it starts %s, which is for %s, and a run has one instruction set. Run that directly",
                   basename(name), isa_name(isa));
        return;
    }
    leave_old_program(process);
    int failure = start(process, launch, name);
    if (failure) {
        char *cause = text_format("%s cannot be loaded: %s", basename(name), strerror(-failure));
        process_kill(process, SIGSEGV, cause);
        free(cause);
    }
}

/* A script gets its name as the caller gave it. */
static char *name_for_script(struct process *process, int directory, uint64_t name)
{
    char given[PATH_MAX];
    guest_read_string(process, name, given, sizeof given);
    if (directory == AT_FDCWD || given[0] == '/')
        return text_copy(given);
    return text_format("/dev/fd/%d%s%s", directory, given[0] ? "/" : "", given);
}

static int find_executable(struct process *process, int directory, uint64_t name, int flags,
                           struct path *path)
{
    struct stat status;
    int failure = flags & ~(AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW)
                      ? -EINVAL
                      : path_read(process, directory, name, flags, path);
    bool is_refused_link = !failure && flags & AT_SYMLINK_NOFOLLOW && !path->file &&
                           fstatat(path->directory, path->host, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                           S_ISLNK(status.st_mode);
    return is_refused_link ? -ELOOP : failure;
}

int64_t sys_execveat(struct process *process, int directory, uint64_t name, uint64_t arguments,
                     uint64_t environment, int flags)
{
    struct path path;
    struct error unused;
    struct launch launch = launch_create(process->kernel->paths.sysroot);
    int failure = find_executable(process, directory, name, flags, &path);
    if (!failure) {
        launch.script_name = name_for_script(process, directory, name);
        failure = read_strings(process, arguments, &launch.arguments);
    }
    if (!launch.arguments.count)
        *array_push(&launch.arguments) = text_copy("");
    if (!failure)
        failure = read_strings(process, environment, &launch.environment);
    if (!failure)
        failure = launch_prepare(&launch, path.directory, path.host, path.link ?: path.guest, &unused);
    if (!failure && !arguments_fit(&launch))
        failure = -E2BIG;
    if (!failure)
        replace_program(process, &launch, path.link ?: path.guest);
    launch_release(&launch);
    return failure ? failure : CALL_NO_RESULT;
}

int64_t sys_execve(struct process *process, uint64_t name, uint64_t arguments, uint64_t environment)
{
    return sys_execveat(process, AT_FDCWD, name, arguments, environment, 0);
}

bool exec_catch_complaint(struct process *process, const char *text, size_t size)
{
    /* The name of the library follows. The first is glibc's, and the second musl's. */
    static const char *const openings[] = {": error while loading shared libraries: ",
                                           "Error loading shared library "};
    const struct range *loader = &process->memory->loader;
    if (process != process->kernel->program ||
        engine_get(process->kernel->engine, REGISTER_PC) - loader->start >= loader->end - loader->start)
        return false;

    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        const char *found = memmem(text, size, openings[i], strlen(openings[i]));
        if (!found)
            continue;
        const char *reason = found + strlen(openings[i]);
        char *line = text_format("%.*s", (int)(text + size - reason), reason);
        line[strcspn(line, "(\n")] = '\0';
        kernel_end(process->kernel, ENDED_NOT_LOADED, STATUS_NOT_FOUND,
                   "cannot load the library %s. The program gets no environment by default, so name the "
                   "library's folder with --env LD_LIBRARY_PATH=FOLDER",
                   text_trim(line));
        free(line);
        return true;
    }
    return false;
}
