/* It writes past the end of a block or loses one, if its argument says so. Another thread holds a third. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *hold_a_block(void *unused)
{
    (void)unused;
    void *volatile block = malloc(99);
    pause();
    return block;
}

int main(int argc, char **argv)
{
    const char *fault = argc > 1 ? argv[1] : "";
    pthread_t holder;
    pthread_create(&holder, NULL, hold_a_block, NULL);
    usleep(1000);
    volatile char *volatile block = malloc(8);
    block[strcmp(fault, "past") == 0 ? 8 : 0] = 1;
    if (strcmp(fault, "leak") != 0)
        free((char *)block);
    block = NULL;
    return 0;
}
