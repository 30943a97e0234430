#include "engine/x86/host.h"

#include <signal.h>

void host_close(struct host *host)
{
    code_memory_release(&host->code);
}

uint8_t *host_reserve(struct host *host)
{
    struct error error;
    uint8_t *room = code_memory_reserve(&host->code, MAX_STUB_BYTES, &error);
    if (!room)
        fatal("%s", error.message);
    return room;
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
    if (!code_memory_reserve(&host->code, MAX_STUB_BYTES, error))
        return false;
    host->call = (stub_caller *)code_memory_keep(&host->code, stub_compile_caller(host_reserve(host)));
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
