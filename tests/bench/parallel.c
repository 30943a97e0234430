/* OpenMP workloads for 'make bench': one that meets at barriers, one of independent tasks, and one whose
 * threads do nothing but fight over a line. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 512, STEPS = 60, LISTS = 64, ITEMS = 10000, ADDITIONS = 4000000 };

static double grids[2][SIDE][SIDE];
static int lists[LISTS][ITEMS];
static volatile long counters[64];

static double stencil(void)
{
    grids[0][SIDE / 2][SIDE / 2] = 1;
    for (int step = 0; step < STEPS; step++) {
        double(*from)[SIDE] = grids[step % 2], (*to)[SIDE] = grids[1 - step % 2];
#pragma omp parallel for
        for (int y = 1; y < SIDE - 1; y++)
            for (int x = 1; x < SIDE - 1; x++)
                to[y][x] = (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]) / 4;
    }
    return grids[0][SIDE / 2][SIDE / 2];
}

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static double sort(void)
{
#pragma omp parallel for schedule(dynamic)
    for (unsigned list = 0; list < LISTS; list++) {
        for (unsigned i = 0; i < ITEMS; i++)
            lists[list][i] = (int)((i + list) * 2654435761U >> 8);
        qsort(lists[list], ITEMS, sizeof **lists, compare);
    }
    return lists[1][1];
}

static double count(void)
{
#pragma omp parallel for
    for (int i = 0; i < ADDITIONS; i++)
        counters[omp_get_thread_num()]++;
    return counters[0] > 0;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    printf("%g\n", strcmp(argv[1], "stencil") == 0 ? stencil()
                   : strcmp(argv[1], "sort") == 0  ? sort()
                                                   : count());
    return 0;
}
