/* Known numbers of accesses to the members of structs, and visits of two kinds. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cyclometer.h"

#ifndef FACTOR
#define FACTOR 1
#endif

#define KEPT __attribute__((noipa))

enum { COUNT = 20000, LARGE = 1 << 20 };

struct particle {
    double x, y;
    char name[48];
    struct {
        double along, across;
    } speed;
    int flags;
    double history[5];
};

static struct particle fixed[COUNT];
static uint32_t table[LARGE];

KEPT static void move(volatile struct particle *particles)
{
    for (int i = 0; i < COUNT; i++)
        if (!particles[i].flags)
            particles[i].x += particles[i].speed.along;
}

KEPT static void name(volatile struct particle *particle)
{
    for (int i = 0; i < 48; i++)
        particle->name[i] = 'a';
}

KEPT static void step_over(volatile char *bytes)
{
    for (int i = 0; i < COUNT; i++)
        bytes[24 * i + 5] = 1;
}

KEPT static uint32_t probe(uint32_t mask)
{
    static uint32_t state = 1;
    uint32_t sum = 0;
    for (int i = 0; i < 5000; i++)
        sum += table[((state = state * 1664525 + 1013904223) + sum) >> 8 & mask];
    return sum;
}

static void use_members(void)
{
    struct particle *particles = calloc(COUNT, sizeof *particles);
    memset(fixed, 0, sizeof fixed);
    move(particles);
    CYCLOMETER_BEGIN("heap");
    move(particles);
    name(particles + 3);
    CYCLOMETER_END("heap");
    CYCLOMETER_BEGIN("variable");
    move(fixed);
    CYCLOMETER_END("variable");
    CYCLOMETER_BEGIN("bytes");
    step_over(sbrk(24 * COUNT));
    CYCLOMETER_END("bytes");
    free(particles);
}

/* Visits 20 to 29 of each 60 use more than L1 and L2 hold. */
static void visit(long visits)
{
    memset(table, 1, sizeof table);
    probe(1023);
    for (long i = 0; i < visits; i++) {
        CYCLOMETER_BEGIN("step");
        probe(i % 60 / 10 == 2 ? LARGE - 1 : 1023);
        CYCLOMETER_END("step");
    }
}

static void count(long thousands)
{
    volatile long counter;
    CYCLOMETER_BEGIN("counted");
    for (long i = 0; i < 1000 * thousands * FACTOR; i++)
        counter = i;
    CYCLOMETER_END("counted");
    (void)counter;
}

int main(int argc, char **argv)
{
    const char *number = argc > 1 ? strchr(argv[1], '=') : NULL;
    if (getenv("Count") || (number && *argv[1] == 'c'))
        count(strtol(getenv("Count") ?: number + 1, NULL, 10));
    else if (number)
        visit(strtol(number + 1, NULL, 10));
    else
        use_members();
    return 0;
}
