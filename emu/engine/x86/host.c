#include "engine/x86/host.h"

#include <signal.h>

#include "isa/x86/mxcsr.h"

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
void host_load_mxcsr(uint32_t mxcsr)
{
    if (_mm_getcsr() != mxcsr)
        _mm_setcsr(mxcsr);
}

uint32_t host_take_mxcsr(void)
{
    uint32_t mxcsr = _mm_getcsr();
    if ((mxcsr & ~MXCSR_FLAGS) != DEFAULT_MXCSR) /* The guest's flags do us no harm, so they may stay. */
        _mm_setcsr(DEFAULT_MXCSR);
    return mxcsr;
}
#else
bool host_open(UNUSED struct host *host, struct error *error)
{
    return error_set(error, "x86-64 programs need an x86-64 machine, which runs their vector instructions");
}

void host_load_mxcsr(UNUSED uint32_t mxcsr)
{
}

uint32_t host_take_mxcsr(void)
{
    return DEFAULT_MXCSR;
}
#endif
