/* Each of these hangs mostly on one value of a model, which `cyclometer calibrate` then fits to it. */
#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "workload.h"

enum { PAGE = 4 * KIB, PAGES = 2048, FILE_BYTES = 8 * MIB };

#define LOOP(name, setup, copies, body)                                                               \
    static uint64_t name(size_t rounds)                                                               \
    {                                                                                                 \
        __asm__ volatile(".intel_syntax noprefix; " setup "; .p2align 6; 1: .rept " #copies "; " body \
                         "; .endr; dec rbx; jnz 1b; vzeroupper; .att_syntax"                          \
                         : "+b"(rounds)                                                               \
                         : "S"(buffer)                                                                \
                         : "rax", "rcx", "rdx", "rdi", "xmm0", "xmm1", "cc", "memory");               \
        return 0;                                                                                     \
    }

static char *buffer;
static int file;

static void prepare_buffer(size_t unused)
{
    (void)unused;
    buffer = reserve(FILE_BYTES);
}

/* The core */

LOOP(nops, "", 96, "nop dword ptr [rax]")
LOOP(jumps, "", 64, "cmp eax, eax; je 2f; .skip 23, 0xcc; 2:")
LOOP(far_jumps, "", 3000, "jmp 2f; .p2align 3; 2:")
LOOP(calls, "jmp 1f; 2: ret", 16, "call 2b; nop dword ptr [rax]")
LOOP(atomics, "", 8, "lock add [rsi], eax")
LOOP(pauses, "", 4, "pause")
LOOP(indexed_loads, "xor eax, eax", 8, "mov rax, [rsi + rax * 8]")
LOOP(vector_reloads, "", 8, "vmovups [rsi], xmm0; vmovups xmm0, [rsi]")
LOOP(short_reloads, "", 8, "mov [rsi], al; movzx eax, byte ptr [rsi]")
LOOP(short_strings, "mov rdx, rsi", 2,
     "mov rsi, rdx; lea rdi, [rdx + 2048]; mov ecx, 160; rep movsb; mov rsi, rdx")

/* Memory. One stream cannot use all of its bandwidth. */

enum { STREAMS = 4, STREAM_BYTES = 64 * MIB };

static void prepare_streams(size_t unused)
{
    (void)unused;
    buffer = reserve((size_t)STREAMS * STREAM_BYTES);
}

static uint64_t read_streams(size_t bytes)
{
    static size_t start;
    start = (start + bytes) % (STREAM_BYTES - 2 * bytes);
    uint64_t sum = 0;
    for (size_t at = start; at < start + bytes; at += LINE)
        for (size_t stream = 0; stream < STREAMS; stream++)
            sum += buffer[stream * (STREAM_BYTES + 5 * LINE) + at];
    return sum;
}

/* The kernel */

static void prepare_file(size_t size)
{
    prepare_buffer(size);
    file = fileno(tmpfile());
    if (write(file, buffer, FILE_BYTES) != FILE_BYTES)
        abort();
}

static uint64_t read_clocks(size_t count)
{
    struct timespec time;
    while (count-- > 0)
        clock_gettime(CLOCK_MONOTONIC, &time);
    return 0;
}

static uint64_t plain_calls(size_t count)
{
    while (count-- > 0)
        syscall(SYS_getppid);
    return 0;
}

static uint64_t read_file(size_t bytes)
{
    uint64_t total = 0;
    for (size_t i = 0; i < (bytes > PAGE ? FILE_BYTES / bytes : 300); i++)
        total += pread(file, buffer, bytes, (off_t)(i * bytes));
    return total;
}

static uint64_t look_up_paths(size_t count)
{
    struct stat status;
    while (count-- > 0) {
        close(open("/usr/lib/os-release", O_RDONLY));
        stat("/usr/lib/absent", &status);
    }
    return 0;
}

static char *map_pages(size_t bytes, int descriptor)
{
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | (descriptor < 0 ? MAP_ANONYMOUS : 0),
                descriptor, 0);
}

static uint64_t map_and_unmap(size_t count)
{
    while (count-- > 0)
        munmap(map_pages(MIB, file), MIB);
    return 0;
}

static uint64_t touch_pages(size_t writes)
{
    volatile char *pages = map_pages(PAGES * PAGE, -1);
    for (size_t at = 0; at < PAGES * PAGE; at += PAGE)
        writes ? pages[at] = 1 : pages[at];
    return munmap((char *)pages, PAGES * PAGE);
}

/* A file that has just been written may be cached in larger pieces than programs are. */
static void prepare_library(size_t unused)
{
    (void)unused;
    Dl_info library;
    dladdr(gnu_get_libc_version(), &library);
    file = open(library.dli_fname, O_RDONLY);
}

static uint64_t touch_file(size_t bytes)
{
    volatile char *pages = map_pages(bytes, file);
    for (size_t at = 0; at < bytes; at += 16 * PAGE)
        pages[at];
    return munmap((char *)pages, bytes);
}

const struct workload probes[] = {
    {"nops", TUNING, NULL, nops, 5000, NULL},
    {"jumps", TUNING, NULL, jumps, 1500, NULL},
    {"far_jumps", TUNING, NULL, far_jumps, 20, NULL},
    {"calls", TUNING, NULL, calls, 2000, NULL},
    {"atomics", TUNING, prepare_buffer, atomics, 2000, NULL},
    {"pauses", TUNING, NULL, pauses, 500, NULL},
    {"indexed_loads", TUNING, prepare_buffer, indexed_loads, 4000, NULL},
    {"vector_reloads", TUNING, prepare_buffer, vector_reloads, 2000, NULL},
    {"short_reloads", TUNING, prepare_buffer, short_reloads, 2000, NULL},
    {"short_strings", TUNING, prepare_buffer, short_strings, 2000, NULL},
    {"read_streams", TUNING, prepare_streams, read_streams, MIB, NULL},
    {"read_clocks", TUNING, NULL, read_clocks, 1000, NULL},
    {"plain_calls", TUNING, NULL, plain_calls, 500, NULL},
    {"small_reads", TUNING, prepare_file, read_file, 64, NULL},
    {"large_reads", TUNING, prepare_file, read_file, 64 * KIB, NULL},
    {"look_up_paths", TUNING, NULL, look_up_paths, 100, NULL},
    {"map_and_unmap", TUNING, prepare_file, map_and_unmap, 100, NULL},
    {"read_fresh_pages", TUNING, NULL, touch_pages, false, NULL},
    {"write_fresh_pages", TUNING, NULL, touch_pages, true, NULL},
    {"read_mapped_file", TUNING, prepare_library, touch_file, MIB, NULL},
    {0},
};
