#include "model/keys.h"

#include "isa/isa.h"

enum { MAX_CYCLES = 10000, MAX_KERNEL_CYCLES = 10000000, MAX_ENTRIES = 1 << 16, MAX_BYTES = 4096 };

/* In the order of the bits of enum fusion. */
static const char *const fusion_names[] = {"test", "compare", "count", "alu", "aes"};

static const char *const page_size_names[] = {[PAGES_OF_4K] = "4K", [PAGES_OF_2M] = "2M"};

/* Likewise of enum thumb_extension, and those that follow it. */
static const char *const extension_names[] = {"thumb2", "dsp", "fpu", "bit_band", "cycle_counter"};

#define KEY(name, field, meaning, ...)                                 \
    {                                                                  \
        name, meaning, offsetof(struct parameters, field), __VA_ARGS__ \
    }
#define COUNT(name, field, least, most, meaning) KEY(name, field, meaning, VALUE_COUNT, least, most, NULL)
#define CYCLES(name, field, least, meaning) COUNT(name, field, least, MAX_CYCLES, meaning)
#define FRACTION(name, field, meaning) \
    KEY(name, field, meaning, VALUE_FRACTION, 0, MAX_CYCLES *HUNDREDTHS, NULL)
#define FLAG(name, field, meaning) KEY(name, field, meaning, VALUE_FLAG, 0, 1, NULL)
#define TEXT(name, field, needed, meaning) KEY(name, field, meaning, VALUE_TEXT, needed, 0, NULL)
#define NOTE(name, field, meaning) KEY(name, field, meaning, VALUE_NOTE, 0, 0, NULL)
#define CHOICE(name, field, names, meaning) \
    KEY(name, field, meaning, VALUE_CHOICE, 0, COUNT_OF(names) - 1, names)
#define HEX(name, field, meaning) KEY(name, field, meaning, VALUE_HEX, 0, UINT32_MAX, NULL)
#define KERNEL(name, field, meaning) COUNT("kernel." name, kernel.field, 0, MAX_KERNEL_CYCLES, meaning)
#define ROLE(name, role, meaning) TEXT("ports." name, role_names[role], false, meaning)
#define DEFAULT(name, operation) TEXT("defaults." name, default_texts[operation], true, NULL)

#define CACHE(name, level)                                                                                  \
    KEY(name ".size", hierarchy.levels[level].size, "bytes", VALUE_SIZE, (level) != LEVEL_L3, 0, NULL),     \
        COUNT(name ".ways", hierarchy.levels[level].ways, (level) != LEVEL_L3, MAX_ENTRIES, "lines a set"), \
        CYCLES(name ".latency", hierarchy.levels[level].latency, (level) != LEVEL_L3,                       \
               "cycles from the start of an access to its data"),                                           \
        COUNT(name ".misses", hierarchy.levels[level].misses, 0, MAX_QUEUE,                                 \
              "outstanding at once; 0 for no limit"),                                                       \
        CHOICE(name ".policy", hierarchy.levels[level].policy, cache_policy_names,                          \
               "lru, plru, fifo or random")

#define OUTER_CACHE(name, level)                                                                         \
    CACHE(name, level),                                                                                  \
        FRACTION(name ".bandwidth", hierarchy.levels[level].bandwidth, "bytes a cycle; 0 for no limit"), \
        FLAG(name ".duplex", hierarchy.levels[level].duplex,                                             \
             "lines that are written back take none of that"),                                           \
        CHOICE(name ".inclusion", hierarchy.levels[level].inclusion, cache_inclusion_names,              \
               "non-inclusive, inclusive or victim")

#define IDENTITY(name, level)                                                                            \
    KEY("identity." name "_size", identity.caches[level].size, NULL, VALUE_SIZE, (level) != LEVEL_L3, 0, \
        NULL),                                                                                           \
        COUNT("identity." name "_ways", identity.caches[level].ways, (level) != LEVEL_L3, 1024, NULL)

const struct key model_keys[] = {
    NOTE("cpu.name", cpu.name, NULL),
    NOTE("cpu.description", cpu.description, NULL),
    NOTE("cpu.accuracy", cpu.accuracy, NULL),
    NOTE("cpu.accuracy_digest", cpu.accuracy_digest, "of the values that the accuracy is true of"),
    CHOICE("cpu.isa", cpu.isa, isa_names, "x86-64, aarch64 or thumb"),
    TEXT("cpu.table", cpu.table, true, "the built-in table of instruction costs"),
    TEXT("cpu.forms", cpu.form_changes, false, "OLD>NEW for words of a form, if the table has the result"),
    TEXT("cpu.vendor", cpu.vendor, true, "as the program sees it"),
    HEX("cpu.signature", cpu.signature, "CPUID leaf 1's eax, MIDR_EL1, or a Cortex-M's CPUID"),
    COUNT("cpu.megahertz", cpu.megahertz, 1, 100000, "turns cycles into the program's clocks"),
    TEXT("cpu.features", cpu.features, true, NULL),
    COUNT("cpu.sve_bits", cpu.sve_bits, 0, 512, "in a scalable vector, if sve is among those"),

    COUNT("identity.line_size", identity.line_size, 16, MAX_BYTES, "these are what the program is told"),
    IDENTITY("l1i", LEVEL_L1I),
    IDENTITY("l1d", LEVEL_L1D),
    IDENTITY("l2", LEVEL_L2),
    IDENTITY("l3", LEVEL_L3),

    COUNT("core.width", core.width, 1, MAX_WIDTH, "micro-ops renamed, and retired, a cycle"),
    FLAG("core.in_order", core.in_order, "a waiting instruction holds up all after it"),
    COUNT("core.reorder_buffer", core.reorder_buffer, 1, MAX_QUEUE, "micro-ops in flight"),
    COUNT("core.scheduler", core.scheduler, 1, MAX_QUEUE, "instructions waiting to start"),
    COUNT("core.load_queue", core.load_queue, 1, MAX_QUEUE, "loads in flight"),
    COUNT("core.store_queue", core.store_queue, 1, MAX_STORE_QUEUE, "stores not yet in the cache"),
    COUNT("core.port_clash", core.port_clash, 0, 100, "per cent chance that a busy port is the one chosen"),
    KEY("core.fusion", core.fusion, "pairs that run as one: test compare count alu aes", VALUE_CHOICES, 0,
        COUNT_OF(fusion_names) - 1, fusion_names),
    FLAG("core.splits_indexed", core.splits_indexed, "an index register can cost another slot"),
    FLAG("core.eliminates_moves", core.eliminates_moves, "copying a register takes no port or time"),
    FLAG("core.eliminates_vector_moves", core.eliminates_vector_moves, "likewise a vector register"),
    FLAG("core.eliminates_zeroing", core.eliminates_zeroing, "likewise zeroing a register"),
    FLAG("core.folds_constants", core.folds_constants, "likewise adding a small constant"),
    FLAG("core.stack_engine", core.stack_engine, "likewise moving the stack pointer in a push or pop"),
    FLAG("core.stack_sync", core.stack_sync, "but its next other use costs a micro-op"),
    TEXT("core.false_dependence", core.false_dependence, false,
         "a pattern of forms that wait for their old destination"),
    CYCLES("core.vector_latency", core.vector_latency, 0, "the least of any work on vector registers"),
    CYCLES("core.system_call", core.system_call, 0, "cycles for any, even a reading of the clock"),
    CYCLES("core.atomic", core.atomic, 0, "cycles for a locked instruction or a fence"),
    FLAG("core.atomic_overlaps", core.atomic_overlaps, "a locked instruction waits only for others like it"),
    CYCLES("core.string_startup", core.string_startup, 0, "cycles before a string instruction's first byte"),
    COUNT("core.string_bytes", core.string_bytes, 1, MAX_BYTES, "that it then copies or fills a cycle"),
    FRACTION("core.slow_string_element", core.slow_string_element,
             "cycles each, if it goes down or overlaps; 0 if it is no slower"),
    CYCLES("core.slow_string_startup", core.slow_string_startup, 0, "more cycles before the first of those"),
    COUNT("core.string_alias", core.string_alias, 0, MAX_BYTES,
          "a copy is also slow if it is under so many bytes ahead, modulo 4K"),

    COUNT("frontend.fetch_bytes", frontend.fetch_bytes, 1, MAX_BYTES, "aligned bytes fetched a cycle"),
    COUNT("frontend.predecoders", frontend.predecoders, 1, MAX_WIDTH, "instructions found in them a cycle"),
    CYCLES("frontend.length_change", frontend.length_change, 0, "cycles lost to a length-changing prefix"),
    COUNT("frontend.decoders", frontend.decoders, 1, MAX_WIDTH, "instructions decoded a cycle"),
    COUNT("frontend.simple_micro_ops", frontend.simple_micro_ops, 1, MAX_QUEUE,
          "more need the first decoder"),
    TEXT("frontend.complex_forms", frontend.complex_forms, false, "a pattern of forms that also do"),
    COUNT("frontend.microcode_above", frontend.microcode_above, 1, MAX_QUEUE,
          "more micro-ops need microcode"),
    CYCLES("frontend.microcode_switch", frontend.microcode_switch, 0, "cycles lost to starting microcode"),
    COUNT("frontend.op_cache", frontend.op_cache, 0, MAX_ENTRIES, "decoded micro-ops kept; 0 for none"),
    COUNT("frontend.op_cache_entry", frontend.op_cache_entry, 0, MAX_WIDTH,
          "places that it gives out together, up to a taken branch or a line's end"),
    COUNT("frontend.op_cache_width", frontend.op_cache_width, 1, MAX_WIDTH, "that it delivers a cycle"),
    CYCLES("frontend.op_cache_switch", frontend.op_cache_switch, 0, "cycles lost to leaving it"),
    FLAG("frontend.decodes_unrolled", frontend.decodes_unrolled, "'block' bypasses it for unrolled code"),
    FLAG("frontend.jump_erratum", frontend.jump_erratum,
         "it cannot hold a branch that reaches the end of 32 aligned bytes"),
    COUNT("frontend.loop_buffer", frontend.loop_buffer, 0, MAX_QUEUE,
          "micro-ops of a loop replayed without fetch"),
    COUNT("frontend.queue", frontend.queue, 1, MAX_QUEUE, "decoded micro-ops waiting to be renamed"),
    CYCLES("frontend.fetch_ahead", frontend.fetch_ahead, 0, "cycles by which code is asked for early"),
    FRACTION("frontend.taken_branch", frontend.taken_branch, "least cycles between taken branches"),
    FRACTION("frontend.call_branch", frontend.call_branch, "likewise before a call, return or indirect jump"),

    CYCLES("branch.penalty", branch.penalty, 0, "cycles from a mispredict to the next rename"),
    CYCLES("branch.override", branch.override, 0, "cycles lost when history overrules the first guess"),
    COUNT("branch.entries", branch.entries, 16, MAX_ENTRIES, "in each table of histories"),
    COUNT("branch.history", branch.history, 1, MAX_HISTORY, "taken branches in the longest history"),
    COUNT("branch.indirect_entries", branch.indirect_entries, 0, MAX_ENTRIES,
          "in a table for indirect branches; 0 to share the others"),
    COUNT("branch.indirect_history", branch.indirect_history, 0, MAX_HISTORY,
          "taken branches that it goes by"),
    COUNT("branch.return_stack", branch.return_stack, 1, MAX_RETURN_STACK, "return addresses kept"),
    COUNT("branch.near_targets", branch.near_targets, 0, MAX_ENTRIES,
          "taken branches followed at full speed"),
    FRACTION("branch.far_target", branch.far_target, "cycles to follow another known one"),
    COUNT("branch.targets", branch.targets, 1, MAX_ENTRIES, "taken branches known at all"),
    CYCLES("branch.unknown_target", branch.unknown_target, 0, "cycles to follow one that must be decoded"),

    CYCLES("access.indexed_latency", access.indexed_latency, 0, "more cycles for a load with an index"),
    CYCLES("access.vector_latency", access.vector_latency, 0, "more cycles for a vector load"),
    CYCLES("access.split_latency", access.split_latency, 0, "more cycles for a load across two lines"),
    CYCLES("access.page_split_store", access.page_split_store, 0, "cycles to write a store across two pages"),
    CYCLES("access.forward", access.forward, 0, "cycles from a store's data to its reload's"),
    CYCLES("access.vector_forward", access.vector_forward, 0, "likewise into a vector register"),
    CYCLES("access.failed_forward", access.failed_forward, 0, "likewise when the store has only part of it"),
    FLAG("access.renames", access.renames, "a reload through the same registers takes no time"),
    FLAG("access.renames_only_stack", access.renames_only_stack, "those must be the stack or frame pointer"),
    COUNT("access.predicted_reloads", access.predicted_reloads, 0, MAX_PREDICTED_RELOADS,
          "loads that take no time through any registers, if they always reload"),
    CYCLES("access.alias", access.alias, 0, "cycles lost behind a store that is a multiple of 4K away"),
    COUNT("access.load_bytes", access.load_bytes, 1, MAX_BYTES, "that a load port reads a cycle"),
    COUNT("access.store_bytes", access.store_bytes, 1, MAX_BYTES, "that a store port writes a cycle"),
    CYCLES("access.line_change", access.line_change, 0, "least cycles between stores to different lines"),
    COUNT("access.commit_bytes", access.commit_bytes, 0, MAX_BYTES,
          "if that holds for less than a line, and a store across two takes both"),
    CYCLES("access.partial_word", access.partial_word, 0,
           "more, to come back to 4 bytes that were written in part"),
    COUNT("access.store_lookahead", access.store_lookahead, 0, MAX_STORE_QUEUE,
          "oldest stores that ask for their lines; 0 for all"),

    FLAG("kernel.enabled", kernel.enabled, "whether the rest of this section counts"),
    KERNEL("entry", entry, "more cycles for a call that enters the kernel"),
    KERNEL("transfer", transfer, "and more again for a read or write"),
    FRACTION("kernel.copy_bytes", kernel.copy_bytes, "that it then copies a cycle; 0 for no limit"),
    KERNEL("path", path, "likewise for a call that looks up a path"),
    KERNEL("mapping", mapping, "likewise for one that changes mappings"),
    KERNEL("thread", thread, "likewise for one that starts or ends a thread"),
    KERNEL("fork", fork, "more again to copy an address space, and later end it"),
    KERNEL("fork_page", fork_page, "and more for each page that has been written"),
    KERNEL("exec", exec, "more for a call that loads a program"),
    KERNEL("page_fault", page_fault, "cycles for any"),
    KERNEL("new_page", new_page, "more to clear or copy a page, and later free it"),
    KERNEL("huge_page", huge_page, "likewise a huge one"),
    KERNEL("file_page", file_page, "more for each page of a file that it maps"),

    TEXT("ports.more", more_ports, false, "ports that the table does not name"),
    TEXT("ports.replace", port_changes, false, "OLD>NEW for sets of ports in the table"),
    ROLE("load", ROLE_LOAD, NULL),
    ROLE("vector_load", ROLE_VECTOR_LOAD, NULL),
    ROLE("store_address", ROLE_STORE_ADDRESS, NULL),
    ROLE("indexed_store_address", ROLE_INDEXED_STORE_ADDRESS, NULL),
    ROLE("store_data", ROLE_STORE_DATA, NULL),
    ROLE("vector_store_data", ROLE_VECTOR_STORE_DATA, NULL),
    ROLE("taken_branch", ROLE_TAKEN_BRANCH, "if not the same as the table's"),
    ROLE("step", ROLE_STEP, "for advancing an address register"),

    COUNT("cache.line_size", hierarchy.line_size, 1, MAX_BYTES, "bytes, at every level"),
    KEY("cache.seed", hierarchy.seed, "for the random policy", VALUE_SEED, 0, UINT32_MAX, NULL),
    CACHE("l1i", LEVEL_L1I),
    CACHE("l1d", LEVEL_L1D),
    CYCLES("l1d.same_set", hierarchy.same_set, 0,
           "least cycles between fills of one set; half unless L2 misses too and the victim is dirty"),
    OUTER_CACHE("l2", LEVEL_L2),
    OUTER_CACHE("l3", LEVEL_L3),
    CYCLES("memory.latency", hierarchy.memory.latency, 1, "cycles from the start of an access to its data"),
    FRACTION("memory.bandwidth", hierarchy.memory.bandwidth, "bytes a cycle; 0 for no limit"),
    FLAG("memory.duplex", hierarchy.memory.duplex, "lines that are written back take none of that"),
    CHOICE("memory.page_size", hierarchy.memory.page_size, page_size_names,
           "4K, or 2M for huge pages wherever whole ones fit in data that is from no file"),
    FRACTION("memory.saturation", hierarchy.memory.saturation,
             "cores that, at that rate, take all that there is; 0 for no limit"),
    CYCLES("coherence.latency", hierarchy.coherence.latency, 0,
           "cycles to take a line from another core; 0 for a model of one core only"),
    CYCLES("coherence.hold", hierarchy.coherence.hold, 0,
           "cycles for which it then keeps a line that another wants"),

    COUNT("tlb.l1_entries", hierarchy.tlb.data.l1_entries, 1, MAX_ENTRIES, NULL),
    COUNT("tlb.l1_ways", hierarchy.tlb.data.l1_ways, 1, MAX_ENTRIES, NULL),
    COUNT("tlb.l2_entries", hierarchy.tlb.data.l2_entries, 1, MAX_ENTRIES, NULL),
    COUNT("tlb.l2_ways", hierarchy.tlb.data.l2_ways, 1, MAX_ENTRIES, NULL),
    COUNT("tlb.code_l1_entries", hierarchy.tlb.code.l1_entries, 0, MAX_ENTRIES,
          "of the instruction TLB; 0 for none"),
    COUNT("tlb.code_l1_ways", hierarchy.tlb.code.l1_ways, 0, MAX_ENTRIES, NULL),
    COUNT("tlb.code_l2_entries", hierarchy.tlb.code.l2_entries, 0, MAX_ENTRIES, "0 to share those for data"),
    COUNT("tlb.code_l2_ways", hierarchy.tlb.code.l2_ways, 0, MAX_ENTRIES, NULL),
    CYCLES("tlb.l2_latency", hierarchy.tlb.l2_latency, 0, "more cycles for a hit in the second level"),
    CYCLES("tlb.l2_gap", hierarchy.tlb.l2_gap, 0, "least cycles between its lookups"),
    CYCLES("tlb.walk_latency", hierarchy.tlb.walk_latency, 0, "more cycles for a miss in both"),
    COUNT("tlb.walkers", hierarchy.tlb.walkers, 0, MAX_QUEUE, "walks at once; 0 for no limit"),

    FLAG("prefetch.enabled", hierarchy.prefetch.enabled, NULL),
    FLAG("prefetch.cross_pages", hierarchy.prefetch.cross_pages, "runs on past the end of a small page"),
    COUNT("prefetch.stride_distance", hierarchy.prefetch.stride_distance, 0, 256, "strides ahead, into L1D"),
    COUNT("prefetch.stride_limit", hierarchy.prefetch.stride_limit, 0, 1 << 30, "longest stride, in bytes"),
    COUNT("prefetch.stream_distance", hierarchy.prefetch.stream_distance, 0, 256, "lines ahead, into L2"),
    COUNT("prefetch.code_lines", hierarchy.prefetch.code_lines, 0, 256,
          "brought to L2 after one of code that misses it"),

    DEFAULT("nop", OP_NOP),
    DEFAULT("move", OP_MOVE),
    DEFAULT("alu", OP_ALU),
    DEFAULT("shift", OP_SHIFT),
    DEFAULT("multiply", OP_MULTIPLY),
    DEFAULT("divide", OP_DIVIDE),
    DEFAULT("branch", OP_BRANCH),
    DEFAULT("vector_alu", OP_VECTOR_ALU),
    DEFAULT("vector_multiply", OP_VECTOR_MULTIPLY),
    DEFAULT("vector_shuffle", OP_VECTOR_SHUFFLE),
    DEFAULT("float_add", OP_FLOAT_ADD),
    DEFAULT("float_multiply", OP_FLOAT_MULTIPLY),
    DEFAULT("float_divide", OP_FLOAT_DIVIDE),
    DEFAULT("convert", OP_CONVERT),
    DEFAULT("string", OP_STRING),
    DEFAULT("fence", OP_FENCE),
    DEFAULT("system", OP_SYSTEM),
    DEFAULT("complex", OP_COMPLEX),

    KEY("mcu.extensions", mcu.extensions, "of thumb2 dsp fpu bit_band cycle_counter", VALUE_CHOICES, 0,
        COUNT_OF(extension_names) - 1, extension_names),
    COUNT("mcu.interrupts", mcu.interrupts, 0, MAX_INTERRUPTS, "lines into the NVIC"),
    COUNT("mcu.priority_bits", mcu.priority_bits, 2, 8, "that it keeps of each priority"),
    CYCLES("mcu.systick_divider", mcu.systick_divider, 0,
           "cycles a tick of SysTick's other clock; 0 for none"),
    COUNT("mcu.idle_interrupts", mcu.idle_interrupts, 1, UINT32_MAX,
          "that may come back to an idle loop before it counts as final"),
    CYCLES("mcu.refill", mcu.refill, 0, "without thumb2, more cycles for a taken branch"),
    CYCLES("mcu.multiply", mcu.multiply, 1, "cycles for mul"),
    CYCLES("mcu.multiply_add", mcu.multiply_add, 0, "likewise for mla"),
    FLAG("mcu.multiplies_by_halves", mcu.multiplies_by_halves,
         "a long multiply's time depends on its operands"),
    FLAG("mcu.chains_writeback", mcu.chains_writeback, "an access that updates its base can overlap others"),
    FLAG("mcu.write_buffer", mcu.write_buffer, "a store need not wait for its memory"),
    FLAG("mcu.first_revision", mcu.is_first_revision,
         "an M3 r1, whose write buffer cannot be turned off, and which folds other ITs"),
    CYCLES("mcu.float_multiply_add", mcu.float_multiply_add, 0, "cycles for vmla or vfma"),
    CYCLES("mcu.float_divide", mcu.float_divide, 0, "likewise for vdiv or vsqrt, beside integer work"),
    CYCLES("mcu.exception_entry", mcu.exception_entry, 4, "cycles to a handler's first instruction"),
    CYCLES("mcu.exception_return", mcu.exception_return, 4, "and from its last to the next"),
    CYCLES("mcu.tail_chain", mcu.tail_chain, 4, "in place of both, between two handlers"),

    COUNT("flash.wait_states", flash.wait_states, 0, 1000, "more cycles to read a line"),
    COUNT("flash.line", flash.line, 4, 256, "bytes"),
    FLAG("flash.line_buffer", flash.line_buffer,
         "the last line of code, and that of data, can be read again at once"),
    FLAG("flash.prefetch", flash.prefetch, "the next line of code is read ahead"),
    COUNT("flash.code_cache", flash.code_cache, 0, MAX_FLASH_CACHE, "bytes; 0 for none"),
    COUNT("flash.data_cache", flash.data_cache, 0, MAX_FLASH_CACHE, "likewise"),
    FLAG("flash.shared_cache", flash.shared_cache, "data goes through the code cache"),
    COUNT("flash.ways", flash.ways, 0, 64, "lines a set, at most; 0 for 64"),
    FLAG("flash.evicts_at_random", flash.evicts_at_random, "and not the least recently used"),
    CYCLES("flash.lookup", flash.lookup, 0, "more cycles for a line that does not follow the last"),
    HEX("flash.control", flash.control, "a register by which firmware changes these, or 0"),
    HEX("flash.wait_bits", flash.wait_bits, "its bits that hold the wait states"),
    HEX("flash.prefetch_bit", flash.prefetch_bit, "and those that turn on the rest"),
    HEX("flash.code_cache_bit", flash.code_cache_bit, NULL),
    HEX("flash.data_cache_bit", flash.data_cache_bit, NULL),
    {0},
};

#define IS_AT(key, member) \
    ((key)->offset - offsetof(struct parameters, member) < sizeof(((struct parameters *)NULL)->member))

bool key_applies(const struct key *key, const struct parameters *parameters)
{
    bool is_common = key->kind == VALUE_NOTE || IS_AT(key, cpu.isa) || IS_AT(key, cpu.signature) ||
                     IS_AT(key, cpu.megahertz);
    return is_common ||
           (IS_AT(key, mcu) || IS_AT(key, flash)) == parameters_are_of_microcontroller(parameters);
}
