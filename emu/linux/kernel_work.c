/* Tells the trace what kind of work each system call is for the kernel, so that a model can price it. */
#include "linux/internal.h"

enum { NO_BUFFER = -1 };

/* Any other is plain, unless it takes a path. */
static const struct call_kind {
    const char *names;           /* each with a space after it */
    enum kernel_work work, copy; /* The second is for the bytes that it returns, if it has a buffer. */
    int buffer;                  /* the argument that is its address */
} kinds[] = {
    {"read pread64 recvfrom getdents64 ", WORK_TRANSFER_CALL, WORK_COPY_OUT, 1},
    {"write pwrite64 sendto ", WORK_TRANSFER_CALL, WORK_COPY_IN, 1},
    {"readv preadv preadv2 recvmsg writev pwritev pwritev2 sendmsg sendfile ", WORK_TRANSFER_CALL,
     WORK_COPY_IN, NO_BUFFER},
    {"getrandom ", WORK_TRANSFER_CALL, WORK_COPY_OUT, 0},
    {"mmap munmap mprotect mremap madvise brk ", .work = WORK_MAPPING_CALL},
    {"clone clone3 fork vfork exit ", .work = WORK_THREAD_CALL},
};

/* Linux answers these in user space, through the vDSO. */
static const char clock_calls[] = "clock_gettime clock_getres gettimeofday time getcpu ";

static bool is_among(const char *names, const char *name)
{
    size_t length = strlen(name);
    for (; *names; names = strchr(names, ' ') + 1)
        if (strncmp(names, name, length) == 0 && names[length] == ' ')
            return true;
    return false;
}

static struct call_kind kind_of(const struct system_call *row)
{
    for (const struct call_kind *kind = kinds; row && kind < kinds + COUNT_OF(kinds); kind++)
        if (is_among(kind->names, row->name))
            return *kind;
    bool takes_path = row && (row->kinds[0] == ARGUMENT_TEXT || row->kinds[1] == ARGUMENT_TEXT);
    return (struct call_kind){.work = takes_path ? WORK_PATH_CALL : WORK_PLAIN_CALL};
}

void kernel_work_emit(struct kernel *kernel, enum kernel_work work, uint64_t address, uint64_t length)
{
    kernel_emit(kernel, RECORD_KERNEL_WORK, (struct trace_event){address, length, .value = work});
}

void kernel_work_begin_call(struct kernel *kernel, const struct call *call)
{
    if (!call->row || !is_among(clock_calls, call->row->name))
        kernel_work_emit(kernel, kind_of(call->row).work, 0, 0);
}

void kernel_work_end_call(struct kernel *kernel, const struct call *call, int64_t result)
{
    if (result <= 0)
        return;
    struct call_kind kind = kind_of(call->row);
    if (kind.work == WORK_TRANSFER_CALL)
        kernel_work_emit(kernel, kind.copy,
                         kind.buffer == NO_BUFFER ? 0 : call->arguments[kind.buffer] & ~kernel->abi->tag_bits,
                         result);
}
