/* --trace-syscalls: a line for each system call, in the manner of strace. */
#include <fcntl.h>
#include <inttypes.h>

#include "linux/internal.h"

static void print_string(struct process *process, FILE *out, uint64_t address)
{
    char text[256];
    int length = guest_read_string(process, address, text, sizeof text);
    if (length == -EFAULT) {
        fprintf(out, "%#" PRIx64, address);
        return;
    }
    fputc('"', out);
    text_print_visible(out, text);
    fputs(length < 0 ? "\"..." : "\"", out);
}

static void print_argument(struct process *process, FILE *out, enum argument_kind kind, uint64_t value)
{
    switch (kind) {
    case ARGUMENT_INT:
        fprintf(out, "%d", (int)value);
        break;
    case ARGUMENT_BITS:
        fprintf(out, "%#x", (unsigned)value);
        break;
    case ARGUMENT_MODE:
        fprintf(out, "%#o", (unsigned)value);
        break;
    case ARGUMENT_AT:
        fprintf(out, (int)value == AT_FDCWD ? "AT_FDCWD" : "%d", (int)value);
        break;
    case ARGUMENT_LONG:
        fprintf(out, "%" PRId64, (int64_t)value);
        break;
    case ARGUMENT_SIZE:
        fprintf(out, "%" PRIu64, value);
        break;
    case ARGUMENT_TEXT:
        print_string(process, out, value);
        break;
    default:
        fprintf(out, "%#" PRIx64, value);
    }
}

char *system_call_describe(struct process *process, const struct call *call)
{
    const struct system_call *row = call->row;
    unsigned thread = current_thread(process)->number;
    if (!row)
        return text_format("[%u] syscall_%" PRId64 "(...)", thread, (int64_t)call->number);
    if (!row->handler)
        return text_format("[%u] %s(...)", thread, row->name);

    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    fprintf(out, "[%u] %s(", thread, row->name);
    for (int i = 0; i < MAX_CALL_ARGUMENTS && row->kinds[i] != ARGUMENT_NONE; i++) {
        fputs(i ? ", " : "", out);
        print_argument(process, out, row->kinds[i], call->arguments[i]);
    }
    fputc(')', out);
    return text_stream_close(&stream);
}

void system_call_log(FILE *out, const char *description, int64_t result)
{
    if (result == CALL_BLOCKED)
        fprintf(out, "%s waits\n", description);
    else if (result == CALL_INTERRUPTED || result == CALL_RESTARTED)
        fprintf(out, "%s is interrupted\n", description);
    else if (result == CALL_NO_RESULT)
        fprintf(out, "%s\n", description);
    else if (result < 0 && strerrorname_np(-result))
        fprintf(out, "%s = -1 %s\n", description, strerrorname_np(-result));
    else if (result > INT32_MAX)
        fprintf(out, "%s = %#" PRIx64 "\n", description, result);
    else
        fprintf(out, "%s = %" PRId64 "\n", description, result);
    fflush(out);
}
