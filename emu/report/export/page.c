/* page/index.html, with the styles, the data and the scripts put in. */
#include "report/export/page.h"

#include <fnmatch.h>
#include <resolv.h>
#include <zlib.h>

#include "base/embedded.h"
#include "report/export/export.h"

#define PAGE_FOLDER "emu/report/page/"

struct page page_open(struct sources *sources, unsigned profiles)
{
    return (struct page){json_array(), json_array(), sources, .profiles = MAX(profiles, 1)};
}

json_t *page_pack(struct page *page, json_t *value)
{
    char *text = json_dumps(value, JSON_FIGURES | JSON_COMPACT);
    json_decref(value);
    uLongf size = text ? compressBound(strlen(text)) : 0;
    Bytef *packed = allocate(size, 1);
    if (!text || compress(packed, &size, (Bytef *)text, strlen(text)) != Z_OK)
        out_of_memory();
    size_t room = 4 * howmany(size, 3) + 1;
    char *base64 = allocate(room, 1);
    b64_ntop(packed, size, base64, room);
    json_array_append_new(page->packs, json_string_nocheck(base64));
    free(base64);
    free(packed);
    free(text);
    return json_count(json_array_size(page->packs) - 1);
}

static void write_files(FILE *out, const char *pattern)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (fnmatch(pattern, file->path, 0) == 0)
            fputs(file->text, out);
}

/* A '<' can only be in a string, where an escape keeps "</script>" and "<!--" from meaning anything. */
static int write_json_part(const char *text, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++)
        if (text[i] == '<')
            fputs("\\u003c", out);
        else
            putc_unlocked(text[i], out);
    return 0;
}

/* Writes the template up to `mark`, and returns what follows the mark. */
static const char *write_until(FILE *out, const char *template, const char *mark)
{
    const char *place = strstr(template, mark);
    assert(place);
    fwrite(template, 1, place - template, out);
    return place + strlen(mark);
}

static json_t *event_array(void)
{
    json_t *events = json_array();
    events_each(event, PROFILE_EVENTS)
        json_array_append_new(events, json_pack("{ss ss sb sb}", "name", event_name(event), "meaning",
                                                event_meaning(event), "isTime", event_is_time(event),
                                                "isCause", event_is_cause(event)));
    return events;
}

void page_close(struct page *page, FILE *out)
{
    json_t *data =
        json_pack("{so so so}", "events", event_array(), "subjects", page->subjects, "packs", page->packs);
    if (out) {
        const char *rest = write_until(out, embedded_find(PAGE_FOLDER "index.html")->text, "/* STYLES */");
        write_files(out, PAGE_FOLDER "*.css");
        rest = write_until(out, rest, "\"DATA\"");
        json_dump_callback(data, write_json_part, out, JSON_FIGURES | JSON_COMPACT);
        rest = write_until(out, rest, "/* SCRIPTS */");
        write_files(out, PAGE_FOLDER "*.js");
        fputs(rest, out);
    }
    json_decref(data);
}

bool export_html(const struct export *export, struct error *error)
{
    struct page page = page_open(export->sources, 1);
    json_t *subject = json_object();
    json_array_append_new(page.subjects, subject);
    page.events = export->events;
    bool sound = page_add_profile(&page, subject, "profile",
                                  (struct page_profile){export->selection, .with_regions = true}, error);
    page_close(&page, sound ? export->out : NULL);
    return sound;
}
