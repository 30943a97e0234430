/* Arm's semihosting: the calls by which firmware uses its debugger's console and files. The core is halted
 * meanwhile, so they take no cycles. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "firmware/machine.h"

enum { MAX_FILES = 256, APPLICATION_EXIT = 0x20026, FAILED = -1 };

struct call {
    struct machine *machine;
    uint32_t argument, words[4]; /* r1, and what it points to */
};

/* These two end the run if the firmware has no such memory. */
static void *checked(const struct call *call, void *host, uint32_t address)
{
    if (!host)
        machine_refuse(call->machine,
                       "a semihosting call points to 0x%08" PRIx32 ", where there is no room for it",
                       address);
    return host;
}

static void *input(const struct call *call, uint32_t address, uint32_t size)
{
    return size ? checked(call, memory_map_locate(&call->machine->memory, address, size), address) : "";
}

static void *output(const struct call *call, uint32_t address, uint64_t size)
{
    return checked(call, memory_map_locate_writable(&call->machine->memory, address, size), address);
}

static bool give(const struct call *call, uint32_t address, const void *bytes, size_t size)
{
    void *place = output(call, address, size);
    return place && memcpy(place, bytes, size);
}

/* For the caller to free. */
static char *path_at(const struct call *call, uint32_t address, uint32_t length)
{
    length = MIN(length, (uint32_t)PATH_MAX);
    return text_format("%.*s", (int)length, (const char *)input(call, address, length) ?: "");
}

static int host_file(const struct call *call)
{
    uint32_t index = call->words[0] - 1;
    return index < call->machine->files.count ? call->machine->files.items[index].descriptor : -1;
}

static bool is_console(const struct call *call)
{
    return host_file(call) >= 0 && call->machine->files.items[call->words[0] - 1].is_console;
}

/* It offers SYS_EXIT_EXTENDED, and a standard error apart from standard output. */
static int open_features(void)
{
    static const char features[] = "SHFB\3";
    int descriptor = memfd_create("features", MFD_CLOEXEC);
    if (descriptor >= 0 && pwrite(descriptor, features, strlen(features), 0) < 0)
        fatal("cannot write to memory: %s", strerror(errno));
    return descriptor;
}

/* Modes are fopen's, in the order r rb r+ r+b w ... a+b. */
static int32_t sys_open(const struct call *call)
{
    static const int flags[] = {O_RDONLY,
                                O_RDWR,
                                O_WRONLY | O_CREAT | O_TRUNC,
                                O_RDWR | O_CREAT | O_TRUNC,
                                O_WRONLY | O_CREAT | O_APPEND,
                                O_RDWR | O_CREAT | O_APPEND};
    struct machine *machine = call->machine;
    size_t index = 0, mode = call->words[1];
    while (index < machine->files.count && machine->files.items[index].descriptor >= 0)
        index++;
    errno = index == MAX_FILES ? EMFILE : EINVAL;
    if (index == MAX_FILES || mode / 2 >= COUNT_OF(flags))
        return FAILED;
    char *path = path_at(call, call->words[0], call->words[2]);
    struct host_file file = {.is_console = text_equal(path, ":tt")};
    file.descriptor = file.is_console ? fcntl(machine->config.streams[mode / 4], F_DUPFD_CLOEXEC, 0)
                      : text_equal(path, ":semihosting-features")
                          ? open_features()
                          : open(path, flags[mode / 2] | O_CLOEXEC, 0666);
    free(path);
    array_extend(&machine->files, index + 1);
    machine->files.items[index] = file;
    return file.descriptor < 0 ? FAILED : (int32_t)index + 1;
}

static int32_t sys_close(const struct call *call)
{
    int descriptor = host_file(call);
    if (descriptor >= 0)
        call->machine->files.items[call->words[0] - 1].descriptor = -1;
    return close(descriptor);
}

static int32_t sys_writec(const struct call *call)
{
    const char *letter = input(call, call->argument, 1);
    machine_print(call->machine, call->machine->config.streams[1], letter, letter != NULL);
    return 0;
}

static int32_t sys_write0(const struct call *call)
{
    uint32_t length = 0;
    for (const char *letter; (letter = input(call, call->argument + length, 1)) && *letter;)
        length++;
    const char *text = input(call, call->argument, length);
    machine_print(call->machine, call->machine->config.streams[1], text, text ? length : 0);
    return 0;
}

/* These two return the bytes that are left over. */
static int32_t sys_write(const struct call *call)
{
    uint32_t size = call->words[2];
    const void *bytes = input(call, call->words[1], size);
    if (bytes && is_console(call)) {
        machine_print(call->machine, host_file(call), bytes, size);
        return 0;
    }
    ssize_t written = bytes ? write(host_file(call), bytes, size) : 0;
    call->machine->last_errno = written < 0 ? errno : call->machine->last_errno;
    return size - MAX(written, 0);
}

/* The console gives a line at a time, however the host happens to deliver it. */
static int32_t sys_read(const struct call *call)
{
    uint32_t size = call->words[2], done = 0;
    char *bytes = size ? output(call, call->words[1], size) : NULL;
    for (ssize_t got; bytes && done < size && !(is_console(call) && done && bytes[done - 1] == '\n');
         done += got)
        if ((got = read(host_file(call), bytes + done, is_console(call) ? 1 : size - done)) <= 0)
            break;
    return size - done;
}

static int32_t sys_readc(const struct call *call)
{
    uint8_t letter;
    return read(call->machine->config.streams[0], &letter, 1) == 1 ? letter : FAILED;
}

static int32_t sys_iserror(const struct call *call)
{
    return (int32_t)call->words[0] < 0;
}

static int32_t sys_istty(const struct call *call)
{
    return is_console(call);
}

static int32_t sys_seek(const struct call *call)
{
    errno = ESPIPE;
    return is_console(call) || lseek(host_file(call), call->words[1], SEEK_SET) < 0 ? FAILED : 0;
}

static int32_t sys_flen(const struct call *call)
{
    struct stat status;
    return is_console(call)                       ? 0
           : fstat(host_file(call), &status) == 0 ? (int32_t)MIN(status.st_size, INT32_MAX)
                                                  : FAILED;
}

static int32_t sys_remove(const struct call *call)
{
    char *path = path_at(call, call->words[0], call->words[1]);
    int result = remove(path);
    free(path);
    return result;
}

static int32_t sys_rename(const struct call *call)
{
    char *from = path_at(call, call->words[0], call->words[1]),
         *to = path_at(call, call->words[2], call->words[3]);
    int result = rename(from, to);
    free(from);
    free(to);
    return result;
}

static int32_t sys_tickfreq(const struct call *call)
{
    return MIN(call->machine->config.cpu.frequency, (uint64_t)INT32_MAX);
}

static int32_t sys_clock(const struct call *call)
{
    return call->machine->pipeline.now * 100 / call->machine->config.cpu.frequency;
}

static int32_t sys_time(const struct call *call)
{
    return sys_clock(call) / 100;
}

static int32_t sys_elapsed(const struct call *call)
{
    return give(call, call->argument, &call->machine->pipeline.now, sizeof(uint64_t)) ? 0 : FAILED;
}

static int32_t sys_errno(const struct call *call)
{
    return call->machine->last_errno;
}

static int32_t sys_get_cmdline(const struct call *call)
{
    const struct platform_config *config = &call->machine->config;
    char *line = text_copy(config->argv0 ?: basename(config->program->path));
    for (char *const *word = config->arguments; word && *word; word++)
        text_append(&line, !**word || strchr(*word, ' ') ? " \"%s\"" : " %s", *word);
    uint32_t length = strlen(line);
    if (length >= call->words[1])
        machine_refuse(call->machine,
                       "its command line has %" PRIu32 " characters, and it has room for fewer", length);
    else if (give(call, call->words[0], line, length + 1))
        give(call, call->argument + 4, &length, sizeof length);
    free(line);
    return 0;
}

/* A zero leaves it to the firmware, whose heap then follows its data. */
static int32_t sys_heapinfo(const struct call *call)
{
    const uint32_t heap_and_stack[] = {0, 0, call->machine->initial_sp, 0};
    return give(call, call->words[0], heap_and_stack, sizeof heap_and_stack) ? 0 : FAILED;
}

static int32_t sys_exit(const struct call *call)
{
    machine_end(call->machine, ENDED_BY_EXIT, call->argument != APPLICATION_EXIT, "exited");
    return 0;
}

static int32_t sys_exit_extended(const struct call *call)
{
    machine_end(call->machine, ENDED_BY_EXIT,
                call->words[0] == APPLICATION_EXIT ? (uint8_t)call->words[1] : 1, "exited");
    return 0;
}

static const struct {
    int32_t (*handle)(const struct call *call);
    uint8_t words;
} operations[] = {
    [0x01] = {sys_open, 3},     [0x02] = {sys_close, 1},         [0x03] = {sys_writec, 0},
    [0x04] = {sys_write0, 0},   [0x05] = {sys_write, 3},         [0x06] = {sys_read, 3},
    [0x07] = {sys_readc, 0},    [0x08] = {sys_iserror, 1},       [0x09] = {sys_istty, 1},
    [0x0a] = {sys_seek, 2},     [0x0c] = {sys_flen, 1},          [0x0e] = {sys_remove, 2},
    [0x0f] = {sys_rename, 4},   [0x10] = {sys_clock, 0},         [0x11] = {sys_time, 0},
    [0x13] = {sys_errno, 0},    [0x15] = {sys_get_cmdline, 2},   [0x16] = {sys_heapinfo, 1},
    [0x18] = {sys_exit, 0},     [0x20] = {sys_exit_extended, 2}, [0x30] = {sys_elapsed, 0},
    [0x31] = {sys_tickfreq, 0},
};

void semihosting_call(struct machine *machine)
{
    uint32_t *r = machine->core.r, number = r[0];
    struct call call = {machine, .argument = r[1]};
    idle_note_progress(machine);
    r[0] = FAILED;
    if (number >= COUNT_OF(operations) || !operations[number].handle) {
        char *what = text_format("semihosting call 0x%02x", (uint8_t)number);
        machine_meet_limit(machine, what);
        machine->last_errno = ENOSYS;
        free(what);
        return;
    }
    const void *words = input(&call, call.argument, 4 * operations[number].words);
    if (!words)
        return;
    memcpy(call.words, words, 4 * (size_t)operations[number].words);
    r[0] = operations[number].handle(&call);
    machine->last_errno = (int32_t)r[0] == FAILED ? errno : machine->last_errno;
}

void semihosting_close(struct machine *machine)
{
    array_each(file, &machine->files)
        if (file->descriptor >= 0)
            close(file->descriptor);
    free(machine->files.items);
}
