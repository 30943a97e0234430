#include "decoding.h"

#include "base/hash.h"
#include "base/text.h"
#include "isa/samples.h"
#include "test.h"

static struct sample from_hex(const char *hex)
{
    struct sample sample = {0};
    for (; *hex; hex += 2)
        sample.bytes[sample.length++] = strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16);
    return sample;
}

struct instruction decode_hex(struct decoder *decoder, const char *hex)
{
    struct sample sample = from_hex(hex);
    struct instruction instruction;
    if (!decoder_decode(decoder, sample.bytes, sample.length, DECODING_ADDRESS, &instruction))
        fail_msg("%s does not decode", hex);
    assert_int_equal(instruction.length, sample.length);
    return instruction;
}

struct instruction_text text_of_hex(struct decoder *decoder, const char *hex)
{
    struct sample sample = from_hex(hex);
    return decoder_text(decoder, sample.bytes, sample.length, DECODING_ADDRESS);
}

static void print_access(FILE *out, enum isa isa, const struct access *access)
{
    static const char *const kinds[] = {"read", "write", "stream", "prefetch", "prefetch far", "flush"};
    fprintf(out, "; %s %s%u", kinds[access->kind], access->spans ? "spans of " : "", access->size);
    if (access->base)
        fprintf(out, " %s", isa_describe(isa)->register_name(access->base));
    if (access->index)
        fprintf(out, "+%s*%u", isa_describe(isa)->register_name(access->index), access->scale);
    if (access->displacement)
        fprintf(out, "%+d", access->displacement);
}

void check_decodings(struct decoder *decoder, enum isa isa, const struct decoding_case *cases, size_t count)
{
    for (const struct decoding_case *expected = cases; expected < cases + count; expected++) {
        struct instruction instruction = decode_hex(decoder, expected->hex);
        char facts[256];
        FILE *out = fmemopen(facts, sizeof facts, "w");
        for (unsigned i = 0; i < instruction.source_count; i++)
            fprintf(out, "%s ", isa_describe(isa)->register_name(instruction.sources[i]));
        fputc('>', out);
        for (unsigned i = 0; i < instruction.destination_count; i++)
            fprintf(out, " %s", isa_describe(isa)->register_name(instruction.destinations[i]));
        for (unsigned i = 0; i < instruction.access_count; i++)
            print_access(out, isa, &instruction.accesses[i]);
        fclose(out);
        assert_string_equal(instruction.form->text, expected->form);
        assert_string_equal(facts, expected->facts);
    }
}

static void check_bounds(const struct instruction *instruction, size_t size)
{
    assert_in_range(instruction->length, instruction->opcode_offset + 1, size);
    assert_true(instruction->operation < OP_COUNT);
    for (unsigned i = 0; i < instruction->source_count; i++)
        assert_in_range(instruction->sources[i], 1, REGISTER_COUNT - 1);
    for (unsigned i = 0; i < instruction->destination_count; i++)
        assert_in_range(instruction->destinations[i], 1, REGISTER_COUNT - 1);
    for (unsigned i = 0; i < instruction->access_count; i++)
        assert_true(instruction->accesses[i].size > 0);
}

void check_random_decodings(struct decoder *decoder, unsigned count)
{
    uint64_t seed = 1;
    unsigned decoded = 0;
    for (unsigned i = 0; i < count; i++) {
        uint64_t words[] = {random_next(&seed), random_next(&seed)};
        const uint8_t *code = (const uint8_t *)words;
        size_t size = random_next(&seed) % (sizeof words + 1);
        struct instruction instruction;
        if (!decoder_decode(decoder, code, size, DECODING_ADDRESS, &instruction))
            continue;
        check_bounds(&instruction, size);
        assert_string_not_equal(decoder_text(decoder, code, size, DECODING_ADDRESS).text, "(bad)");
        decoded++;
    }
    assert_true(decoded > count / 10);
}
