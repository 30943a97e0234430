/* The Cortex-M3 and M4: fetch, decode and execute, with separate buses for code and data. A transfer has an
 * address phase, and a data phase that wait states stretch. It works out timestamps, and never ticks. */
#include "base/bits.h"
#include "timing/cortex_m/fetch.h"

void armv7m_restart(struct mcu_pipeline *pipeline, uint32_t target, uint64_t cycle)
{
    struct fetch_unit *fetch = &pipeline->fetch;
    fetch->next = fetch->limit = target & ~3U;
    move_head(pipeline, target & ~1U, cycle);
    pipeline->decode_from = cycle;
}

void armv7m_pass(struct mcu_pipeline *pipeline, uint32_t end)
{
    arrival_of(pipeline, end);
    move_head(pipeline, end, pipeline->head_moved);
}

/* Decode */

static bool is_single_access(const struct thumb_instruction *in)
{
    return in->operation == T_LOAD || in->operation == T_STORE ||
           (thumb_is_between(in, T_VLOAD, T_VSTORE) && in->variant == 1 && !in->post_indexes &&
            !in->writes_back);
}

/* Whether an IT is decoded together with the instruction before it, and so takes no cycle. */
static bool folds(const struct mcu_pipeline *pipeline, uint64_t arrival)
{
    const struct thumb_instruction *last = pipeline->last;
    return last->length == 2 && !last->it && !thumb_accesses_memory(last) && last->flow == FLOW_NEXT &&
           last->operation <= T_NOP &&
           (pipeline->parameters->is_first_revision ? last->operation != T_MLA
                                                    : !(last->writes & THUMB_BIT(THUMB_SP))) &&
           arrival < pipeline->start;
}

/* Whether its first cycle can be the data phase of the last. */
static bool overlaps(const struct mcu_pipeline *pipeline, const struct thumb_instruction *in)
{
    const struct thumb_instruction *last = pipeline->last;
    if (in->operation == T_NOP)
        return true;
    if (last->operation == T_STORE && last->m != THUMB_ZERO)
        return false;
    if (pipeline->is_skipped)
        return true;
    bool chains = pipeline->parameters->chains_writeback;
    return is_single_access(in) && !(in->addressing & last->writes) &&
           !(last->writes & THUMB_BIT(THUMB_SP)) &&
           (chains || !(in->writes_back || (last->operation == T_STORE && last->writes_back)));
}

/* Its target is known in decode, if it is a constant or a link register that is not being written. */
static bool branches_early(const struct mcu_pipeline *pipeline, const struct thumb_instruction *in)
{
    return thumb_is_between(in, T_B, T_BL) ||
           (thumb_is_between(in, T_BX, T_JUMP) && in->m == THUMB_LR && in->n == THUMB_ZERO &&
            (!(pipeline->last->writes & THUMB_BIT(THUMB_LR)) || pipeline->last->flow != FLOW_NEXT));
}

static void wait_for_floats(struct mcu_pipeline *pipeline, const struct thumb_instruction *in)
{
    if (thumb_is_between(in, T_VMRS, T_VHALF))
        wait_until(pipeline, pipeline->divider_free, EVENT_STALL_PORTS);
    for (uint32_t floats = in->reads >> THUMB_FIRST_FLOAT_BIT; floats; floats &= floats - 1)
        wait_until(pipeline, pipeline->float_ready[__builtin_ctz(floats)], EVENT_STALL_DEPENDENCY);
}

/* Arithmetic gives its result a cycle late. */
static void note_float_result(struct mcu_pipeline *pipeline, const struct thumb_instruction *in)
{
    if (in->operation == T_VDIV || in->operation == T_VSQRT)
        pipeline->divider_free = pipeline->start + pipeline->parameters->float_divide;
    if (thumb_is_between(in, T_VSQRT, T_VHALF) && in->operation != T_VCMP)
        pipeline->float_ready[in->d] = MAX(pipeline->now, pipeline->divider_free) + 1;
}

/* The queue has room a cycle sooner if the instruction passed through decode with no wait. */
static void start_after_last(struct mcu_pipeline *pipeline, const struct thumb_instruction *in,
                             uint64_t arrival)
{
    const struct thumb_instruction *last = pipeline->last;
    bool was_quick =
        pipeline->now == pipeline->start + 1 && (!thumb_accesses_memory(last) || pipeline->last_was_skipped);
    bool is_late = arrival >= pipeline->now;
    wait_until(pipeline, arrival + 1, EVENT_STALL_FRONTEND);
    bool interlocks =
        in->addressing & pipeline->written_last && !is_late && (!pipeline->is_skipped || last->sets_flags);
    spend(pipeline, interlocks, EVENT_STALL_DEPENDENCY);
    if (unlikely(in->extensions & THUMB_FPU))
        wait_for_floats(pipeline, in);
    pipeline->start = pipeline->now;
    retire(pipeline);
    move_head(pipeline, thumb_end(in), pipeline->start - (was_quick || is_late));
}

/* An mla that adds to the top of a long product begins in that one's last cycle. */
static void compute(struct mcu_pipeline *pipeline, const struct thumb_instruction *in)
{
    const struct thumb_instruction *last = pipeline->last;
    bool joins_multiply = last->operation == T_MULL && in->operation == T_MLA && !last->variant &&
                          in->a == last->a && in->n != in->a && in->m != in->a && !pipeline->last_was_skipped;
    if (!joins_multiply)
        spend(pipeline, armv7m_latency(pipeline->parameters, in, pipeline->registers) - 1,
              in->operation >= T_MRS ? EVENT_STALL_SYSTEM : EVENT_STALL_PORTS);
    if (in->extensions & THUMB_FPU)
        note_float_result(pipeline, in);
}

void armv7m_begin(struct mcu_pipeline *pipeline)
{
    const struct thumb_instruction *in = pipeline->running;
    uint64_t arrival = arrival_of(pipeline, thumb_end(in));
    if (in->operation == T_IT && folds(pipeline, arrival)) {
        move_head(pipeline, thumb_end(in), pipeline->head_moved);
        return;
    }
    pipeline->decode_from = MAX(arrival, pipeline->decode_from);
    pipeline->is_overlapped = pipeline->can_overlap && arrival < pipeline->data_end && overlaps(pipeline, in);
    if (pipeline->is_overlapped) {
        pipeline->start = pipeline->data_end;
        move_head(pipeline, thumb_end(in), pipeline->start);
    } else {
        start_after_last(pipeline, in, arrival);
    }
    if (in->operation >= T_MLA && !pipeline->is_skipped && !thumb_is_between(in, T_LOAD, T_JUMP))
        compute(pipeline, in);
}

/* Execute */

ALWAYS_INLINE void transfer_data(struct mcu_pipeline *pipeline, struct slave *slave, uint32_t address,
                                 bool writes)
{
    uint64_t presented = pipeline->accesses ? pipeline->data_end : pipeline->start;
    /* It must let the last one finish if that was on another bus, or is a write that it might want to read.
     */
    bool waits_for_last = slave->bus != pipeline->data_bus || (!writes && pipeline->has_written);
    presented = MAX(presented, pipeline->bus_end + waits_for_last);
    if (slave->bus == pipeline->fetch.slave->bus && slave->area.kind != AREA_TCM)
        let_fetch_go_first(pipeline, slave,
                           !waits_for_last && (pipeline->accesses || pipeline->is_overlapped)
                               ? pipeline->granted + 1
                               : presented,
                           presented);
    uint64_t grant = pipeline->granted = MAX(presented, slave->bus->free);
    pipeline->bus_end =
        grant + 1 + wait_states(pipeline, slave, address, writes ? TRANSFER_WRITE : TRANSFER_READ, grant);
    pipeline->is_buffer_full = writes && pipeline->buffers_writes && !slave->is_private;
    pipeline->data_end = pipeline->is_buffer_full ? grant + 1 : pipeline->bus_end;
    *slave->bus = (struct bus){pipeline->bus_end, pipeline->bus_end + writes};
    pipeline->data_bus = slave->bus;
    pipeline->has_written = writes;
    pipeline->accesses++;
}

uint64_t armv7m_access(struct mcu_pipeline *pipeline, struct slave *slave, uint32_t address, unsigned size,
                       bool writes)
{
    transfer_data(pipeline, slave, address, writes);
    /* An unaligned access is made of aligned halfwords and bytes. */
    if (unlikely(address & (size - 1)) && size == 4 && address & 1)
        transfer_data(pipeline, slave, address + 1, writes);
    if (unlikely(address & (size - 1)))
        transfer_data(pipeline, slave, address + size - 1, writes);
    return pipeline->data_end;
}

/* A store that has read its data in decode leaves the execute stage as soon as the buffer has taken it. */
static void end_access(struct mcu_pipeline *pipeline, const struct thumb_instruction *in)
{
    bool is_single = is_single_access(in),
         is_posted = pipeline->is_buffer_full && is_single && in->m == THUMB_ZERO;
    uint64_t end = pipeline->data_end + !is_posted;
    if (pipeline->is_overlapped && end > pipeline->now)
        retire(pipeline);
    wait_until(pipeline, end, EVENT_STALL_MEMORY);
    pipeline->can_overlap = is_single && in->flow == FLOW_NEXT && !is_posted;
    pipeline->written_last = is_posted ? in->writes : 0;
    if (in->writes_back && !thumb_stores(in)) /* Its last word is then not forwarded to the next address. */
        pipeline->written_last = THUMB_BIT(in->list ? bit_length(in->list) - 1 : is_single ? in->d : in->a);
}

/* The target is asked for in decode, in execute, or after a load. An early branch asks for it even if it is
 * not taken, and takes two cycles however soon the target comes. */
static void branch(struct mcu_pipeline *pipeline, const struct thumb_instruction *in, bool branches,
                   uint32_t target, uint64_t decoded)
{
    bool is_early = branches_early(pipeline, in);
    if (is_early) {
        fetch_before(pipeline, decoded);
        if (!branches)
            transfer_code(pipeline, in->operation <= T_BL ? in->immediate : pipeline->registers[THUMB_LR],
                          MAX(decoded, pipeline->fetch.accepted + 1));
    }
    if (!branches && (in->operation != T_ISB || pipeline->is_skipped))
        return;
    bool is_late = pipeline->accesses || (in->operation == T_JUMP && in->n == THUMB_PC);
    uint64_t asked = is_early  ? decoded
                     : is_late ? pipeline->now + (in->operation == T_TABLE_BRANCH)
                               : pipeline->start;
    if (!is_early)
        fetch_before(pipeline, pipeline->start);
    armv7m_restart(pipeline, branches ? target : thumb_end(in), asked);
    wait_until(pipeline, MAX(asked + FETCH_TO_EXECUTE, pipeline->start + 2),
               branches ? EVENT_STALL_MISPREDICT : EVENT_STALL_SYSTEM);
    pipeline->written_last = 0;
}

void armv7m_end(struct mcu_pipeline *pipeline, bool branches, uint32_t target)
{
    const struct thumb_instruction *in = pipeline->running;
    uint64_t decoded = pipeline->decode_from;
    pipeline->can_overlap = false;
    pipeline->written_last = pipeline->is_skipped      ? 0
                             : in->operation == T_MULL ? THUMB_BIT(in->a)
                                                       : in->writes;
    pipeline->decode_from = pipeline->start;
    if (pipeline->accesses)
        end_access(pipeline, in);
    if (in->flow != FLOW_NEXT || in->operation == T_ISB)
        branch(pipeline, in, branches, target, decoded);
    pipeline->last = in;
    pipeline->last_was_skipped = pipeline->is_skipped;
}
