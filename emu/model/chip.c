#include "model/chip.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"

#define MAP "map."
#define REGISTERS "registers."
enum { MAX_WORDS = 5, MAX_WAIT_STATES = 1000, MAX_REGISTERS = 4096 };

static const char *const kind_names[] = {[AREA_FLASH] = "flash",
                                         [AREA_RAM] = "ram",
                                         [AREA_TCM] = "tcm",
                                         [AREA_DEVICE] = "device",
                                         [AREA_IO] = "io"};

/* Those past the last are empty. */
struct words {
    const char *of[MAX_WORDS + 1];
    size_t count;
};

static struct words split(char *text)
{
    struct words words = {0};
    for (char *rest, *word; words.count <= MAX_WORDS && (word = strtok_r(text, " \t\r\n", &rest));
         text = NULL)
        words.of[words.count++] = word;
    for (size_t i = words.count; i <= MAX_WORDS; i++)
        words.of[i] = "";
    return words;
}

static bool parse_number(const char *text, uint32_t *number)
{
    char *rest = NULL;
    uint64_t wide = 0;
    if (text_starts_with(text, "0x") && isxdigit((unsigned char)text[2]))
        wide = strtoull(text, &rest, 16);
    bool parsed = rest ? !*rest : text_to_size(text, &wide);
    *number = wide;
    return parsed && wide <= UINT32_MAX;
}

static bool parse_area(struct area *area, struct words words)
{
    while (!text_equal(words.of[0], kind_names[area->kind]))
        if (++area->kind == COUNT_OF(kind_names))
            return false;
    return parse_number(words.of[1], &area->start) && parse_number(words.of[2], &area->size) &&
           (words.count == 3 || (words.count == 4 && parse_number(words.of[3], &area->wait_states)));
}

static bool assign_area(struct chip_map *chip, const char *name, struct words words, struct error *error)
{
    struct area area = {0};
    if (!*name || strlen(name) >= sizeof area.name ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        return error_set(error, "a name in [map] has up to %zu letters, digits and underscores, unlike '%s'",
                         sizeof area.name - 1, name);
    memcpy(area.name, name, strlen(name));
    bool removes = words.count == 1 && text_equal(words.of[0], "none");
    if (!removes && !parse_area(&area, words))
        return error_set(
            error,
            MAP "%s must be KIND START SIZE, and perhaps wait states, as in 'ram 0x20000000 64K'; or none. "
                "The kinds are flash, ram, tcm, device and io",
            name);
    if (!removes && (!area.size || (area.start | area.size) % 4 || area.size - 1 > UINT32_MAX - area.start))
        return error_set(error, MAP "%s must be a whole number of aligned words below 4G", name);
    if (area.wait_states > (area.kind == AREA_FLASH ? 0 : MAX_WAIT_STATES))
        return error_set(
            error, MAP "%s can have at most %d wait states, and flash takes its own from flash.wait_states",
            name, MAX_WAIT_STATES);

    array_each(old, &chip->areas)
        if (text_equal(old->name, name))
            array_remove(&chip->areas, old);
    if (!removes && chip->areas.count == MAX_AREAS)
        return error_set(error, "[map] can have at most %d entries", MAX_AREAS);
    if (!removes)
        *array_push(&chip->areas) = area;
    return true;
}

static bool parse_register(struct device_register *parsed, struct words words)
{
    parsed->prints = text_equal(words.of[0], "print");
    parsed->keeps_writes = text_equal(words.of[0], "start");
    if (!parsed->prints && !parsed->keeps_writes)
        return words.count == 1 && parse_number(words.of[0], &parsed->value);
    if (words.count <= 2)
        return (parsed->prints && words.count == 1) || parse_number(words.of[1], &parsed->value);
    return parsed->keeps_writes && words.count == 5 && parse_number(words.of[1], &parsed->value) &&
           text_equal(words.of[2], "echo") && parse_number(words.of[3], &parsed->echo_mask) &&
           parse_number(words.of[4], &parsed->echo_shift) && parsed->echo_shift < 32;
}

static bool assign_register(struct chip_map *chip, const char *name, struct words words, struct error *error)
{
    struct device_register parsed = {0};
    if (!parse_number(name, &parsed.address) || parsed.address % 4)
        return error_set(
            error, "a key in [registers] is the address of an aligned word, such as 0x40021000, unlike '%s'",
            name);
    if (!parse_register(&parsed, words))
        return error_set(
            error,
            REGISTERS
            "%s must be VALUE, 'print', 'print VALUE', 'start VALUE' or 'start VALUE echo MASK SHIFT'",
            name);
    array_each(old, &chip->registers)
        if (old->address == parsed.address)
            array_remove(&chip->registers, old);
    if (chip->registers.count == MAX_REGISTERS)
        return error_set(error, "[registers] can have at most %d entries", MAX_REGISTERS);
    *array_push(&chip->registers) = parsed;
    return true;
}

bool chip_has_key(const char *name)
{
    return text_starts_with(name, MAP) || text_starts_with(name, REGISTERS);
}

bool chip_assign(struct chip_map *chip, const char *name, const char *value, struct error *error)
{
    char *text = text_lower_case(text_copy(value));
    bool assigned = (text_starts_with(name, MAP) ? assign_area : assign_register)(chip, strchr(name, '.') + 1,
                                                                                  split(text), error);
    free(text);
    return assigned;
}

bool chip_check(const struct chip_map *chip, struct error *error)
{
    if (!chip->areas.count)
        return error_set(
            error,
            "the model has no [map] of its memories. Add one, or begin the file with: extends = cortex-m4");
    array_each(area, &chip->areas) {
        array_each(other, &chip->areas)
            if (other != area && area_holds(area, other->start))
                return error_set(error, MAP "%s and " MAP "%s overlap. Move one, or set it to none",
                                 area->name, other->name);
        array_each(each, &chip->registers)
            if (area->kind < AREA_DEVICE && area_holds(area, each->address))
                return error_set(error, REGISTERS "0x%08" PRIx32 " lies in " MAP "%s, which is memory",
                                 each->address, area->name);
    }
    return true;
}

static int by_start(const void *left, const void *right)
{
    const struct area *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static int by_address(const void *left, const void *right)
{
    const struct device_register *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

/* In the order of their addresses, so that the order in a file cannot move the digest. */
char *chip_format(const struct chip_map *chip)
{
    struct chip_map sorted = {0};
    array_add_all(&sorted.areas, chip->areas.items, chip->areas.count);
    array_add_all(&sorted.registers, chip->registers.items, chip->registers.count);
    array_sort(&sorted.areas, by_start);
    array_sort(&sorted.registers, by_address);

    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    fputs("[map]\n", out);
    array_each(area, &sorted.areas) {
        char *size = text_size(area->size);
        fprintf(out, "%s = %s 0x%08" PRIx32 " %s%s%.0" PRIu32 "\n", area->name, kind_names[area->kind],
                area->start, size, area->wait_states ? " " : "", area->wait_states);
        free(size);
    }
    fputs("\n[registers]\n", out);
    array_each(each, &sorted.registers) {
        fprintf(out, "0x%08" PRIx32 " = %s0x%" PRIx32, each->address,
                each->prints         ? "print "
                : each->keeps_writes ? "start "
                                     : "",
                each->value);
        if (each->echo_mask)
            fprintf(out, " echo 0x%" PRIx32 " %" PRIu32, each->echo_mask, each->echo_shift);
        fputc('\n', out);
    }
    chip_clear(&sorted);
    return text_stream_close(&stream);
}

void chip_clear(struct chip_map *chip)
{
    free(chip->areas.items);
    free(chip->registers.items);
    *chip = (struct chip_map){0};
}
