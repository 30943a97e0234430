/* Reads the constants of fields.h. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "isa/aarch64/reading.h"

/* Each sets the operand's value and shows it, or returns false if the word is reserved. */
typedef bool constant_reader(struct reading *reading, struct operand *operand);

static bool show_integer(struct reading *reading, struct operand *operand, int64_t value)
{
    operand->value = value;
    aarch64_show(reading, "imm", "#%" PRId64, value);
    return true;
}

static bool show_shifted(struct reading *reading, struct operand *operand, int64_t value)
{
    bool shifts = aarch64_field(reading, "h");
    return show_integer(reading, operand, shifts ? value * 256 : value) &&
           (!shifts || reading->size > SIZE_BYTE);
}

static bool read_first(struct reading *reading, struct operand *operand)
{
    return show_shifted(reading, operand, aarch64_field(reading, "i"));
}

static bool read_second(struct reading *reading, struct operand *operand)
{
    return show_integer(reading, operand, aarch64_field(reading, "j"));
}

static bool read_signed(struct reading *reading, struct operand *operand)
{
    return show_shifted(reading, operand, aarch64_signed_field(reading, "i"));
}

static bool read_step(struct reading *reading, struct operand *operand)
{
    return show_integer(reading, operand, aarch64_signed_field(reading, "j"));
}

static bool read_left_shift(struct reading *reading, struct operand *operand)
{
    return show_integer(reading, operand, aarch64_field(reading, "ti") - (8 << reading->size));
}

static bool read_right_shift(struct reading *reading, struct operand *operand)
{
    return show_integer(reading, operand, (16 << reading->size) - aarch64_field(reading, "ti"));
}

static bool show_rotation(struct reading *reading, struct operand *operand, unsigned quarter_turns)
{
    operand->value = quarter_turns;
    aarch64_show(reading, "imm", "#%u", 90 * quarter_turns);
    return true;
}

static bool read_turn(struct reading *reading, struct operand *operand)
{
    return show_rotation(reading, operand, aarch64_field(reading, "j"));
}

static bool read_odd_turn(struct reading *reading, struct operand *operand)
{
    return show_rotation(reading, operand, 1 + 2 * aarch64_field(reading, "j"));
}

/* A run of ones, rotated within an element of 2 to 64 bits, which repeats. */
static bool read_mask(struct reading *reading, struct operand *operand)
{
    uint32_t field = aarch64_field(reading, "i"), length = (field >> 12 << 6) | (~field & 63);
    if (length < 2)
        return false;
    unsigned width = 1U << (31 - __builtin_clz(length)), ones = field % width + 1,
             turn = (field >> 6) % width;
    uint64_t element = (low_bits(ones) >> turn | low_bits(ones) << (width - turn) % width) & low_bits(width);
    operand->value = element * (UINT64_MAX / low_bits(width));
    aarch64_show(reading, "imm", "#0x%" PRIx64, operand->value);
    return ones < width;
}

/* Every such constant is a normal number or zero at each size, with nothing to round. */
static bool show_float(struct reading *reading, struct operand *operand, double value)
{
    static const unsigned fraction_bits[] = {[SIZE_HALF] = 10, 23, 52};
    unsigned bits = 8 << reading->size, fraction = fraction_bits[reading->size];
    int exponent;
    uint64_t mantissa = (uint64_t)ldexp(frexp(fabs(value), &exponent), (int)fraction + 1);
    uint64_t biased = low_bits(bits - fraction - 2) + exponent - 1;
    if (value != 0)
        operand->value =
            (uint64_t)(value < 0) << (bits - 1) | biased << fraction | (mantissa & low_bits(fraction));
    aarch64_show(reading, "imm", value == trunc(value) ? "#%.1f" : "#%.8g", value);
    return true;
}

static bool read_float(struct reading *reading, struct operand *operand)
{
    uint32_t field = aarch64_field(reading, "i");
    double size = ldexp(16 + field % 16, signed_bits_at(field, 4, 3) + 1 - 4);
    return show_float(reading, operand, field >> 7 ? -size : size);
}

/* How many lanes to count, and a multiplier if there is a field for one. */
static bool read_pattern(struct reading *reading, struct operand *operand)
{
    static const char *const names[PATTERN_ALL + 1] = {
        "pow2", "vl1",  "vl2",  "vl3",   "vl4",   "vl5",         "vl6",  "vl7", "vl8",
        "vl16", "vl32", "vl64", "vl128", "vl256", [29] = "mul4", "mul3", "all"};
    operand->value = aarch64_field(reading, "p");
    operand->index = aarch64_field(reading, "i") + 1;
    char text[24] = "";
    if (!names[operand->value])
        snprintf(text, sizeof text, ", #%u", (uint8_t)operand->value);
    else if (operand->value != PATTERN_ALL || operand->index > 1)
        snprintf(text, sizeof text, ", %s", names[operand->value]);
    if (operand->index > 1)
        snprintf(strchr(text, '\0'), sizeof ", mul #255", ", mul #%u", operand->index);
    if (reading->text)
        form_key_append(reading->text, text);
    return true;
}

bool aarch64_read_constant(struct reading *reading, const char *name)
{
    static const struct {
        const char *name;
        constant_reader *read;
    } readers[] = {
        {"i", read_first},     {"j", read_second},        {"signed", read_signed},
        {"step", read_step},   {"left", read_left_shift}, {"right", read_right_shift},
        {"turn", read_turn},   {"odd", read_odd_turn},    {"mask", read_mask},
        {"float", read_float}, {"pattern", read_pattern},
    };
    struct operand operand = {OPERAND_CONSTANT, .size = reading->size};
    const char *bar = strchr(name, '|'); /* between two floats, of which i picks one */
    size_t i = 0;
    while (!bar && !text_equal(readers[i].name, name))
        i++;
    bool is_sound =
        bar ? show_float(reading, &operand, strtod(aarch64_field(reading, "i") ? bar + 1 : name, NULL))
            : readers[i].read(reading, &operand);
    aarch64_add_operand(reading, '\0', operand);
    return is_sound;
}
