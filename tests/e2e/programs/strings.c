/* Calls the C library's string routines on every length of text that ends where its mapping does. It prints
 * their results. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, LONGEST = 300 };

static char *end_of_a_mapping(void)
{
    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + PAGE, PAGE, PROT_NONE);
    return pages + PAGE;
}

static long offset_in(const char *text, const char *found)
{
    return found ? found - text : -1;
}

static int sign_of(int order)
{
    return (order > 0) - (order < 0);
}

int main(void)
{
    char *first_end = end_of_a_mapping(), *second_end = end_of_a_mapping();
    for (size_t length = 1; length < LONGEST; length++) {
        char *text = first_end - length - 1, *copy = second_end - length - 1;
        memset(text, 'a', length);
        text[length * 7 / 11] = 'B';
        memcpy(copy, text, length + 1);
        memmove(copy, copy + length / 3, length / 2);
        printf("%zu %zu %ld %ld %ld", strlen(text), strnlen(text, 70), offset_in(text, strchr(text, 'B')),
               offset_in(copy, strrchr(copy, 'B')), offset_in(copy, memchr(copy, 'B', length)));
        printf(" %d %d %d %d", sign_of(strcmp(text, copy)), sign_of(strncmp(text, copy, 40)),
               sign_of(memcmp(copy, text, length)), sign_of(strcasecmp(text, copy)));
        printf(" %ld", offset_in(text, strstr(text, "aBa")));
        printf(" %ld %s\n", offset_in(copy, stpncpy(copy, text + length / 2, length)), copy);
    }
}
