/* Runs stubs on this machine: memory for their code, and the guest's floating-point mode and
 * arithmetic faults while they run. */
#pragma once

#include "base/code_memory.h"
#include "isa/x86/stub.h"

struct host {
    struct code_memory code;
    stub_caller *call;
};

bool host_open(struct host *host, struct error *error);
void host_close(struct host *host);

/* Room for MAX_STUB_BYTES. */
uint8_t *host_reserve(struct host *host);

struct host_stub {
    const uint8_t *entry;
    bool uses_mxcsr;
};

/* The frame of the running stub, or NULL. A signal handler has no other way to find it, and clears this to
 * say that there was a fault. */
extern _Thread_local const struct stub_frame *volatile host_running_frame;

/* The second returns what has become of it, and puts back the mode that C expects. */
void host_load_mxcsr(uint32_t mxcsr);
uint32_t host_take_mxcsr(void);

/* Returns false if an arithmetic fault ended the stub, at the instruction in `frame->reached`. */
ALWAYS_INLINE bool host_run(const struct host *host, const struct host_stub *stub, struct stub_frame *frame)
{
    if (stub->uses_mxcsr)
        host_load_mxcsr(frame->legacy.mxcsr);
    host_running_frame = frame;
    host->call(frame, stub->entry);
    bool completed = host_running_frame != NULL;
    host_running_frame = NULL;
    if (stub->uses_mxcsr)
        frame->legacy.mxcsr = host_take_mxcsr();
    return completed;
}
