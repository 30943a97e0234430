#include "sim/progress.h"

#include <time.h>
#include <unistd.h>

#include "base/text.h"

static const double FIRST_DELAY = 2, INTERVAL = 0.5; /* seconds */

#define ERASE_LINE "\r\033[K"
#define WRAPPING_OFF "\033[?7l"
#define WRAPPING_ON "\033[?7h"

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

void progress_start(struct progress *progress, bool wanted)
{
    *progress = (struct progress){.enabled = wanted && isatty(STDERR_FILENO), .shown_at = now()};
}

bool progress_is_due(const struct progress *progress)
{
    return progress->enabled && now() - progress->shown_at >= (progress->showing ? INTERVAL : FIRST_DELAY);
}

void progress_show(struct progress *progress, uint64_t instructions, const char *function)
{
    double rate = (instructions - progress->shown_instructions) / (now() - progress->shown_at);
    fprintf(stderr, ERASE_LINE WRAPPING_OFF "cyclometer: %s million instructions, %.0f million a second, in ",
            text_grouped(instructions / 1000000).text, rate / 1e6);
    text_print_visible(stderr, function);
    fputs(WRAPPING_ON, stderr);
    progress->showing = true;
    progress->shown_at = now();
    progress->shown_instructions = instructions;
}

void progress_erase(struct progress *progress)
{
    if (progress->showing)
        fputs(ERASE_LINE, stderr);
    progress->showing = false;
}
