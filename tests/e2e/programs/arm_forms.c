/* arm_forms TRIALS [show]: runs each instruction that arm_words lists on its input, on random and edge
 * values, and prints a digest of all the registers and the memory afterwards. With `show`, it prints them
 * whole. */
#include <arm_sve.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, POOL = 1 << 14, WINDOW = 768, MAX_WORDS = 1 << 16, FIRST_VECTOR = 32 };
#define DATA ((uint8_t *)0x10000000) /* low, so that a lane of 32 bits can point at it */

/* The assembly below knows this layout. */
struct state {
    uint64_t general[31], nzcv, fpcr, fpsr;
    uint8_t scalable[32 * 64 + 17 * 8] __attribute__((aligned(16))); /* vectors, predicates and FFR, packed */
};

/* Loads the state, goes to the slot, and saves the state there again. A slot loads x30, runs its instruction
 * and goes to `back`. No register is kept, so that ends in `escape_with(-1)`. */
void run(struct state *state, const uint32_t *slot);
extern const uint32_t back[];
__asm__(".macro each_vector op\n"
        " .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
        "  \\op z\\n, [x2, #\\n, mul vl]\n"
        " .endr\n"
        ".endm\n"
        ".macro each_predicate op\n"
        " .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
        "  \\op p\\n, [x3, #\\n, mul vl]\n"
        " .endr\n"
        ".endm\n"
        ".macro each_general op\n"
        " .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29\n"
        "  \\op x\\n, [sp, #8 * \\n]\n"
        " .endr\n"
        ".endm\n"
        ".macro find_parts\n"
        " add x2, sp, #272\n addvl x3, x2, #16\n addvl x3, x3, #16\n"
        ".endm\n"
        "run: mov x2, sp\n adrp x3, saved\n str x2, [x3]\n mov sp, x0\n mov x30, x1\n"
        " find_parts\n ldr p0, [x3, #16, mul vl]\n wrffr p0.b\n each_vector ldr\n each_predicate ldr\n"
        " ldp x0, x1, [sp, #248]\n msr nzcv, x0\n msr fpcr, x1\n msr fpsr, xzr\n each_general ldr\n br x30\n"
        ".global back\n back: each_general str\n str x30, [sp, #240]\n"
        " find_parts\n each_vector str\n each_predicate str\n rdffr p0.b\n str p0, [x3, #16, mul vl]\n"
        " mrs x0, nzcv\n str x0, [sp, #248]\n mrs x0, fpsr\n str x0, [sp, #264]\n msr fpcr, xzr\n"
        " adrp x3, saved\n ldr x2, [x3]\n mov sp, x2\n mov w0, #-1\n b escape_with\n"
        ".bss\n .balign 4096\n saved: .zero 16\n .text\n");

struct form {
    uint32_t word;
    int size, source_size, base, index, displacement,
        is_scalable; /* Registers count on from x0 to z0 and up. */
    char text[96];
};

static uint64_t seed = 1;
static uint8_t pools[4][POOL];
static struct state state;
static sigjmp_buf escape;

static uint64_t next(void)
{
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return seed ^ seed >> 29;
}

/* An edge of the integers or of the floats, a small number, or any. */
static uint64_t interesting(int size)
{
    int bits = 8 << size, places = (int[]){3, 10, 23, 52}[size];
    uint64_t sign = 1UL << (bits - 1), unit = 1UL << places, infinity = sign - unit,
             one = infinity & infinity >> 1;
    uint64_t choice = next() >> 8, fraction = next() % unit, negative = next() & sign, near = next() >> 62;
    const uint64_t values[] = {0,
                               negative,
                               near - 2,
                               sign + near - 2,
                               (next() >> 40) % (4 * bits) - 2 * bits,
                               negative | infinity,
                               negative | infinity | fraction,
                               negative | fraction >> near * 3,
                               negative | (infinity - near * unit - 1),
                               negative | (unit + near - 2),
                               negative | (one + near * unit + fraction),
                               negative | (one + near * unit / 2),
                               negative |
                                   (one + (next() >> 40) % (bits + 2) % (one / unit) * unit + fraction),
                               negative | (one / 2 + fraction),
                               1UL << (next() >> 58),
                               next()};
    return values[choice % (sizeof values / sizeof *values)];
}

static void set_lanes(int vector, int size, uint64_t middle, int spread)
{
    for (size_t offset = 0; offset < svcntb(); offset += 1 << size) {
        uint64_t value = middle + (next() >> 40) % (2 * spread) - spread;
        memcpy(state.scalable + vector * svcntb() + offset, &value, 1 << size);
    }
}

/* Some loads run off the end of the page, but between lanes: QEMU aborts if one lies across it. */
static void aim(const struct form *form, int trial)
{
    int runs_off = form->text[0] == 'l' && !strchr("234", form->text[2]) && trial % 4 == 3;
    uint64_t target = (uint64_t)DATA + (runs_off ? PAGE - 8 * (next() >> 61) : PAGE / 2 + (next() >> 60));
    target -= (int64_t)form->displacement * (form->is_scalable ? (int64_t)svcntb() / 16 : 1);
    if (strstr(form->text, "ur")) /* Ordered accesses must be aligned. */
        target -= (target + form->displacement) % 8;
    if (form->base >= FIRST_VECTOR)
        set_lanes(form->base - FIRST_VECTOR, form->size, target, 64);
    else
        state.general[form->base] = target | (trial % 2 ? next() << 56 : 0);
    if (form->index >= FIRST_VECTOR)
        set_lanes(form->index - FIRST_VECTOR, form->size, strstr(form->text, "uxtw") ? 8 : 0, 8);
    else if (form->index >= 0)
        state.general[form->index] = (next() >> 60) - 8;
}

/* Keeps clear of three faults of QEMU 7.2's. It leaves the upper bits of a register after NEON's instructions
 * of four vectors, misreads the predicate of a speculative load whose first lanes are off, and finds a
 * conflict between pointers that are less than a lane apart. aarch64_execution_test.c has the last two cases.
 */
static void avoid_faults_of_qemu(const struct form *form)
{
    size_t length = svcntb();
    if (form->word >> 24 == 0xce)
        memset(state.scalable + form->word % 32 * length + 16, 0, length - 16);
    if ((!strncmp(form->text, "ldff", 4) || !strncmp(form->text, "ldnf", 4)) && form->word >> 29 == 5)
        state.scalable[32 * length + (form->word >> 10) % 8 * length / 8] |= 1;
    for (int i = 0; i < 31 && (!strncmp(form->text, "whilerw", 7) || !strncmp(form->text, "whilewr", 7)); i++)
        state.general[i] &= -8;
}

static void set_up(const struct form *form, int trial)
{
    const uint8_t *pool = pools[(trial % 4 == 1 ? form->size : form->source_size) % 4];
    size_t length = svcntb();
    uint8_t *predicates = state.scalable + 32 * length;
    memcpy(state.scalable, pool + (next() >> 40) % (POOL / 16) * 8, 32 * length);
    memcpy(state.general, pools[trial % 3 ? 3 : 2] + (next() >> 40) % (POOL / 16) * 8, sizeof state.general);
    for (size_t i = 0; i < 16 * length / 8; i += 8) {
        uint64_t some = next(),
                 bits = (uint64_t[]){~0UL, some, some | next(), some & next() & next()}[next() >> 62];
        memcpy(predicates + i, &bits, 8);
    }
    if (trial % 8 == 7)
        memset(predicates, 0, 8 * length / 8);
    uint64_t ffr = trial % 8 == 5 ? (1UL << (next() >> 60)) - 1 : ~0UL;
    memcpy(predicates + 16 * length / 8, &ffr, length / 8);
    for (int i = 1; i < 31 && trial % 4 == 2; i++) /* close together, for the loop counters */
        state.general[i] = state.general[0] + (next() >> 59) - 16;
    state.nzcv = next() & 0xf0000000;
    state.fpcr = trial % 2 ? next() & 0x3c80000 : 0; /* rounding, flushing and the default NaN */
    if (form->base >= 0)
        aim(form, trial);
    avoid_faults_of_qemu(form);
}

static uint64_t digest(uint64_t hash, const void *bytes, size_t size)
{
    for (const uint64_t *word = bytes; size >= 8; size -= 8)
        hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 + *word++;
    return hash;
}

static void show(const char *when, const struct form *form)
{
    printf("%s %s: nzcv %lx fpcr %lx fpsr %lx\n", when, form->text, state.nzcv, state.fpcr, state.fpsr);
    for (int i = 0; i < 31; i++)
        printf("x%d %016lx\n", i, state.general[i]);
    for (size_t i = 0, offset = 0, length; i < 32 + 17; i++, offset += length) {
        printf(i < 32 ? "z%zu" : "p%zu", i % 32);
        length = i < 32 ? svcntb() : svcntb() / 8;
        for (size_t j = length; j-- > 0;)
            printf(j % 4 == 3 ? " %02x" : "%02x", state.scalable[offset + j]);
        putchar('\n');
    }
}

__attribute__((used)) static void escape_with(int outcome)
{
    siglongjmp(escape, outcome);
}

/* Returns the signal, if any. */
static int faults(const uint32_t *slot)
{
    int outcome = sigsetjmp(escape, 0);
    if (!outcome)
        run(&state, slot);
    return outcome > 0 ? outcome : 0;
}

static uint64_t try(const struct form *form, const uint32_t *slot, int trial, int shows)
{
    uint8_t *window = DATA + PAGE / 2 - WINDOW / 3;
    set_up(form, trial);
    if (shows)
        show("before", form);
    int fault = faults(slot);
    if (fault)
        return fault;
    if (shows)
        show("after", form);
    uint64_t hash = digest(0, &state, offsetof(struct state, scalable) + (32 * 8 + 17) * svcntb() / 8 + 7);
    if (form->base >= 0 && form->text[0] == 's') {
        hash = digest(hash, window, WINDOW);
        memcpy(window, pools[0], WINDOW);
    }
    return hash;
}

int main(int argc, char **argv)
{
    static struct form forms[MAX_WORDS];
    static uint32_t slots[MAX_WORDS][4] __attribute__((aligned(PAGE)));
    static char signal_stack[1 << 16];
    size_t count = 0;
    for (struct form *form = forms;
         count < MAX_WORDS &&
         scanf("%x %d %d %d %d %d %d %95[^\n]", &form->word, &form->size, &form->source_size, &form->base,
               &form->index, &form->displacement, &form->is_scalable, form->text) == 8;
         form++, count++) {
        slots[count][0] = 0xf9407bfe; /* ldr x30, [sp, #240] */
        slots[count][1] = form->word;
        slots[count][2] = 0x14000000 | ((back - &slots[count][2]) & 0x3ffffff);
    }
    mprotect(slots, sizeof slots, PROT_READ | PROT_EXEC);
    __builtin___clear_cache((char *)slots, (char *)slots[count]);

    for (int size = 0; size < 4; size++)
        for (size_t offset = 0; offset < POOL; offset += 1 << size)
            memcpy(&pools[size][offset], &(uint64_t){interesting(size)}, 1 << size);
    mprotect(mmap(DATA, 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0), PAGE,
             PROT_READ | PROT_WRITE);
    memcpy(DATA, pools[0], PAGE);
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    struct sigaction action = {.sa_handler = escape_with, .sa_flags = SA_ONSTACK | SA_NODEFER};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGILL, &action, NULL);

    for (size_t i = 0; i < count; i++) {
        uint64_t hash = 0;
        seed = forms[i].word;
        for (long trial = 0, trials = strtol(argv[1], NULL, 10); trial < trials; trial++)
            hash = digest(hash, &(uint64_t){try(&forms[i], slots[i], (int)trial, argc > 2)}, 8);
        printf("%08x %016lx %s\n", forms[i].word, hash, forms[i].text);
    }
    return 0;
}
