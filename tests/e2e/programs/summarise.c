/* Summarises 100 quiet samples and 300 that shared the core, which seem faster. */
#include "../../../cost_models/workloads/summary.c" // NOLINT(bugprone-suspicious-include)

#include <stdio.h>

int main(void)
{
    static struct subject subject;
    for (int i = 0; i < 400; i++)
        subject.samples[subject.count++] =
            i < 300 ? (struct sample){500 + i, 0.35} : (struct sample){1399 - i, 0.2};
    struct summary summary = summarise(&subject, quiet_nop(&subject, 1));
    printf("%.0f %.0f %.0f %zu\n", summary.cycles, summary.percentile_5, summary.median,
           summary.quiet_samples);
    return 0;
}
