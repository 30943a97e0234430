/* The host's signals during a run. */
#pragma once

#include <signal.h>

/* The signal that asked the run to end, or 0. */
extern volatile sig_atomic_t interruption_signal;

/* Until the release, a first SIGINT, SIGTERM or SIGHUP only sets `interruption_signal`, and breaks off
 * a blocking call. A second Ctrl-C kills us as usual. */
void interruption_catch(void);
void interruption_release(void);
