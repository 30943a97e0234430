/* The tables of sharing.sql. */
#include "profile/recording/sharing.h"
#include "profile/writing/internal.h"

void write_cores(struct writer *writer)
{
    const struct recorder *recorder = writer->recorder;
    struct inserter *row = database_inserter(writer->database, "core");
    for (unsigned core = 0; core < recorder->options.cores; core++) {
        put_number(row, core);
        put_number(row, recorder->options.events & TIME_EVENTS ? recorder->clock.cores[core].slots : 0);
        put_number(row, recorder->clock.cores[core].instructions);
    }
}

void write_sharing(struct writer *writer)
{
    const struct sharing *sharing = writer->recorder->sharing;
    struct inserter *row = database_inserter(writer->database, "shared_line");
    array_each(line, &sharing->lines) {
        put_number(row, (*line)->id);
        put_nonzero(row, (*line)->address);
        put_number(row, sharing->line_size);
    }
    row = database_inserter(writer->database, "line_use");
    array_each(each, &sharing->uses) {
        const struct line_use *use = *each;
        put_number(row, use->line->id);
        put_number(row, use->info->id);
        put_number(row, use->context);
        put_number(row, use->object);
        put_number(row, use->offset);
        put_number(row, use->read);
        put_number(row, use->written);
        put_number(row, use->accesses);
        put_number(row, use->misses);
    }
}
