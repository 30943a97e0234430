/* Runs stubs on this machine: memory for their code, and the guest's floating-point mode and
 * arithmetic faults while they run. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "isa/x86/stub.h"

/* The same memory seen twice, so that no mapping is ever both writable and executable. */
struct code_chunk {
    uint8_t *writable;
    const uint8_t *executable;
};

struct host {
    ARRAY(struct code_chunk) chunks;
    size_t used; /* of the last */
    stub_caller *call;
};

bool host_open(struct host *host, struct error *error);
void host_close(struct host *host);

/* Room for MAX_STUB_BYTES. Keeping the first `size` of them gives the address that they run at. */
uint8_t *host_reserve(struct host *host);
const uint8_t *host_keep(struct host *host, size_t size);

struct host_stub {
    const uint8_t *entry;
    bool uses_mxcsr;
};

/* The frame of the running stub, or NULL. A signal handler has no other way to find it, and clears this to
 * say that there was a fault. */
extern _Thread_local const struct stub_frame *volatile host_running_frame;

void host_load_mxcsr(const struct stub_frame *frame);
void host_store_mxcsr(struct stub_frame *frame);

/* Returns false if an arithmetic fault ended the stub, at the instruction in `frame->reached`. */
ALWAYS_INLINE bool host_run(const struct host *host, const struct host_stub *stub, struct stub_frame *frame)
{
    if (stub->uses_mxcsr)
        host_load_mxcsr(frame);
    host_running_frame = frame;
    host->call(frame, stub->entry);
    bool completed = host_running_frame != NULL;
    host_running_frame = NULL;
    if (stub->uses_mxcsr)
        host_store_mxcsr(frame);
    return completed;
}
