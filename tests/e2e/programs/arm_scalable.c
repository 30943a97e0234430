/* arm_scalable USE: SVE and tagged pointers where they meet the kernel, memory and the model. */
#include <arm_sve.h>
#include <cyclometer.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PAGE = 4096, LINE = 64, LINES = 256 };

static uint8_t *page_before_a_hole(void)
{
    uint8_t *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + PAGE, PAGE, PROT_NONE);
    return pages;
}

static void identity(void)
{
    uint64_t features, scalable_features;
    __asm__("mrs %0, id_aa64pfr0_el1; mrs %1, id_aa64zfr0_el1" : "=r"(features), "=r"(scalable_features));
    printf("bytes %d %d sve %d %d sve2 %d %d sha3 %d bf16 %d\n", (int)svcntb(), prctl(PR_SVE_GET_VL),
           !!(getauxval(AT_HWCAP) & HWCAP_SVE), (int)(features >> 32 & 15),
           !!(getauxval(AT_HWCAP2) & HWCAP2_SVE2), (int)(scalable_features & 15),
           !!(getauxval(AT_HWCAP) & HWCAP_SHA3), !!(getauxval(AT_HWCAP2) & HWCAP2_BF16));
}

/* Strings that end at a hole, measured by first-fault loads. */
static void strings(void)
{
    uint8_t *end = page_before_a_hole() + PAGE - 1;
    for (int length = 0; length < 100; length += 7) {
        const uint8_t *text = memset(end - length, 'a', length), *at = text;
        for (svbool_t zeros = svpfalse(), loaded; !svptest_any(svptrue_b8(), zeros);) {
            svsetffr();
            svuint8_t bytes = svldff1(svptrue_b8(), at);
            loaded = svrdffr();
            zeros = svcmpeq(loaded, bytes, 0);
            at += svcntp_b8(loaded, svbrkb_z(loaded, zeros));
        }
        printf("%d ", (int)(at - text));
    }
}

static void *hole;

/* Adds to the last byte of z1 in the frame, and spoils the live registers. */
static void mend(int number, siginfo_t *info, void *context)
{
    uint8_t *record = ((ucontext_t *)context)->uc_mcontext.__reserved;
    while (*(uint32_t *)record && *(uint32_t *)record != SVE_MAGIC)
        record += ((uint32_t *)record)[1];
    const struct sve_context *sve = (struct sve_context *)record;
    printf("signal %d at the hole %d length %d\n", number, info->si_addr == hole, sve->vl);
    record[SVE_SIG_ZREG_OFFSET(sve->vl / 16, 2) - 1] += 100;
    if (sve->vl == 16) /* Linux takes the first 16 bytes from NEON's record, and QEMU from this one. */
        ((uint8_t *)&((struct fpsimd_context *)((ucontext_t *)context)->uc_mcontext.__reserved)
             ->vregs[1])[15] += 100;
    __asm__ volatile("mov z1.b, #-1; pfalse p1.b" : : : "z1", "p1");
    mprotect(hole, PAGE, PROT_READ | PROT_WRITE);
}

/* The store faults among neighbours that have run, and must then run again. The NEON add clears the top of
 * z2. */
static void signals(void)
{
    uint8_t *start = page_before_a_hole() + PAGE - 8;
    hole = start + 8;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = mend, .sa_flags = SA_SIGINFO}, NULL);
    __asm__ volatile("index z2.b, #1, #1; add v2.16b, v2.16b, v2.16b; index z1.b, #0, #1; ptrue p1.b\n"
                     "st1b z1.b, p1, [%0]; st1b z2.b, p1, [%0, #1, mul vl]"
                     :
                     : "r"(start)
                     : "z1", "z2", "p1", "memory");
    for (size_t i = 0; i < 2 * svcntb(); i++)
        printf("%d ", start[i]);
}

/* Long enough that threads take turns while their totals are in registers. */
static void *add_up(void *step)
{
    svuint64_t totals = svindex_u64(0, 1);
    svbool_t some = svwhilelt_b64(0UL, (uint64_t)step + 1);
    for (int i = 0; i < 100000; i++) {
        totals = svadd_m(some, totals, (uint64_t)step);
        __asm__("" : "+w"(totals));
    }
    return (void *)svaddv(svptrue_b64(), totals);
}

static void threads(void)
{
    pthread_t started[3];
    for (size_t i = 0; i < 3; i++)
        pthread_create(&started[i], NULL, add_up, (void *)(i + 1));
    for (size_t i = 0; i < 3; i++) {
        void *total;
        pthread_join(started[i], &total);
        printf("%lu ", (unsigned long)total);
    }
}

static void *tagged(void *pointer, uint64_t tag)
{
    return (void *)((uint64_t)pointer | tag << 56);
}

static void report_fault(int number, siginfo_t *info, void *context)
{
    printf("signal %d at the hole %d\n", number,
           context && (uint64_t)info->si_addr << 8 == (uint64_t)hole << 8);
    exit(0);
}

static void tags(void)
{
    char *page = (char *)page_before_a_hole();
    for (uint64_t tag = 0; tag < 256; tag++)
        __atomic_fetch_add((uint64_t *)tagged(page + 2048, tag), tag, __ATOMIC_SEQ_CST);
    memset(tagged(page, 0x80), 0, 1024);
    strcpy(tagged(page + 3, 0xff), "through a tagged pointer\n");
    svst1(svwhilelt_b8(0, 3), (uint8_t *)tagged(page, 1), svdup_u8('>'));
    printf("%lu %d\n", *(uint64_t *)tagged(page + 2048, 7), prctl(PR_GET_TAGGED_ADDR_CTRL, 0, 0, 0, 0));
    fflush(stdout);

    prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE, 0, 0, 0);
    if (write(1, tagged(page, 9), strlen(page)) < 0 || writev(1, &(struct iovec){tagged(page, 3), 3}, 1) < 0)
        perror("write");
    printf("%d\n", mprotect(tagged(page, 5), PAGE, PROT_READ));
    hole = page + PAGE;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = report_fault, .sa_flags = SA_SIGINFO}, NULL);
    printf("%d\n", *(volatile char *)tagged(hole, 0x42));
}

/* Each of these reaches LINES lines of its own that are in no cache, or none. */
static uint32_t untouched[4][LINES * LINE / 4] __attribute__((aligned(PAGE)));

__attribute__((noinline)) static uint64_t load_lines(svbool_t lanes, const uint32_t *words)
{
    svuint32_t totals = svdup_u32(0);
    for (size_t i = 0; i < LINES * LINE / 4; i += svcntw())
        totals = svadd_x(svptrue_b32(), totals, svld1(lanes, words + i));
    return svaddv(svptrue_b32(), totals);
}

__attribute__((noinline)) static uint64_t gather_lines(const uint32_t *words)
{
    svuint32_t totals = svdup_u32(0);
    for (uint32_t i = 0; i < LINES; i += svcntw())
        totals = svadd_x(svptrue_b32(), totals,
                         svld1_gather_offset(svptrue_b32(), words, svindex_u32(i * LINE, LINE)));
    return svaddv(svptrue_b32(), totals);
}

static void lines(void)
{
    uint32_t *volatile words = tagged(untouched, 0x11);
    CYCLOMETER_BEGIN("whole");
    uint64_t total = load_lines(svptrue_b32(), words);
    CYCLOMETER_END("whole");
    CYCLOMETER_BEGIN("off");
    total += load_lines(svpfalse(), words + LINES * LINE / 4);
    CYCLOMETER_END("off");
    CYCLOMETER_BEGIN("gathered");
    total += gather_lines(words + 2 * LINES * LINE / 4);
    CYCLOMETER_END("gathered");
    printf("%lu\n", total);
}

static void streaming(void)
{
    __asm__ volatile(".inst 0xd503477f"); /* smstart */
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } uses[] = {{"identity", identity}, {"strings", strings}, {"signals", signals},    {"threads", threads},
                {"tags", tags},         {"lines", lines},     {"streaming", streaming}};
    for (size_t i = 0; argc == 2 && i < sizeof uses / sizeof *uses; i++) {
        if (strcmp(argv[1], uses[i].name) == 0) {
            uses[i].run();
            return 0;
        }
    }
    return 2;
}
