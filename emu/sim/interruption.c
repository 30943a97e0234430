#include "sim/interruption.h"

#include <unistd.h>

#include "base/common.h"
#include "base/status.h"

volatile sig_atomic_t interruption_signal;

static void note_signal(int number)
{
    interruption_signal = number;
}

/* Guest memory is the host's, so the host's kernel is the one to find that a mapped page has gone. */
static void report_lost_page(UNUSED int number)
{
    static const char message[] = "cyclometer: a file was cut short while the program had it mapped\n";
    UNUSED ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(STATUS_SIGNAL_BASE + SIGBUS);
}

static const struct {
    int number;
    void (*handler)(int);
    int flags;
} caught[] = {
    {SIGINT, note_signal, SA_RESETHAND},
    {SIGTERM, note_signal, 0}, /* timeout(1) sends it twice. */
    {SIGHUP, note_signal, 0},
    {SIGBUS, report_lost_page, 0},
};

static struct sigaction before[COUNT_OF(caught)];

void interruption_catch(void)
{
    for (size_t i = 0; i < COUNT_OF(caught); i++) {
        struct sigaction action = {.sa_handler = caught[i].handler, .sa_flags = caught[i].flags};
        sigaction(caught[i].number, NULL, &before[i]);
        if (caught[i].number != SIGHUP || before[i].sa_handler != SIG_IGN) /* as under nohup */
            sigaction(caught[i].number, &action, NULL);
    }
}

void interruption_release(void)
{
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        sigaction(caught[i].number, &before[i], NULL);
}
