/* What a recorder does about the records between blocks: processes, threads, signals, mappings and regions.
 */
#include "profile/format.h"
#include "profile/recording/internal.h"

/* Whatever changes the running thread's context goes between these two. While skipping, no thread runs. */

static void leave_context(struct recorder *recorder)
{
    if (!recorder->thread)
        return;
    stack_pause(&recorder->stacks, recorder->thread->tracker.stack);
    regions_leave(&recorder->regions, recorder->context, &recorder->stacks.total);
}

static void enter_context(struct recorder *recorder)
{
    struct thread *thread = recorder->thread;
    if (!thread)
        return;
    recorder->context = regions_enter(&recorder->regions, MIN(thread->number, MAX_THREADS_APART),
                                      &thread->visits, &recorder->stacks.total);
    bool is_pooled = thread->number >= FIRST_POOLED_THREAD &&
                     recorder->table.repeated_instructions > MAX_REPEATED_INSTRUCTIONS;
    recorder->has_pooled_threads |= is_pooled;
    recorder->stacks.context = is_pooled
                                   ? regions_context(&recorder->regions, POOLED_THREAD, &thread->visits)->id
                                   : recorder->context->id;
    stack_resume(&recorder->stacks, thread->tracker.stack);
}

/* Threads */

static void pause_thread(struct recorder *recorder)
{
    struct thread *thread = recorder->thread;
    leave_context(recorder);
    regions_hold(&recorder->regions, &thread->visits, &recorder->stacks.total);
    meanwhile_end_turn(&recorder->meanwhile);
    meanwhile_hold(&recorder->meanwhile, &thread->held, thread->tracker.departure.path);
    recorder->thread = NULL;
}

static void resume_thread(struct recorder *recorder, struct thread *thread)
{
    meanwhile_release(&recorder->meanwhile, &thread->held);
    meanwhile_begin_turn(&recorder->meanwhile);
    regions_release(&recorder->regions, &thread->visits, &recorder->stacks.total);
    recorder->thread = thread;
    enter_context(recorder);
}

/* Lets another thread than the trace's running one have its accounts changed. Either may be NULL. */
static void change_over(struct recorder *recorder, struct thread *thread)
{
    if (recorder->thread == thread)
        return;
    if (recorder->thread)
        pause_thread(recorder);
    if (thread)
        resume_thread(recorder, thread);
}

static struct thread *find_thread(const struct recorder *recorder, uint32_t number)
{
    array_each(thread, &recorder->threads)
        if ((*thread)->number == number)
            return *thread;
    return NULL;
}

void recorder_switch_thread(struct recorder *recorder, uint32_t number)
{
    if (recorder->thread)
        pause_thread(recorder);
    recorder->running_thread = number;
    recorder->most_threads = MAX(recorder->most_threads, number);
    if (recorder->is_skipping)
        return;
    struct thread *thread = find_thread(recorder, number);
    if (!thread) {
        thread = *array_push(&recorder->threads) = NEW(struct thread);
        thread->number = number;
        call_tracker_start(&thread->tracker, recorder->options.isa);
    }
    resume_thread(recorder, thread);
}

uint32_t recorder_process_of(const struct recorder *recorder, uint32_t thread)
{
    return thread < recorder->process_of.count ? MAX(recorder->process_of.items[thread], 1) : 1;
}

static void note_process(struct recorder *recorder, const struct trace_event *event)
{
    if (event->value > MAX_THREADS_APART)
        return;
    bool is_new = event->value > recorder->processes.count;
    array_extend(&recorder->processes, event->value);
    struct recorded_process *process = &recorder->processes.items[event->value - 1];
    *process = (struct recorded_process){is_new ? event->other : process->parent, event->data};
}

static void note_thread(struct recorder *recorder, const struct trace_event *event)
{
    if (event->value > MAX_THREADS_APART)
        return;
    array_extend(&recorder->process_of, event->value + 1);
    recorder->process_of.items[event->value] = event->other;
}

/* The child is in the same calls, which count only once, and in no region. */
static void fork_thread(struct recorder *recorder, uint32_t number)
{
    struct thread *parent = recorder->thread;
    if (!parent)
        return;
    struct thread *child = *array_push(&recorder->threads) = NEW(struct thread);
    child->number = number;
    leave_context(recorder);
    child->tracker = parent->tracker;
    child->tracker.stack = stack_copy(parent->tracker.stack);
    enter_context(recorder);
}

static void end_open_visits(struct recorder *recorder, visit_list *visits)
{
    while (visits->count) {
        struct region *region = visits->items->region;
        ++*(recorder->is_skipping ? &region->cut_short : &region->unended);
        visit_list_end(visits, visits->items, &recorder->stacks.total, recorder_now(recorder));
    }
}

static void end_thread(struct recorder *recorder, struct thread *thread)
{
    struct thread *running = recorder->thread;
    if (running == thread)
        recorder->last_info = thread->tracker.departure.info;
    change_over(recorder, thread);
    end_open_visits(recorder, &thread->visits);
    thread->tracker.departure.path = NULL; /* so that it holds nothing */
    change_over(recorder, running == thread ? NULL : running);

    struct thread **place = recorder->threads.items;
    while (*place != thread)
        place++;
    array_remove(&recorder->threads, place);
    call_tracker_clear(&thread->tracker);
    free(thread->visits.items);
    free(thread->held.items);
    free(thread);
}

void recorder_end_threads(struct recorder *recorder)
{
    while (recorder->threads.count)
        end_thread(recorder, recorder->threads.items[0]);
    end_open_visits(recorder, &recorder->regions.process_visits);
}

/* The sleeper may be unknown, having run only while skipping. Then another that waits with it gets the time.
 */
static void count_wait(struct recorder *recorder, const struct trace_event *event)
{
    struct thread *running = recorder->thread, *sleeper = NULL;
    array_each(thread, &recorder->threads)
        if ((*thread)->tracker.departure.costs && (!sleeper || (*thread)->number == event->value))
            sleeper = *thread;
    if (!sleeper)
        return;
    change_over(recorder, sleeper);
    recorder_charge_last(recorder, sleeper->tracker.departure.costs, EVENT_WAIT_CYCLES, event->length);
    change_over(recorder, running);
}

/* Call paths */

void recorder_shorten_paths(struct recorder *recorder)
{
    struct paths *paths = &recorder->stacks.paths;
    meanwhile_end_turn(&recorder->meanwhile);
    inclusive_add(&recorder->inclusive, &recorder->families, &paths->transient.accounts, &paths->overflows);
    array_each(thread, &recorder->threads) {
        stack_keep_paths((*thread)->tracker.stack);
        path_keep((*thread)->tracker.departure.path);
    }
    stacks_keep_parked_paths(&recorder->stacks, &recorder->stacks.parked);
    array_each(space, &recorder->spaces.by_number)
        stacks_keep_parked_paths(&recorder->stacks, &space->parked_stacks);
    paths_shorten(paths);
    meanwhile_begin_turn(&recorder->meanwhile);
}

void recorder_finish(struct recorder *recorder)
{
    struct paths *paths = &recorder->stacks.paths;
    recorder_end_threads(recorder);
    recorder_end_period(recorder);
    sampler_finish(&recorder->sampler);
    if (!recorder->is_skipping)
        recorder_stop_clock(recorder);
    if (paths->other) {
        recorder_shorten_paths(recorder);
        inclusive_add(&recorder->inclusive, &recorder->families, &paths->accounts, &paths->overflows);
    }
}

/* Regions */

static visit_list *visits_of(struct recorder *recorder, const struct trace_event *event)
{
    return event->value == VISIT_OF_PROCESS ? &recorder->regions.process_visits : &recorder->thread->visits;
}

static void declare_benchmark(struct recorder *recorder, const struct trace_event *event)
{
    struct region *region = regions_named(&recorder->regions, event->data);
    region->is_benchmark = true;
    region->iterations = event->value;
}

static void begin_visit(struct recorder *recorder, const struct trace_event *event)
{
    struct region *region = regions_named(&recorder->regions, event->data);
    if (!recorder->thread) {
        region->skipped++;
        return;
    }
    leave_context(recorder);
    visit_list_begin(visits_of(recorder, event), region, &recorder->stacks.total, recorder_now(recorder));
    enter_context(recorder);
}

static void end_visit(struct recorder *recorder, const struct trace_event *event)
{
    struct region *region = regions_named(&recorder->regions, event->data);
    struct visit *visit = recorder->thread ? visit_list_find(visits_of(recorder, event), region) : NULL;
    if (!visit) /* It began while skipping. */
        return;
    leave_context(recorder);
    visit_list_end(visits_of(recorder, event), visit, &recorder->stacks.total, recorder_now(recorder));
    enter_context(recorder);
}

static void end_epoch(struct recorder *recorder, const struct trace_event *event)
{
    struct regions *regions = &recorder->regions;
    bool is_full = regions->dumps.count == MAX_EPOCHS;
    bool is_named = event->data && (!is_full || names_find(&regions->names, event->data));
    struct region *dump = is_named ? regions_named(regions, event->data) : NULL;
    if (is_full) {
        recorder->too_many_epochs = true;
        if (dump)
            dump->cut_short++;
        return;
    }
    bool lacks_some = event->value;
    if (dump && lacks_some)
        dump->skipped++;
    leave_context(recorder);
    regions_end_epoch(regions, lacks_some ? NULL : dump, recorder_now(recorder).slot);
    enter_context(recorder);
}

static void set_muted(struct recorder *recorder, bool muted)
{
    leave_context(recorder);
    recorder->regions.is_muted = muted;
    enter_context(recorder);
}

/* What the threads do while skipping is unknown, so each starts with a new stack afterwards. */
static void set_skipping(struct recorder *recorder, bool skipping)
{
    recorder->is_skipping = skipping;
    if (skipping) {
        recorder_end_threads(recorder);
        recorder_stop_clock(recorder);
        stacks_forget_parked(&recorder->stacks.parked);
        array_each(space, &recorder->spaces.by_number)
            stacks_forget_parked(&space->parked_stacks);
    } else {
        recorder_start_clock(recorder);
        recorder_switch_thread(recorder, recorder->running_thread);
    }
}

/* Code */

static void add_module(struct recorder *recorder, const struct trace_event *event)
{
    struct image *image = event->data;
    code_map(&recorder->code, event->address, event->address + event->length, image, event->value);
    array_each(bookmark, &image_facts(image)->bookmarks) {
        if (!bookmark->name)
            continue;
        struct region *region = regions_named(&recorder->regions, bookmark->name);
        if (!region->image || (bookmark->begins && !region->is_placed_at_begin)) {
            region->image = image;
            region->address = bookmark->address;
            region->is_placed_at_begin = bookmark->begins;
        }
    }
}

/* The running thread keeps its open regions. */
static void start_program(struct recorder *recorder)
{
    struct thread *running = recorder->thread;
    if (!running)
        return;
    stack_pause(&recorder->stacks, running->tracker.stack);
    call_tracker_clear(&running->tracker);
    call_tracker_start(&running->tracker, recorder->options.isa);
}

void recorder_take_event(struct recorder *recorder, const struct record *record)
{
    const struct trace_event *event = record_event(record);
    struct thread *thread = recorder->thread;
    if (recorder_follows_objects(recorder))
        objects_take_event(&recorder->objects, record, thread ? thread->tracker.stack : NULL);
    switch (record->kind) {
    case RECORD_PROCESS:
        note_process(recorder, event);
        break;
    case RECORD_THREAD_START:
    case RECORD_THREAD_FORK:
        note_thread(recorder, event);
        if (record->kind == RECORD_THREAD_FORK)
            fork_thread(recorder, event->value);
        break;
    case RECORD_SPACE:
        recorder_switch_space(recorder, event->value);
        break;
    case RECORD_SPACE_COPY:
        recorder_copy_space(recorder, event->value);
        break;
    case RECORD_SPACE_END:
        recorder_end_space(recorder, event->value);
        break;
    case RECORD_CORE:
        recorder_switch_core(recorder, event);
        break;
    case RECORD_THREAD:
        recorder_switch_thread(recorder, event->value);
        break;
    case RECORD_THREAD_EXIT:
        if ((thread = find_thread(recorder, event->value)))
            end_thread(recorder, thread);
        break;
    case RECORD_SIGNAL_ENTER:
        if (thread)
            call_tracker_enter_signal(&thread->tracker, event->address);
        break;
    case RECORD_SIGNAL_RETURN:
        if (thread)
            call_tracker_leave_signal(&thread->tracker, &recorder->stacks);
        break;
    case RECORD_WAIT:
        count_wait(recorder, event);
        break;
    case RECORD_EXEC:
        start_program(recorder);
        break;
    case RECORD_MAP:
    case RECORD_UNMAP:
        code_unmap(&recorder->code, event->address, event->address + event->length);
        break;
    case RECORD_MODULE:
        add_module(recorder, event);
        break;
    case RECORD_REGION_DECLARED:
        regions_named(&recorder->regions, event->data);
        break;
    case RECORD_BENCHMARK:
        declare_benchmark(recorder, event);
        break;
    case RECORD_REGION_BEGIN:
        begin_visit(recorder, event);
        break;
    case RECORD_REGION_END:
        end_visit(recorder, event);
        break;
    case RECORD_REGION_UNBEGUN:
        regions_named(&recorder->regions, event->data)->unbegun++;
        break;
    case RECORD_EPOCH_END:
        end_epoch(recorder, event);
        break;
    case RECORD_MUTED:
        set_muted(recorder, event->value);
        break;
    case RECORD_SKIP:
    case RECORD_COUNT:
        set_skipping(recorder, record->kind == RECORD_SKIP);
        break;
    default:
        break;
    }
}
