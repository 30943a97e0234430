/* The kernel's side of the address space: where things go, how much there may be, and telling the trace
 * and the profiler about each change. Ranges are page-aligned. */
#pragma once

#include "base/memory.h"
#include "engine/space.h"
#include "isa/record.h"
#include "linux/mapped_files.h"

struct process;

enum { DEFAULT_STACK_SIZE = 8 << 20, MAX_STACK_SIZE = 512 << 20 };
enum { LOWEST_ADDRESS = 0x10000, HUGE_PAGE = 2 << 20, MAX_MAPPINGS = 65530 };

struct memory {
    uint64_t image_base;   /* of a position-independent program */
    uint64_t break_gap;    /* between the program and its heap */
    uint64_t mappings_top; /* mmap goes down from here */
    uint64_t stack_gap;    /* left unused, below the start-up strings */
    uint64_t stack_bottom, stack_top;
    int stack_protection;
    uint64_t break_start, break_end;

    uint64_t usable, most_usable; /* bytes mapped with any access */
    struct mapped_files files;

    /* What exec left, for /proc and for knowing the dynamic loader's complaints. */
    struct range {
        uint64_t start, end;
    } loader, arguments, environment, auxiliary;
};

/* Unmaps everything, and chooses where the next program's parts go. */
void memory_reset(struct process *process);
void memory_close(struct memory *memory);

/* `descriptor` is the host's, or -1 for zeros. */
int memory_map(struct process *process, struct mapping mapping, int descriptor, enum map_purpose purpose);
void memory_unmap(struct process *process, uint64_t start, uint64_t end);
void memory_discard(struct process *process, uint64_t start, uint64_t end);
int memory_protect(struct process *process, uint64_t start, uint64_t end, int protection);
int memory_move(struct process *process, uint64_t start, uint64_t end, uint64_t destination);
void memory_use_huge_pages(struct process *process, uint64_t start, uint64_t end, bool huge);

/* Maps `length` more bytes of the same kind and file at the end of `mapping`. */
int memory_extend(struct process *process, struct mapping mapping, uint64_t length);

/* Takes away the mapped pages that lie past the new end of a file: touching them would fault on the host. */
void memory_cut_file(struct process *process, int descriptor, uint64_t size);

/* Where mmap would put `length` bytes, or 0 if nowhere. */
uint64_t memory_find_room(const struct process *process, uint64_t length, uint64_t alignment);
bool memory_is_mapped(const struct process *process, uint64_t start, uint64_t end); /* with no hole */

/* Makes the main thread's stack as large as RLIMIT_STACK allows. */
void memory_grow_stack(struct process *process);
