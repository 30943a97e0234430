/* Reads the operands that encodings.h describes, apart from memory. */
#include <ctype.h>
#include <stdarg.h>

#include "base/text.h"
#include "isa/aarch64/reading.h"

enum { MAX_CHEAP_SHIFT = 4 };

static const char *const scalars[] = {"b", "h", "s", "d", "q"};
static const char *const lanes[] = {"lane.b", "lane.h", "lane.s", "lane.d"};
static const char *const vectors[][2] = {
    {"v.8b", "v.16b"}, {"v.4h", "v.8h"}, {"v.2s", "v.4s"}, {"v.1d", "v.2d"}, {"v.1q", "v.1q"}};

void aarch64_show(struct reading *reading, const char *key, const char *format, ...)
{
    form_key_append(reading->key, reading->shown ? "," : " ");
    form_key_append(reading->key, key);
    if (reading->text) {
        char text[48];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        form_key_append(reading->text, reading->shown ? ", " : " ");
        form_key_append(reading->text, text);
    }
    reading->shown++;
}

void aarch64_use(struct reading *reading, char role, uint8_t number)
{
    struct instruction *instruction = reading->instruction;
    if (role == '=' && reading->encoding->role)
        role = reading->encoding->role == '+' ? '*' : '&';

    /* A register that is needed early as well is no accumulator. */
    if (number == instruction->accumulator && role != '=')
        instruction->accumulator = NO_REGISTER;
    else if ((role == '+' || role == '*') && !memchr(instruction->sources, number, instruction->source_count))
        instruction->accumulator = number;
    if (role != '=')
        instruction_add_source(instruction, number);
    if (role && role != '+')
        instruction_add_destination(instruction, number);
}

static bool is_scalar(const struct reading *reading)
{
    return bits_at(reading->word, BIT_SCALAR, 1);
}

/* Whether it is the "2" form of a widening or narrowing instruction, whose narrow side is an upper half. */
static bool uses_upper_half(const struct reading *reading)
{
    return strchr(reading->encoding->group->operands, 'L') && !is_scalar(reading) &&
           bits_at(reading->word, BIT_Q, 1);
}

/* How the key spells a register of this kind. */
static const char *register_shape(const struct reading *reading, char kind)
{
    static const char *const pairs[] = {"", "v.2h", "v.2s", "v.2d"};
    static const char *const float_types[] = {"s", "d", "", "h"};
    unsigned size = reading->size, full = bits_at(reading->word, BIT_Q, 1);
    switch (kind) {
    case 'R':
    case 'S':
        return bits_at(reading->word, BIT_SF, 1) ? "x" : "w";
    case 'W':
        return "w";
    case 'X':
        return "x";
    case 'Z':
        return size == SIZE_DOUBLE ? "x" : "w";
    case 'V':
        return is_scalar(reading) ? scalars[size] : vectors[size][full];
    case 'L':
        return is_scalar(reading) ? scalars[size + 1] : vectors[size + 1][1];
    case 'A':
        return vectors[size][1];
    case 'B':
        return vectors[SIZE_BYTE][full];
    case 'H':
        return pairs[size];
    case 'P':
        return vectors[size + 1][full];
    case 'F':
        return scalars[size];
    case 'G':
        return scalars[size + 1];
    case 'Q':
        return "q";
    case 'C':
        return float_types[bits_at(reading->word, 15, 2)];
    case 'D':
        return "lane.4b";
    default:
        return lanes[size];
    }
}

/* A multiplier's lane is in bits 11, 21 and 20, as far as its size leaves room. */
static unsigned multiplier_lane(const struct reading *reading)
{
    return (bits_at(reading->word, 11, 1) << 2 | bits_at(reading->word, 20, 2)) >>
           (reading->size - SIZE_HALF);
}

static uint8_t show_register(struct reading *reading, char kind, unsigned field)
{
    const char *shape = register_shape(reading, kind);
    if (shape[0] == 'w' || shape[0] == 'x') {
        if (field == ZERO_OR_SP && kind != 'S') {
            aarch64_show(reading, shape, "%szr", shape);
            return NO_REGISTER;
        }
        aarch64_show(reading, shape, "%s%u", shape, field);
        return AARCH64_X0 + field;
    }
    reading->instruction->traits |= TRAIT_VECTOR;
    const char *arrangement = strchr(shape, '.');
    if (kind == 'E' || kind == 'D') {
        field %= reading->size == SIZE_HALF ? 16 : 32;
        aarch64_show(reading, shape, "v%u%s[%u]", field, arrangement, multiplier_lane(reading));
    } else {
        aarch64_show(reading, shape, "%c%u%s", shape[0], field, arrangement ? arrangement : "");
    }
    return AARCH64_V0 + field;
}

static void read_registers(struct reading *reading, char role, const char *name, unsigned count)
{
    static const uint8_t fields[] = {['d'] = FIELD_D, ['n'] = FIELD_N, ['a'] = FIELD_A, ['m'] = FIELD_M};
    unsigned first = register_at(reading->word, fields[(int)name[1]]);
    if (role == '=' && name[0] == 'V' && uses_upper_half(reading))
        role = '&';
    for (unsigned i = 0; i < count; i++)
        aarch64_use(reading, role, show_register(reading, name[0], (first + i) % 32));
}

static void read_flags(struct reading *reading, char role)
{
    aarch64_use(reading, role, AARCH64_FLAGS);
    reading->operands.tests_result = role == '=';
}

static void read_first_fault_register(struct reading *reading, char role)
{
    aarch64_use(reading, role, AARCH64_FFR);
    aarch64_add_operand(reading, role, (struct operand){OPERAND_PREDICATE, .number = AARCH64_FFR});
}

/* Cores shift left by a few places for nothing, and take longer over other shifts. */
static void read_shift(struct reading *reading)
{
    unsigned amount = bits_at(reading->word, 10, 6);
    bool left = bits_at(reading->word, 22, 2) == 0;
    if (amount || !left)
        aarch64_show(reading, left && amount <= MAX_CHEAP_SHIFT ? "lsl" : "shift", "#%u", amount);
}

static void read_target(struct reading *reading, unsigned bits)
{
    enum { LONGEST = 26 };
    int64_t offset = signed_bits_at(reading->word, bits == LONGEST ? 0 : 5, bits);
    reading->instruction->target = reading->instruction->address + offset * AARCH64_LENGTH;
    aarch64_show(reading, "rel", "rel");
}

static bool read_operand(struct reading *reading, char *word)
{
    char *star = strchr(word, '*');
    unsigned count = star ? star[1] - '0' : 1;
    if (star)
        *star = '\0';
    char role = strchr("=&+", *word) ? *word++ : '\0';

    if (word[strspn(word, "<>")] == '[')
        return aarch64_read_address(reading, word);
    if (*word == '#')
        return aarch64_read_constant(reading, word + 1);
    if (aarch64_is_field(word))
        return aarch64_read_field(reading, role, word, count);
    if (*word == '<' || *word == '>')
        return aarch64_read_memory(reading, word, count);
    if (isupper((unsigned char)*word))
        read_registers(reading, role, word, count);
    else if (text_equal(word, "flags"))
        read_flags(reading, role);
    else if (text_equal(word, "ffr"))
        read_first_fault_register(reading, role);
    else if (text_equal(word, "lr"))
        aarch64_use(reading, role, AARCH64_LR);
    else if (text_equal(word, "shift"))
        read_shift(reading);
    else if (text_starts_with(word, "rel"))
        read_target(reading, strtoul(word + strlen("rel"), NULL, 10));
    else
        aarch64_show(reading, word, "#%s", word);
    return true;
}

static void read_mnemonic(struct reading *reading)
{
    static const char *const orders[] = {"", "l", "a", "al"};
    for (const char *letter = reading->encoding->mnemonic; *letter; letter++) {
        if (*letter == '@')
            form_key_append(reading->key, orders[bits_at(reading->word, 22, 2)]);
        else if (*letter == '$')
            form_key_append(reading->key, (char[]){"bhwd"[reading->size], '\0'});
        else if (*letter != '%')
            form_key_append(reading->key, (char[]){*letter, '\0'});
        else if (reading->size < SIZE_WORD)
            form_key_append(reading->key, scalars[reading->size]);
    }
    if (uses_upper_half(reading))
        form_key_append(reading->key, "2");
    if (reading->text)
        *reading->text = *reading->key;
}

bool aarch64_read_operands(struct reading *reading)
{
    read_mnemonic(reading);
    reading->operands.size = reading->size;
    char operands[48] = "", *rest;
    strncpy(operands, reading->encoding->group->operands, sizeof operands - 1);
    for (char *word = strtok_r(operands, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        if (!read_operand(reading, word))
            return false;
    return true;
}
