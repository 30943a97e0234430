/* From the fields of an encoding to what they mean. */
#include <string.h>

#include "base/bits.h"
#include "isa/thumb/encodings.h"

/* The bits under each letter of a pattern. */
struct fields {
    struct {
        uint32_t value;
        uint8_t width;
    } of[128];
};

static bool matches(const char *pattern, uint32_t word, unsigned bits)
{
    for (; *pattern; pattern++) {
        bits -= *pattern != ' ';
        if ((*pattern == '0' || *pattern == '1') && (word >> bits & 1) != (*pattern == '1'))
            return false;
    }
    return true;
}

static void read_fields(struct fields *fields, const char *pattern, uint32_t word, unsigned bits)
{
    for (const uint8_t *letter = (const uint8_t *)pattern; *letter; letter++) {
        if (*letter == ' ')
            continue;
        fields->of[*letter].value = fields->of[*letter].value << 1 | (word >> --bits & 1);
        fields->of[*letter].width++;
    }
}

static bool has(const struct fields *fields, uint8_t letter)
{
    return fields->of[letter].width;
}

static uint32_t field_or(const struct fields *fields, uint8_t letter, uint32_t otherwise)
{
    return has(fields, letter) ? fields->of[letter].value : otherwise;
}

static uint8_t read_register(const struct fields *fields, uint8_t letter, uint8_t odd_bit, uint8_t otherwise)
{
    if (!has(fields, letter))
        return otherwise;
    return fields->of[letter].value << fields->of[odd_bit].width | fields->of[odd_bit].value;
}

static void read_registers(struct thumb_instruction *in, const struct fields *fields, unsigned options)
{
    in->d = read_register(fields, 'd', 'e', field_or(fields, 'D', in->d ?: THUMB_SINK));
    in->n = read_register(fields, 'n', 'o', field_or(fields, 'D', in->n ?: THUMB_ZERO));
    in->m = read_register(fields, 'm', 'q', THUMB_ZERO);
    in->a = field_or(fields, 'a', THUMB_ZERO);
    in->d = options & OPTIONAL_D && in->d == THUMB_PC ? THUMB_SINK : in->d;
    in->n = options & OPTIONAL_N && in->n == THUMB_PC ? THUMB_ZERO : in->n;
    in->a = options & OPTIONAL_A && in->a == THUMB_PC ? THUMB_ZERO : in->a;
}

/* In some encodings one bit chooses between lsl and asr. An amount of 0 stands for what cannot be spelled. */
static void read_shift(struct thumb_instruction *in, const struct fields *fields)
{
    in->amount = field_or(fields, 'k', in->amount);
    if (!has(fields, 'y'))
        return;
    in->shift = SHIFT_LSL + (fields->of['y'].value << (2 - fields->of['y'].width));
    if (in->amount || in->operation == T_SHIFT)
        return;
    in->amount = in->shift == SHIFT_LSR || in->shift == SHIFT_ASR ? 32 : 0;
    in->shift = in->shift == SHIFT_LSL ? SHIFT_NONE : in->shift == SHIFT_ROR ? SHIFT_RRX : in->shift;
}

static void expand_modified(struct thumb_instruction *in)
{
    static const uint32_t repeats[] = {0x00000001, 0x00010001, 0x01000100, 0x01010101};
    uint32_t code = in->immediate;
    if (code >> 10) {
        in->immediate = (0x80 | (code & 0x7f)) << (32 - (code >> 7));
        in->shift = SHIFT_IMMEDIATE;
    } else {
        in->immediate = (code & 0xff) * repeats[code >> 8];
    }
}

/* A wide branch has two more bits, J1 and J2, that belong just under the sign. */
static uint32_t read_distance(const struct fields *fields)
{
    uint32_t value = fields->of['i'].value, j = fields->of['v'].value;
    unsigned width = fields->of['i'].width;
    if (!has(fields, 'v'))
        return sign_extended(value, width);
    uint32_t sign = value >> (width - 1);
    j = has(fields, 'c') ? (j >> 1 | j << 1) & 3 : j ^ (sign ? 0 : 3);
    return sign_extended((sign << 2 | j) << (width - 1) | (value & low_bits(width - 1)), width + 2);
}

static void read_immediate(struct thumb_instruction *in, const struct encoding *encoding,
                           const struct fields *fields)
{
    in->immediate = (encoding->options & RELATIVE ? read_distance(fields) : fields->of['i'].value)
                    << encoding->scale;
    if (encoding->options & MODIFIED)
        expand_modified(in);
    if (!field_or(fields, '+', true))
        in->immediate = -in->immediate;
    if (encoding->options & RELATIVE || in->operation == T_CBZ)
        in->immediate += in->address + 4;

    bool adds = in->operation == T_ADD || in->operation == T_SUB || thumb_is_between(in, T_LOAD, T_VSTORE);
    if (adds && in->n == THUMB_PC && has(fields, 'i')) {
        in->immediate = ((in->address + 4) & ~3U) + (in->operation == T_SUB ? -in->immediate : in->immediate);
        in->operation = in->operation == T_SUB ? T_ADD : in->operation;
        in->n = THUMB_ZERO;
    }
}

/* A transfer of several words steps over them, from before or after. */
static void span_words(struct thumb_instruction *in, unsigned words, unsigned options)
{
    in->post_indexes = !(options & DESCENDS);
    in->immediate = options & DESCENDS ? -4 * words : 4 * words;
}

static void read_fixed_point(struct thumb_instruction *in, const struct fields *fields)
{
    unsigned whole_bits = in->amount << 1 | fields->of['q'].value;
    in->is_fixed_point = true;
    in->size *= 2;
    in->m = in->d;
    in->amount = 8 * in->size - whole_bits;
    in->operation = whole_bits > 8 * in->size ? T_UNKNOWN : in->operation;
}

static void finish(struct thumb_instruction *in, const struct fields *fields, unsigned options)
{
    switch (in->operation) {
    case T_ORR:
    case T_MOVT:
        in->immediate |= in->variant << 12;
        break;
    case T_EXTEND:
    case T_EXTEND16:
        in->amount *= 8;
        break;
    case T_BFI:
    case T_BFX:
        if (in->operation == T_BFI ? in->variant < in->amount : in->variant + in->amount > 31)
            in->operation = T_UNKNOWN;
        break;
    case T_LOAD_MULTIPLE:
    case T_STORE_MULTIPLE:
        span_words(in, __builtin_popcount(in->list), options);
        in->writes_back &= in->operation == T_STORE_MULTIPLE || !(in->list >> in->n & 1);
        in->operation = in->list ? in->operation : T_UNKNOWN;
        break;
    case T_VLOAD:
    case T_VSTORE:
        if (has(fields, 'v'))
            span_words(in, in->variant, options);
        if (!in->variant || in->d + in->variant > THUMB_FLOAT_REGISTERS)
            in->operation = T_UNKNOWN;
        break;
    case T_VMOV_TO_CORE:
    case T_VMOV_FROM_CORE:
        in->operation = in->m + in->variant > THUMB_FLOAT_REGISTERS ? T_UNKNOWN : in->operation;
        break;
    case T_VMOV_IMMEDIATE:
        in->immediate = (in->immediate & 0x80) << 24 | (in->immediate & 0x40 ? 0x3e000000 : 0x40000000) |
                        (in->immediate & 0x3f) << 19;
        break;
    case T_VTO_FLOAT:
    case T_VTO_FIXED:
        if (has(fields, 'k'))
            read_fixed_point(in, fields);
        break;
    case T_IT:
        in->next_it = in->immediate;
        break;
    case T_BKPT:
        in->condition = THUMB_ALWAYS;
        break;
    default:
        break;
    }
}

static thumb_registers floats(unsigned first, unsigned count)
{
    return low_bits(count) << first << THUMB_FIRST_FLOAT_BIT;
}

static void list_float_registers(struct thumb_instruction *in)
{
    thumb_registers cores = THUMB_BIT(in->d) | THUMB_BIT(in->a), d = floats(in->d, 1), m = floats(in->m, 1);
    switch (in->operation) {
    case T_VMOV_TO_CORE:
    case T_VMRS:
        in->reads = floats(in->m, in->variant);
        in->writes = cores;
        break;
    case T_VMOV_FROM_CORE:
    case T_VMSR:
        in->reads = cores;
        in->writes = floats(in->m, in->variant);
        break;
    case T_VCMP:
        in->reads = d | (in->variant & 1 ? 0 : m);
        break;
    default:
        in->reads = (in->operation == T_VMOV_IMMEDIATE ? 0 : m) |
                    (thumb_is_between(in, T_VADD, T_VFMA) ? floats(in->n, 1) : 0) |
                    (thumb_is_between(in, T_VMLA, T_VFMA) ? d : 0);
        in->writes = d;
    }
}

static void list_registers(struct thumb_instruction *in)
{
    thumb_registers d = THUMB_BIT(in->d), a = THUMB_BIT(in->a), n_and_m = THUMB_BIT(in->n) | THUMB_BIT(in->m);
    if (thumb_is_between(in, T_VMOV_TO_CORE, T_VHALF)) {
        list_float_registers(in);
    } else if (thumb_accesses_memory(in)) {
        thumb_registers data =
            thumb_is_between(in, T_VLOAD, T_VSTORE) ? floats(in->d, in->variant) : d | a | in->list;
        in->addressing = n_and_m & low_bits(THUMB_PC);
        in->reads = n_and_m | (thumb_stores(in) ? data : 0);
        in->writes = (thumb_stores(in) ? 0 : data) | (in->writes_back ? THUMB_BIT(in->n) : 0) |
                     (in->operation == T_STORE_EXCLUSIVE ? a : 0);
    } else if (in->operation == T_MULL || thumb_is_between(in, T_SMLALXY, T_UMAAL)) {
        in->reads = n_and_m | (in->operation == T_MULL && !in->variant ? 0 : d | a);
        in->writes = d | a;
    } else {
        in->reads = n_and_m | a | (thumb_is_between(in, T_MOVT, T_BFI) ? d : 0);
        in->writes = d;
    }
    in->reads &= ~(THUMB_BIT(THUMB_ZERO) | THUMB_BIT(THUMB_SINK));
    in->writes &= ~(THUMB_BIT(THUMB_ZERO) | THUMB_BIT(THUMB_SINK));
}

static enum flow flow_of(const struct thumb_instruction *in)
{
    switch (in->operation) {
    case T_B:
        return in->condition == THUMB_ALWAYS ? FLOW_JUMP : FLOW_BRANCH;
    case T_CBZ:
        return FLOW_BRANCH;
    case T_BL:
        return FLOW_CALL;
    case T_BLX:
        return FLOW_INDIRECT_CALL;
    case T_BX:
    case T_JUMP:
        return in->m == THUMB_LR && in->n == THUMB_ZERO ? FLOW_RETURN : FLOW_INDIRECT_JUMP;
    case T_TABLE_BRANCH:
        return FLOW_INDIRECT_JUMP;
    case T_LOAD:
    case T_LOAD_MULTIPLE:
        return !(in->writes & THUMB_BIT(THUMB_PC))    ? FLOW_NEXT
               : in->n == THUMB_SP && in->writes_back ? FLOW_RETURN
                                                      : FLOW_INDIRECT_JUMP;
    default:
        return FLOW_NEXT;
    }
}

struct thumb_instruction thumb_decode(const uint8_t *code, uint32_t address, uint8_t it)
{
    uint32_t word = code[1] << 8 | code[0];
    unsigned length = thumb_length(word);
    const struct encoding *encoding = length == 2 ? thumb_narrow_encodings : thumb_wide_encodings;
    if (length == 4)
        word = word << 16 | code[3] << 8 | code[2];
    while (!matches(encoding->pattern, word, 8 * length))
        encoding++;
    struct fields fields = {0};
    read_fields(&fields, encoding->pattern, word, 8 * length);

    struct thumb_instruction in = encoding->fixed;
    in.address = address;
    in.length = length;
    in.it = it;
    in.next_it = it & 7 ? (it & 0xe0) | (it << 1 & 0x1f) : 0;
    in.condition = MIN(field_or(&fields, 'c', it ? it >> 4 : THUMB_ALWAYS), (uint32_t)THUMB_ALWAYS);
    in.sets_flags = field_or(&fields, 's', in.sets_flags || (encoding->options & FLAGS_OUTSIDE_IT && !it));
    in.is_signed = field_or(&fields, 'g', !field_or(&fields, 'u', !in.is_signed));
    in.size = has(&fields, 'z') ? 1 << fields.of['z'].value : in.size;
    in.post_indexes = !field_or(&fields, 'p', !in.post_indexes);
    in.writes_back = field_or(&fields, 'w', in.writes_back);
    in.list |= fields.of['l'].value;
    in.variant |= fields.of['v'].value;
    if (has(&fields, 'l') && length == 4)
        in.list = word;
    read_registers(&in, &fields, encoding->options);
    read_shift(&in, &fields);
    read_immediate(&in, encoding, &fields);
    finish(&in, &fields, encoding->options);
    if (in.operation != T_UNKNOWN)
        list_registers(&in);
    in.flow = flow_of(&in);
    return in;
}

struct instruction thumb_summarise(const struct thumb_instruction *instruction, const uint8_t *code)
{
    struct instruction summary = {.address = instruction->address,
                                  .target =
                                      thumb_is_between(instruction, T_B, T_CBZ) ? instruction->immediate : 0,
                                  .length = instruction->length,
                                  .mode = instruction->it,
                                  .flow = instruction->flow};
    memcpy(summary.bytes, code, instruction->length);
    return summary;
}
