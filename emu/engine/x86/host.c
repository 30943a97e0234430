#include "engine/x86/host.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>

enum { CHUNK_SIZE = 8 << 20, CODE_ALIGNMENT = 16, RELEASE_EVERY = 256 << 10 };

/* System V memory, since a memfd would count against the limit on the size of files. */
static bool add_chunk(struct host *host, struct error *error)
{
    int segment = shmget(IPC_PRIVATE, CHUNK_SIZE, S_IRWXU);
    if (segment < 0)
        return error_set(error, "cannot get shared memory for host stubs: %s", strerror(errno));
    struct code_chunk chunk = {shmat(segment, NULL, 0), shmat(segment, NULL, SHM_RDONLY)};
    bool made = chunk.writable != MAP_FAILED && chunk.executable != MAP_FAILED &&
                mprotect((void *)chunk.executable, CHUNK_SIZE, PROT_READ | PROT_EXEC) == 0;
    int cause = errno;
    shmctl(segment, IPC_RMID, NULL); /* It lasts while it is attached. */
    *array_push(&host->chunks) = chunk;
    host->used = 0;
    return made || error_set(error, "cannot make executable memory for host stubs: %s", strerror(cause));
}

void host_close(struct host *host)
{
    array_each(chunk, &host->chunks) {
        shmdt(chunk->writable);
        shmdt(chunk->executable);
    }
    free(host->chunks.items);
}

uint8_t *host_reserve(struct host *host)
{
    struct error error;
    if (host->used + MAX_STUB_BYTES > CHUNK_SIZE && !add_chunk(host, &error))
        fatal("%s", error.message);
    return host->chunks.items[host->chunks.count - 1].writable + host->used;
}

const uint8_t *host_keep(struct host *host, size_t size)
{
    const struct code_chunk *chunk = &host->chunks.items[host->chunks.count - 1];
    size_t start = host->used;
    host->used += align_up(size, CODE_ALIGNMENT);

    /* Pages count towards our size once for each view that maps them. Shared ones keep their content. */
    size_t finished = align_down(host->used, RELEASE_EVERY);
    if (finished > start)
        madvise(chunk->writable, finished, MADV_DONTNEED);
    return chunk->executable + start;
}

_Thread_local const struct stub_frame *volatile host_running_frame;

#ifdef __x86_64__
#include <xmmintrin.h>

static void on_arithmetic_fault(int number, siginfo_t *info, void *context)
{
    bool was_sent = info->si_code <= 0;
    if (!host_running_frame || was_sent) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] = (greg_t)host_running_frame->on_fault;
    host_running_frame = NULL;
}

bool host_open(struct host *host, struct error *error)
{
    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = on_arithmetic_fault, .sa_flags = SA_SIGINFO}, NULL);
    if (!add_chunk(host, error))
        return false;
    host->call = (stub_caller *)host_keep(host, stub_compile_caller(host_reserve(host)));
    return true;
}

/* Writing MXCSR is slow, so both of these avoid it. */
void host_load_mxcsr(const struct stub_frame *frame)
{
    if (_mm_getcsr() != frame->legacy.mxcsr)
        _mm_setcsr(frame->legacy.mxcsr);
}

void host_store_mxcsr(struct stub_frame *frame)
{
    enum { STICKY_FLAGS = 0x3f }; /* The guest's do us no harm, so they may stay. */
    frame->legacy.mxcsr = _mm_getcsr();
    if ((frame->legacy.mxcsr & ~STICKY_FLAGS) != DEFAULT_MXCSR)
        _mm_setcsr(DEFAULT_MXCSR);
}
#else
bool host_open(UNUSED struct host *host, struct error *error)
{
    return error_set(error, "x86-64 programs need an x86-64 machine, which runs their vector instructions");
}

void host_load_mxcsr(UNUSED const struct stub_frame *frame)
{
}

void host_store_mxcsr(UNUSED struct stub_frame *frame)
{
}
#endif
