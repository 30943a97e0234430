/* Guest memory, for stubs and routines. What fails sets the processor's `stop`. */
#pragma once

#include "engine/x86/cpu.h"

/* Empties the frame's tables of pages. */
void x86_forget_pages(struct x86 *cpu);

/* The same for a range of pages, and perhaps others. */
void x86_forget_range(struct x86 *cpu, uint64_t start, uint64_t end);

/* `index` is the value of the index register, or of one of its lanes. */
uint64_t x86_address_with(const struct x86 *cpu, const struct x86_address *address, uint64_t index);
uint64_t x86_address_of(const struct x86 *cpu, const struct x86_address *address);

/* The host's address for a range that allows `access` and is in one piece, or else NULL. It sets no
 * stop. From then on, stubs find the range's first page by themselves. */
uint8_t *x86_find(struct x86 *cpu, uint64_t address, size_t size, int access);

bool x86_check(struct x86 *cpu, uint64_t address, size_t size, int access);
bool x86_read(struct x86 *cpu, uint64_t address, void *buffer, size_t size);
bool x86_write(struct x86 *cpu, uint64_t address, const void *buffer, size_t size);

/* Where a stub should take the operand to be, or NULL for a fault. Call x86_settle whenever that stub
 * returns. */
uint8_t *x86_operand(struct x86 *cpu, const struct memory_operand *operand);
void x86_settle(struct x86 *cpu);

struct span {
    uint64_t address, length;
};

/* Adds one of an instruction's accesses to the trace. */
void x86_trace(struct x86 *cpu, const struct access *access, const struct span *spans, size_t count);

/* The same for all of its accesses, if each touches the one range. */
void x86_trace_range(struct x86 *cpu, const struct instruction *instruction, uint64_t address,
                     uint64_t length);
