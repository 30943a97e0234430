/* String instructions of 20 MiB each, which the engine interrupts and resumes. */
#include <stddef.h>

enum { SIZE = 20 << 20 };
static _Alignas(64) char from[SIZE], to[SIZE];

__attribute__((noipa)) void fill(char *bytes, size_t size)
{
    __asm__ volatile("rep stosb" : "+D"(bytes), "+c"(size) : "a"(7) : "memory");
}

__attribute__((noipa)) void copy(char *target, const char *source, size_t size)
{
    __asm__ volatile("rep movsb" : "+D"(target), "+S"(source), "+c"(size) : : "memory");
}

int main(void)
{
    fill(from, SIZE);
    copy(to, from, SIZE);
    return to[SIZE - 1];
}
