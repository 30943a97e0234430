#include "sim/heap_watch.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/text.h"

enum { NONE = -1 };

/* Which of a function's arguments say what. */
static const struct allocator {
    const char *symbol;
    int size, count; /* the block has their product */
    int old;         /* a block that it takes back */
    int result;      /* where it stores the new block's address, if it does not return that */
} allocators[] = {
    {"malloc", 0, NONE, NONE, NONE},
    {"calloc", 1, 0, NONE, NONE},
    {"realloc", 1, NONE, 0, NONE},
    {"reallocarray", 2, 1, 0, NONE},
    {"aligned_alloc", 1, NONE, NONE, NONE},
    {"memalign", 1, NONE, NONE, NONE},
    {"posix_memalign", 2, NONE, NONE, 0},
    {"valloc", 0, NONE, NONE, NONE},
    {"pvalloc", 0, NONE, NONE, NONE},
    {"free", NONE, NONE, 0, NONE},
    /* These stand for every overload of new, new[], delete and delete[]. */
    {"_Znwm", 0, NONE, NONE, NONE},
    {"_Znam", 0, NONE, NONE, NONE},
    {"_ZdlPv", NONE, NONE, 0, NONE},
    {"_ZdaPv", NONE, NONE, 0, NONE},
};

/* The context of the watches on one kind of function. */
struct entrance {
    struct heap_watch *watch;
    const struct allocator *allocator;
};

/* A call that has not yet returned. Each thread may have some. */
struct pending_call {
    uint32_t thread;
    uint64_t return_address, stack;
    uint64_t size, old, result;
};

struct heap_watch {
    struct trace *trace;
    struct entrance entrances[COUNT_OF(allocators)];
    uint32_t thread; /* the running one */
    ARRAY(struct pending_call) pending;
};

struct heap_watch *heap_watch_open(struct trace *trace)
{
    struct heap_watch *watch = NEW(struct heap_watch);
    watch->trace = trace;
    for (size_t i = 0; i < COUNT_OF(allocators); i++)
        watch->entrances[i] = (struct entrance){watch, &allocators[i]};
    return watch;
}

void heap_watch_close(struct heap_watch *watch)
{
    if (!watch)
        return;
    free(watch->pending.items);
    free(watch);
}

static uint64_t untagged(const struct processor *processor, uint64_t pointer)
{
    return sign_extended(pointer, 64 - processor->tag_bits);
}

static void report_call(struct heap_watch *watch, struct processor *processor,
                        const struct pending_call *call)
{
    uint64_t address = processor->get(processor, ABI_RESULT);
    if (call->result &&
        ((int)address != 0 || !processor->read(processor, call->result, &address, sizeof address)))
        return;
    address = untagged(processor, address);
    /* A realloc that fails leaves the old block as it was. */
    if (call->old && (address || !call->size))
        trace_emit(watch->trace, RECORD_FREE, (struct trace_event){.address = call->old});
    if (address && call->size)
        trace_emit(
            watch->trace, RECORD_ALLOCATE,
            (struct trace_event){.address = address, .length = call->size, .value = call->return_address});
}

static void returned(void *context, struct processor *processor)
{
    struct heap_watch *watch = context;
    array_each(call, &watch->pending) {
        /* A return pops at most its own address. */
        if (call->thread != watch->thread ||
            processor->get(processor, ABI_STACK_POINTER) - call->stack > sizeof(uint64_t) ||
            processor->get(processor, ABI_PC) != call->return_address)
            continue;
        report_call(watch, processor, call);
        *call = watch->pending.items[--watch->pending.count];
        return;
    }
}

static uint64_t argument_or(struct processor *processor, int index, uint64_t otherwise)
{
    return index == NONE ? otherwise : processor->get(processor, ABI_ARGUMENT + index);
}

/* A call with the stack pointer of a pending one is its tail call, or follows its exception. */
static void add_pending(struct heap_watch *watch, struct pending_call added)
{
    array_each(call, &watch->pending)
        if (call->thread == added.thread && call->stack == added.stack) {
            *call = added;
            return;
        }
    *array_push(&watch->pending) = added;
}

static void entered(void *context, struct processor *processor)
{
    const struct entrance *entrance = context;
    const struct allocator *allocator = entrance->allocator;
    struct heap_watch *watch = entrance->watch;
    uint64_t old = untagged(processor, argument_or(processor, allocator->old, 0));
    if (allocator->size == NONE) {
        trace_emit(watch->trace, RECORD_FREE, (struct trace_event){.address = old});
        return;
    }

    struct pending_call call = {
        .thread = watch->thread,
        .return_address = processor->get(processor, ABI_RETURN_ADDRESS),
        .stack = processor->get(processor, ABI_STACK_POINTER),
        .size = processor->get(processor, ABI_ARGUMENT + allocator->size) *
                argument_or(processor, allocator->count, 1),
        .old = old,
        .result = argument_or(processor, allocator->result, 0),
    };
    add_pending(watch, call);
    processor->watch(processor,
                     (struct watch){.address = call.return_address, .reached = returned, .context = watch});
}

void heap_watch_hear(struct heap_watch *watch, enum record_kind kind, const struct trace_event *event)
{
    if (kind == RECORD_THREAD)
        watch->thread = event->value;
}

static struct entrance *entrance_for(struct heap_watch *watch, const char *symbol)
{
    static const char *const placements[] = {"_ZnwmPv", "_ZnamPv", "_ZdlPvS_", "_ZdaPvS_"};
    for (size_t i = 0; i < COUNT_OF(placements); i++)
        if (text_equal(symbol, placements[i]))
            return NULL;
    bool is_mangled = text_starts_with(symbol, "_Z");
    for (size_t i = 0; i < COUNT_OF(allocators); i++)
        if (is_mangled ? text_starts_with(symbol, allocators[i].symbol)
                       : text_equal(symbol, allocators[i].symbol))
            return &watch->entrances[i];
    return NULL;
}

void heap_watch_module(struct heap_watch *watch, struct processor *processor, struct image *image,
                       uint64_t start, uint64_t end, uint64_t bias)
{
    size_t count;
    const struct symbol *symbols = symbols_all(image_symbols(image), &count);
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        struct entrance *entrance = symbol->name && !symbol->whole ? entrance_for(watch, symbol->name) : NULL;
        uint64_t address = symbol->address + bias;
        if (entrance && address >= start && address < end)
            processor->watch(processor,
                             (struct watch){.address = address, .reached = entered, .context = entrance});
    }
}
