/* The inside of the virtual kernel. It has processes, and each of those has threads, an address space and a
 * table of descriptors. No file here calls another that leads back to it.
 *
 * Functions that return int or int64_t give a negative errno for the guest's failures. */
#pragma once

#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/names.h"
#include "base/text.h"
#include "engine/engine.h"
#include "linux/abi.h"
#include "linux/process/process.h"
#include "platform/platform.h"

/* Who and where the guest is, on every host. */
enum { INIT_PID = 1, GUEST_PARENT_PID = 999, GUEST_PID = 1000, GUEST_USER = 1000, GUEST_GROUP = 1000 };
#define GUEST_MEMORY (UINT64_C(16) << 30)

/* Linux promises more memory than it has, but never in one piece. */
static inline bool memory_is_absurd(uint64_t length)
{
    return length > 4 * GUEST_MEMORY;
}

struct kernel {
    struct platform_config config;
    const struct abi *abi;
    int user, group;
    uint64_t random; /* the state of the one random stream */

    /* The engine serves every core. These say whose registers and memory it has. The thread is NULL once it
     * has ended. */
    struct engine *engine;
    struct thread *current;
    unsigned current_core;
    struct memory *entered;
    struct scheduler scheduler;

    struct process *program;           /* the first, which is kept to the end */
    ARRAY(struct process *) processes; /* oldest first, with the zombies */
    unsigned threads_made, processes_made;
    size_t live_threads, live_processes;
    struct names commands;

    struct memories memories;
    struct clocks clocks;
    ARRAY(struct timer) timers;
    struct files files;
    struct paths paths;

    uint64_t instruction_limit;
    bool ended;
    struct outcome outcome;
    ARRAY(struct stuck_thread) stuck;
    ARRAY(struct limit_met) limits_met;
};

/* Ends the run where the current thread is. The first ending stands. */
void kernel_end(struct kernel *kernel, enum ending ending, int status, const char *format, ...)
    PRINTF_LIKE(4);

/* Ends the run, and returns true, if the user has interrupted it. */
bool kernel_check_interrupt(struct kernel *kernel);

/* Notes that the guest was refused something that Linux would have done, and returns `result`. */
int kernel_refuse(struct kernel *kernel, const char *what, int result);

void kernel_note_mishap(const struct process *process, enum mishap_kind kind, const char *detail);
void kernel_fill_random(struct kernel *kernel, void *buffer, size_t size);

static inline void kernel_emit(const struct kernel *kernel, enum record_kind kind, struct trace_event event)
{
    trace_emit(kernel->config.trace, kind, event);
}

/* In a system call of `process`, the thread that made it. */
static inline struct thread *current_thread(const struct process *process)
{
    return process->kernel->current;
}

/* Or NULL. */
static inline struct file *descriptor_file(const struct process *process, int descriptor)
{
    const struct descriptors *descriptors = process->descriptors;
    return (unsigned)descriptor < descriptors->table.count ? descriptors->table.items[descriptor].file : NULL;
}

/* The same for a call that uses the file, which O_PATH only names. */
static inline struct file *descriptor_open_file(const struct process *process, int descriptor)
{
    struct file *file = descriptor_file(process, descriptor);
    return file && !(file->flags & O_PATH) ? file : NULL;
}

static inline uint64_t guest_address(const struct process *process, uint64_t pointer)
{
    return pointer & ~process->settings.tag_bits;
}

static inline int guest_read(struct process *process, uint64_t address, void *buffer, size_t size)
{
    return space_read(process->memory->space, guest_address(process, address), buffer, size) ? 0 : -EFAULT;
}

static inline int guest_write(struct process *process, uint64_t address, const void *buffer, size_t size)
{
    return space_write(process->memory->space, guest_address(process, address), buffer, size) ? 0 : -EFAULT;
}

/* The same for one object. The last does nothing for a null address. */
#define guest_get(process, address, object) guest_read(process, address, object, sizeof *(object))
#define guest_put(process, address, object) guest_write(process, address, object, sizeof *(object))
#define guest_offer(process, address, object) ((address) ? guest_put(process, address, object) : 0)

/* Returns the length. A string that does not fit is -ENAMETOOLONG, and `text` holds its start. */
int guest_read_string(struct process *process, uint64_t address, char *text, size_t size);

/* What a call to the host has just returned, as the guest should see it. */
static inline int64_t host_result(int64_t result)
{
    return result < 0 ? -errno : result;
}
