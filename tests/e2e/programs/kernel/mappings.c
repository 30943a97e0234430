#include "cases.h"

#include <dlfcn.h>
#include <sys/resource.h>

enum { PAGE = 4096, READ_WRITE = PROT_READ | PROT_WRITE, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };

static char *map(size_t size, int protection)
{
    return mmap(NULL, size, protection, ANONYMOUS, -1, 0);
}

static void anonymous(void)
{
    char *pages = map(4 * PAGE, READ_WRITE);
    memset(pages, 7, 4 * PAGE);
    SHOW(madvise(pages + PAGE, PAGE, MADV_DONTNEED));
    SHOW(pages[0] * 10 + pages[PAGE]);
    SHOW(mmap(pages, PAGE, PROT_READ, ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0));
    SHOW(mremap(pages, PAGE, 2 * PAGE, 0));
    SHOW(munmap(pages + PAGE, PAGE));
    SHOW(mprotect(pages, 3 * PAGE, READ_WRITE));
    SHOW(mremap(pages, PAGE, 2 * PAGE, 0) == pages);
    char *moved = mremap(pages, 2 * PAGE, 1000 * PAGE, MREMAP_MAYMOVE);
    SHOW(moved[0] * 10 + moved[999 * PAGE]);
    SHOW(msync(pages, PAGE, MS_SYNC));
    SHOW(mremap(moved, 1000 * PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, pages) == pages);
    SHOW(pages[0]);

    char *heap = sbrk(0);
    SHOW(sbrk(3 * PAGE) == heap);
    heap[2 * PAGE] = 1;
    sbrk(-3 * PAGE);
    sbrk(3 * PAGE);
    SHOW(heap[2 * PAGE]);
}

static void files(void)
{
    char text[8] = "";
    int file = open("mapped", O_RDWR | O_CREAT | O_TRUNC, 0600);
    SHOW(ftruncate(file, PAGE));
    char *shared = mmap(NULL, 2 * PAGE, READ_WRITE, MAP_SHARED, file, 0);
    char *private = mmap(NULL, PAGE, READ_WRITE, MAP_PRIVATE, file, 0);
    strcpy(shared, "both");
    private[0] = 'm';
    SHOW(pread(file, text, 4, 0));
    SHOW(pwrite(file, "later", 5, PAGE));
    printf("%s %s %s\n", text, private, shared + PAGE);

    SHOW(ftruncate(file, 9 * PAGE));
    shared = mremap(shared, 2 * PAGE, 9 * PAGE, MREMAP_MAYMOVE);
    strcpy(shared + 8 * PAGE, "last");
    SHOW(pread(file, text, 4, 8 * PAGE));
    printf("%s %s\n", shared, text);
    SHOW(mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, open("mapped", O_RDONLY), 0));
}

static void reservation(void)
{
    const size_t terabyte = 1UL << 40;
    char *reserved = map(terabyte, PROT_NONE), *middle = reserved + terabyte / 2;
    SHOW(mprotect(middle, PAGE, READ_WRITE));
    SHOW(++*middle);
    SHOW(munmap(reserved, terabyte));
    SHOW(map(1UL << 50, PROT_NONE));
}

static void thousands(void)
{
    enum { COUNT = 5000 };
    static char *pages[COUNT];
    long total = 0;
    for (int i = 0; i < COUNT; i++) {
        pages[i] = map(2 * PAGE, READ_WRITE);
        *pages[i] = i % 100;
        mprotect(pages[i] + PAGE, PAGE, PROT_NONE);
    }
    for (int i = 0; i < COUNT; i++)
        total += *pages[i] + munmap(pages[i], 2 * PAGE);
    SHOW(total);
}

static void until_failure(void)
{
    int gigabytes = 0, pieces = 0;
    while (map(1 << 30, READ_WRITE) != MAP_FAILED)
        gigabytes++;
    while (map(PAGE, pieces % 2 ? PROT_READ : PROT_NONE) != MAP_FAILED)
        pieces++;
    printf("%d %d %s\n", gigabytes, pieces, strerror(errno));
}

static void libraries(void)
{
    for (int round = 0; round < 2; round++) {
        void *library = dlopen("libm.so.6", RTLD_NOW);
        double (*cube_root)(double) = dlsym(library, "cbrt");
        SHOW(cube_root(27.5) * 1000);
        SHOW(dlclose(library));
    }
}

static int write_and_call(unsigned char *writable, void *executable, int value, int protection)
{
#ifdef __x86_64__
    const unsigned char code[] = {0xb8, value, 0, 0, 0, 0xc3}; /* mov eax, value; ret */
#else
    const uint32_t code[] = {0x52800000 | value << 5, 0xd65f03c0}; /* mov w0, value; ret */
#endif
    if (protection)
        mprotect(writable, PAGE, READ_WRITE);
    memcpy(writable, code, sizeof code);
    if (protection)
        mprotect(writable, PAGE, protection);
    __builtin___clear_cache(executable, (char *)executable + sizeof code);
    return ((int (*)(void))executable)();
}

static void generated_code(void)
{
    void *page = map(PAGE, READ_WRITE | PROT_EXEC), *guarded = map(PAGE, PROT_NONE);
    int file = memfd_create("code", 0);
    SHOW(ftruncate(file, PAGE));
    void *writable = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, file, 0);
    void *executable = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
    for (int value = 1; value <= 3; value++) {
        SHOW(write_and_call(page, page, value, 0));
        SHOW(write_and_call(guarded, guarded, value, PROT_READ | PROT_EXEC));
        SHOW(write_and_call(writable, executable, value, 0));
    }
    write_and_call(writable, executable, 9, 0);
    SHOW(pread(file, page, 8, 0));
    __builtin___clear_cache(page, (char *)page + 8);
    SHOW(((int (*)(void))page)());
}

static void larger_stack(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = 64 << 20;
    SHOW(setrlimit(RLIMIT_STACK, &limit));
    volatile char *far_down = alloca(32 << 20);
    SHOW(*far_down = 1);
}

static int file_with(const char *name, const char *text)
{
    int file = open(name, O_RDWR | O_CREAT | O_TRUNC, 0600);
    return write(file, text, strlen(text)) < 0 ? -1 : file;
}

static void names_that_move(void)
{
    char bytes[2][4] = {""};
    int old = file_with("log", "old");
    char *shared = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, old, 0),
         *private = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, old, 0);
    SHOW(rename("log", "log.1") + close(old));
    int new = file_with("log", "new");
    for (int other = 0; other < 100; other++) { /* Files that are mapped no more must make room for these. */
        int file = memfd_create("other", 0);
        munmap(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, file, 0), PAGE);
        close(file);
    }
    printf("%.3s %.3s\n", shared, private);
    shared[0] = 'X';
    old = open("log.1", O_RDWR);
    SHOW(pread(old, bytes[0], 3, 0) + pread(new, bytes[1], 3, 0));
    printf("%s %s\n", bytes[0], bytes[1]);

    SHOW(pwrite(old, "far", 3, PAGE) + unlink("log.1") + close(old));
    printf("%.3s\n", (char *)mremap(shared, PAGE, 2 * (size_t)PAGE, MREMAP_MAYMOVE) + PAGE);
}

static void advice(void)
{
    char *shared = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
         *private = map(PAGE, READ_WRITE);
    *shared = *private = 7;
    SHOW(madvise(private, PAGE, MADV_REMOVE));
    SHOW(madvise(shared, PAGE, MADV_REMOVE) + *shared);
    SHOW(madvise(private, PAGE, 6));
    char *moved = mremap(private, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, NULL);
    SHOW(*moved + 10 * *private);

    int file = file_with("large", "");
    SHOW(ftruncate(file, 64 << 20) + setrlimit(RLIMIT_DATA, &(struct rlimit){8 << 20, 8 << 20}));
    SHOW(mmap(NULL, 64 << 20, READ_WRITE, MAP_SHARED, file, 0) == MAP_FAILED);
    SHOW(map(1 << 20, READ_WRITE) == MAP_FAILED);
    SHOW(map(16 << 20, READ_WRITE) == MAP_FAILED);
}

MAIN(CASE(names_that_move), CASE(advice), CASE(anonymous), CASE(files), CASE(reservation), CASE(thousands),
     CASE(until_failure), CASE(libraries), CASE(generated_code), CASE(larger_stack))
