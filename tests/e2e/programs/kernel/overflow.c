/* With an argument, it writes past the end of a block. */
#include <stdlib.h>

int main(int argc, char **argv)
{
    (void)argv;
    volatile char *block = malloc(8);
    block[argc == 1 ? 0 : 8] = 1;
    free((char *)block);
    return 0;
}
