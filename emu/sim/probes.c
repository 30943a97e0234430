#include "sim/probes.h"

#include <sys/stat.h>

#include "base/hash.h"
#include "base/text.h"
#include "sim/call_watch.h"
#include "sim/client_requests.h"
#include "sim/heap_watch.h"
#include "sim/places.h"

/* A place where a region begins or ends. */
struct probe {
    struct visits *visits;
    uint64_t address; /* in its file */
    bool begins;
    enum region_mark mark;
    const char *region; /* NULL if the program names it on getting there */
};

/* The image goes to the recorder's thread, so all that is needed to map the file again is here. */
struct probed_file {
    struct image *image; /* NULL if it is not ELF */
    ARRAY(struct probe) probes;
    address_list measured_entries;
};

/* FROM or TO. */
struct endpoint {
    struct place place;
    bool is_found;
};

/* What the name given to --measure has turned out to be. */
struct measured {
    bool is_region, is_function, is_in_program, is_inlined;
};

struct probes {
    struct visits *visits;
    struct trace *trace;
    const char *sysroot, *between;
    struct endpoint from, to;
    struct measured measured;
    struct client_requests requests;
    struct call_watch *calls; /* or NULL */
    struct heap_watch *heap;  /* or NULL */
    warning_list warnings;
    struct map files; /* by file_key */
};

static void hear(void *context, enum record_kind kind, const struct trace_event *event)
{
    struct probes *probes = context;
    visits_hear(probes->visits, kind, event);
    client_requests_hear(&probes->requests, kind, event);
    if (probes->calls)
        call_watch_hear(probes->calls, kind, event);
    if (probes->heap)
        heap_watch_hear(probes->heap, kind, event);
}

struct probes *probes_open(struct visits *visits, const struct run_options *options, const char *sysroot,
                           struct error *error)
{
    struct probes *probes = NEW(struct probes);
    *probes = (struct probes){visits, &visits->feed->trace, .sysroot = sysroot};
    if (options->between && !places_parse_pair(options->between, &probes->from.place, &probes->to.place)) {
        error_set(error,
                  "--between takes FROM,TO, not '%s'. Each is a function or FILE:LINE, as in "
                  "--between parse,main.c:42",
                  options->between);
        probes_close(probes);
        return NULL;
    }
    probes->between = options->between ? visits_region(visits, options->between) : NULL;
    probes->heap = options->explain || options->cores > 1 ? heap_watch_open(probes->trace) : NULL;
    probes->calls = visits->measured ? call_watch_open(visits, visits->measured) : NULL;
    probes->measured.is_region = probes->between && probes->between == visits->measured;
    client_requests_open(&probes->requests, visits);
    probes->trace->listener = hear;
    probes->trace->listener_context = probes;
    return probes;
}

void probes_close(struct probes *probes)
{
    if (!probes)
        return;
    map_each(entry, &probes->files) {
        struct probed_file *file = entry->value;
        image_close(file->image);
        free(file->probes.items);
        free(file->measured_entries.items);
    }
    map_free_values(&probes->files);
    warnings_clear(&probes->warnings);
    heap_watch_close(probes->heap);
    call_watch_close(probes->calls);
    free(probes->from.place.text);
    free(probes->to.place.text);
    free(probes);
}

static void add_addresses(address_list *list, const address_list *more)
{
    array_each(address, more)
        *array_push(list) = *address;
}

static void warn_if_merged(struct probes *probes, struct image *image, const address_list *entries,
                           const char *region)
{
    array_each(entry, entries) {
        const struct symbol *symbol = symbols_find(image_symbols(image), *entry);
        if (!symbol || !symbol_is_shared(symbol))
            continue;
        char *names = symbol_describe_shared(symbol);
        warnings_add(&probes->warnings, warning_of_merging(image_facts(image)->is_program), region,
                     "The compiler or linker merged %s, so '%s' acts on calls to any of them. Build with "
                     "-fno-ipa-icf and without --icf.",
                     names, region);
        free(names);
    }
}

/* An endpoint is in the first module that has it, and the program comes before its libraries. */
static void probe_endpoint(struct probes *probes, struct probed_file *file, struct endpoint *endpoint,
                           bool begins)
{
    if (endpoint->is_found && !image_facts(file->image)->is_program)
        return;
    struct function_entries found = {0};
    if (endpoint->place.line)
        source_find_line(image_source(file->image), endpoint->place.text, endpoint->place.line, &found.whole);
    else
        found = places_find_function(file->image, endpoint->place.text);
    if (!endpoint->place.line)
        warn_if_merged(probes, file->image, &found.whole, probes->between);
    add_addresses(&found.whole, &found.inlined);
    /* One call may pass both a beginning and its part. That changes nothing, unless each also ends a visit.
     */
    if (!text_equal(probes->from.place.text, probes->to.place.text))
        add_addresses(&found.whole, &found.parts);

    struct map seen = {0};
    array_each(address, &found.whole) {
        if (!map_get(&seen, *address))
            *array_push(&file->probes) =
                (struct probe){probes->visits, *address, begins, MARK_SWITCH, probes->between};
        map_put(&seen, *address, file);
    }
    endpoint->is_found |= found.whole.count > 0;
    map_clear(&seen);
    function_entries_clear(&found);
}

/* A region comes before a function of the same name, and the program's function before a library's. */
static void probe_measured(struct probes *probes, struct probed_file *file)
{
    struct measured *measured = &probes->measured;
    bool is_program = image_facts(file->image)->is_program;
    if (!measured->is_region && (is_program || !measured->is_in_program)) {
        struct function_entries found = places_find_function(file->image, probes->visits->measured);
        warn_if_merged(probes, file->image, &found.whole, probes->visits->measured);
        add_addresses(&file->measured_entries, &found.whole);
        add_addresses(&file->measured_entries, &found.parts);
        measured->is_function |= file->measured_entries.count > 0;
        measured->is_in_program |= is_program && file->measured_entries.count > 0;
        measured->is_inlined |= found.inlined.count > 0;
        function_entries_clear(&found);
    }
    if (measured->is_region || measured->is_function)
        client_requests_rule_out_dumps(&probes->requests);
}

/* A linker that folds identical code leaves the bookmarks of each function on the one copy. */
static void probe_bookmarks(struct probes *probes, struct probed_file *file)
{
    struct map first_at = {0};
    array_each(bookmark, &image_facts(file->image)->bookmarks) {
        const char *region = bookmark->name ? visits_region(probes->visits, bookmark->name) : NULL;
        *array_push(&file->probes) =
            (struct probe){probes->visits, bookmark->address, bookmark->begins, MARK_BOOKMARK, region};
        if (!region)
            continue;
        probes->measured.is_region |= region == probes->visits->measured;
        const char *other = map_get(&first_at, bookmark->address);
        map_put(&first_at, bookmark->address, (void *)region);
        for (int i = 0; other && other != region && bookmark->begins && i < 2; i++)
            warnings_add(&probes->warnings, WARNING_MERGED_BOOKMARK, i ? region : other,
                         "The linker merged the code of regions '%s' and '%s', so each has the cost of both. "
                         "Link without --icf, or use the latest cyclometer.h.",
                         i ? region : other, i ? other : region);
    }
    map_clear(&first_at);
}

static struct probed_file *open_file(struct probes *probes, const struct code_mapping *code)
{
    struct probed_file *file = NEW(struct probed_file);
    file->image = image_open(code->host_path, code->guest_path, probes->sysroot);
    if (!file->image)
        return file;

    /* With FROM and TO at one address, each visit ends where the next begins. */
    if (probes->between) {
        probe_endpoint(probes, file, &probes->to, false);
        probe_endpoint(probes, file, &probes->from, true);
    }
    probe_bookmarks(probes, file);
    if (probes->visits->measured)
        probe_measured(probes, file);
    return file;
}

/* A program may load a file, rewrite it and load it again. */
static uint64_t file_key(const struct stat *status)
{
    const uint64_t identity[] = {status->st_dev, status->st_ino, status->st_size, status->st_mtim.tv_sec,
                                 status->st_mtim.tv_nsec};
    return hash_bytes(identity, sizeof identity);
}

static const char *region_in_argument(struct visits *visits, struct processor *processor)
{
    ARRAY(char) name = {0};
    for (uint64_t at = processor->get(processor, ABI_ARGUMENT);
         processor->read(processor, at, array_push(&name), 1) && name.items[name.count - 1];)
        at++;
    const char *region = visits_region(visits, name.items);
    free(name.items);
    return region;
}

static void reached(void *context, struct processor *processor)
{
    const struct probe *probe = context;
    const char *region = probe->region ? probe->region : region_in_argument(probe->visits, processor);
    (probe->begins ? visits_begin : visits_end)(probe->visits, region, VISIT_OF_THREAD, probe->mark);
}

void probes_code_mapped(struct probes *probes, struct processor *processor, const struct code_mapping *code)
{
    struct stat status;
    if (stat(code->host_path, &status) != 0)
        return;
    struct probed_file *file = map_get(&probes->files, file_key(&status));
    if (!file) {
        file = open_file(probes, code);
        map_put(&probes->files, file_key(&status), file);
    }
    uint64_t bias, start = code->start, length = code->end - start;
    if (!file->image || !image_bias(file->image, start, length, code->offset, &bias))
        return;

    array_each(entry, &file->measured_entries)
        if (*entry + bias - start < length)
            call_watch_entry(probes->calls, processor, *entry + bias);
    array_each(probe, &file->probes)
        if (probe->address + bias - start < length)
            processor->watch(processor, (struct watch){probe->address + bias, probe->mark == MARK_BOOKMARK,
                                                       reached, probe});
    if (probes->heap)
        heap_watch_module(probes->heap, processor, file->image, start, code->end, bias);
    trace_emit(probes->trace, RECORD_MODULE, (struct trace_event){start, length, bias, .data = file->image});
    if (probes->between)
        trace_emit(probes->trace, RECORD_REGION_DECLARED,
                   (struct trace_event){.data = (char *)probes->between});
}

static bool check_endpoint(const struct endpoint *endpoint, struct error *error)
{
    if (endpoint->is_found)
        return true;
    if (endpoint->place.line)
        return error_set(error,
                         "--between: no statement starts at %s:%u in the program or its libraries. "
                         "Compile with -g, and name a line that has code.",
                         endpoint->place.text, (unsigned)endpoint->place.line);
    return error_set(error,
                     "--between: the program and its libraries have no function '%s'. "
                     "It may have been stripped, or removed by the compiler.",
                     endpoint->place.text);
}

static bool found_between(const struct probes *probes, struct error *error)
{
    return !probes->between || (check_endpoint(&probes->from, error) && check_endpoint(&probes->to, error));
}

void probes_warn(const struct probes *probes, warning_list *warnings)
{
    const char *measured = probes->visits->measured;
    struct error unmatched;
    warnings_merge(warnings, &probes->warnings);
    if (!found_between(probes, &unmatched))
        warnings_add(warnings, WARNING_BETWEEN_NOT_FOUND, probes->between, "%s", unmatched.message);
    if (probes->measured.is_function && probes->measured.is_inlined)
        warnings_add(warnings, WARNING_PARTLY_INLINED, NULL,
                     "'%s' is also inlined in places, and those copies are not measured. Mark it "
                     "__attribute__((noinline)), or put bookmarks in it.",
                     measured);
    if (probes->requests.measured_dump)
        warnings_add(
            warnings, WARNING_OTHER_DUMPS, NULL,
            "A dump is named only at its end, so whatever Callgrind might have put in one was counted. "
            "For that dump alone, use --region '%s'.",
            measured);
}

void probes_explain_unmeasured(const struct probes *probes, struct error *error)
{
    const char *name = probes->visits->measured;
    if (name == probes->between && !found_between(probes, error))
        return;
    if (probes->requests.missed_dump)
        error_set(error,
                  "cannot measure '%s': that dump reaches back to before the program's first client request. "
                  "Put CALLGRIND_ZERO_STATS where it should begin.",
                  name);
    else if (probes->measured.is_inlined)
        error_set(
            error,
            "cannot measure '%s': it is inlined, and never called. Mark it __attribute__((noinline)), or put "
            "bookmarks in it.",
            name);
    else if (!probes->requests.measures_dumps)
        error_set(error, "cannot measure '%s': the program never reached it.", name);
    else
        error_set(
            error,
            "cannot measure '%s': the program and its libraries have no region or function of that name. "
            "Without --measure, 'cyclometer report' lists them.",
            name);
}
