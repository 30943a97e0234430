/* The kernel's side of an address space: where things go, how much there may be, and telling the trace
 * and the profiler about each change. Ranges are page-aligned. */
#pragma once

#include "base/ranges.h"
#include "engine/engine.h"
#include "engine/space.h"
#include "isa/record.h"
#include "platform/platform.h"

struct kernel;
struct process;

enum { DEFAULT_STACK_SIZE = 8 << 20, MAX_STACK_SIZE = 512 << 20 };
enum { LOWEST_ADDRESS = 0x10000, HUGE_PAGE = 2 << 20, MAX_MAPPINGS = 65530 };

struct memory {
    struct kernel *kernel;
    struct space *space;
    unsigned number; /* as the trace knows it */
    unsigned references;

    uint64_t image_base;   /* of a position-independent program */
    uint64_t break_gap;    /* between the program and its heap */
    uint64_t mappings_top; /* mmap goes down from here */
    uint64_t stack_gap;    /* left unused, below the start-up strings */
    uint64_t stack_bottom, stack_top;
    int stack_protection;
    uint64_t break_start, break_end;

    uint64_t usable, most_usable; /* bytes mapped with any access */
    range_list locked;
    int future_locks;        /* the flags of mlockall, if they have MCL_FUTURE */
    int barriers_registered; /* commands of membarrier */
    uint64_t restorer;       /* the address of the ABI's restorer code */

    /* What exec left, for /proc and for knowing the dynamic loader's complaints. */
    struct range {
        uint64_t start, end;
    } loader, arguments, environment, auxiliary;
    char *executable_name, *executable_host_path;
};

/* What all address spaces share. Empty when zeroed. */
struct memories {
    ARRAY(struct memory *) by_number; /* NULL where a number is free */
    struct mapped_files files;
    ARRAY(struct segment *) segments; /* of System V */
    int segments_made;
};

/* These give a reference: to an empty one, to a copy of the running one or else NULL, and to the same. */
struct memory *memory_open(struct kernel *kernel);
struct memory *memory_copy(const struct memory *memory);
struct memory *memory_hold(struct memory *memory);
void memory_release(struct memory *memory); /* may be NULL */

/* Gives it to the engine, and tells the trace. All else here but the next two is for the running one. */
void memory_enter(struct memory *memory);

/* Like a reading of the clock, this waits for the later stages. */
struct residence memory_residence(const struct memory *memory, uint64_t start, uint64_t end);

/* Takes away the mapped pages that lie past the new end of a file: touching them would fault on the host. */
void memory_cut_file(struct kernel *kernel, int descriptor, uint64_t size);

/* A file of zeros, for shared memory that has no other. Returns the host's descriptor. */
int memory_create_file(struct kernel *kernel, uint64_t size);

/* The second gives the mapping the file of the host's `descriptor`. */
int memory_map(struct process *process, struct mapping mapping, enum map_purpose purpose);
int memory_map_file(struct process *process, struct mapping mapping, int descriptor,
                    enum map_purpose purpose);
void memory_unmap(struct process *process, uint64_t start, uint64_t end);
void memory_discard(struct process *process, uint64_t start, uint64_t end);
int memory_protect(struct process *process, uint64_t start, uint64_t end, int protection);
int memory_move(struct process *process, uint64_t start, uint64_t end, uint64_t destination);
void memory_use_huge_pages(struct process *process, uint64_t start, uint64_t end, bool huge);

/* Maps `length` more bytes of the same kind and file at the end of `mapping`. */
int memory_extend(struct process *process, struct mapping mapping, uint64_t length);

/* Where mmap would put `length` bytes, or 0 if nowhere. */
uint64_t memory_find_room(const struct process *process, uint64_t length, uint64_t alignment);
bool memory_is_mapped(const struct process *process, uint64_t start, uint64_t end); /* with no hole */

void memory_set_locked(struct memory *memory, uint64_t start, uint64_t end, bool locked);
uint64_t memory_locked(const struct memory *memory, uint64_t start, uint64_t end); /* in bytes */

/* Makes the main thread's stack as large as RLIMIT_STACK allows. */
void memory_grow_stack(struct process *process);

void segments_close(struct memories *memories);
