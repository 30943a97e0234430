/* What a run tells the world outside: its output, its limits and its end. */
#include <errno.h>
#include <unistd.h>

#include "base/text.h"
#include "firmware/machine.h"

void machine_end(struct machine *machine, enum ending ending, int status, const char *format, ...)
{
    if (machine->has_ended)
        return;
    struct outcome *outcome = &machine->outcome;
    machine->has_ended = true;
    machine->deadline = 0;
    outcome->ending = ending;
    outcome->status = status;
    outcome->thread = machine->stacks.thread;
    outcome->pc = machine->running ? machine->running->address : machine->pc;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->message, sizeof outcome->message, format, arguments);
    va_end(arguments);
}

void machine_meet_limit(struct machine *machine, const char *what)
{
    array_each(limit, &machine->limits)
        if (text_equal(limit->what, what)) {
            limit->count++;
            return;
        }
    struct limit_met *limit = array_push(&machine->limits);
    snprintf(limit->what, sizeof limit->what, "%s", what);
    limit->count = 1;
}

/* Firmware has no way to hear that its console has gone, and might print for ever. */
void machine_print(struct machine *machine, int descriptor, const void *bytes, size_t size)
{
    idle_note_progress(machine);
    for (ssize_t written; size; size -= written, bytes = (const char *)bytes + written)
        if ((written = write(descriptor, bytes, size)) < 0) {
            if (errno != EINTR)
                machine_refuse(machine, "its output cannot be written: %s", strerror(errno));
            return;
        }
}
