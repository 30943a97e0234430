/* Model files. One that is accepted must also survive being stored, and time some code. */
#include "fuzz.h"

#include "base/text.h"
#include "timing/loop/loop.h"

static void time_a_loop(const struct model *model)
{
    /* add [rsi], rax; imul rax, rcx; push rax; pop rcx; divsd xmm0, [rdi] */
    static const uint8_t x86[] = {0x48, 0x01, 0x06, 0x48, 0x0f, 0xaf, 0xc1,
                                  0x50, 0x59, 0xf2, 0x0f, 0x5e, 0x07};
    /* ldr x0, [x1], #8; str x0, [x2] */
    static const uint8_t aarch64[] = {0x20, 0x84, 0x40, 0xf8, 0x40, 0x00, 0x00, 0xf9};
    bool is_x86 = model_isa(model) == ISA_X86_64;

    struct error error;
    struct decoder *decoder = decoder_open(model_isa(model));
    struct loop loop = {.shape = LOOP_CLOSED};
    if (loop_append(&loop, decoder, is_x86 ? x86 : aarch64, is_x86 ? sizeof x86 : sizeof aarch64, 0x1000,
                    &error))
        loop_time(model, &loop, &(uint64_t){0}, &error);
    loop_release(&loop);
    decoder_close(decoder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = text_format("./%s", fuzz_file(data, size));
    struct error error;
    struct model *model = model_open(&(struct model_request){.cpu = path, .isa = ISA_COUNT}, &error);
    free(path);
    if (!model)
        return 0;

    struct model *stored = model_from_text(model_text(model), &error);
    assert(stored && text_equal(model_digest(stored), model_digest(model)));
    if (loop_can_analyse(stored))
        time_a_loop(stored);
    model_close(stored);
    model_close(model);
    return 0;
}
