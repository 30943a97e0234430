/* Reads the registers and addresses of fields.h. */
#include "base/text.h"
#include "isa/aarch64/reading.h"

static const char size_letters[] = "bhsdq";

struct spelling {
    char key[16], text[24];
};

static bool has_field(const struct reading *reading, char letter)
{
    return strchr(reading->encoding->group->bits, letter);
}

uint32_t aarch64_field(const struct reading *reading, const char *letters)
{
    return gather_bits(reading->word, group_bits(reading->encoding->group, letters));
}

int32_t aarch64_signed_field(const struct reading *reading, const char *letters)
{
    uint32_t mask = group_bits(reading->encoding->group, letters);
    return (int32_t)sign_extended(gather_bits(reading->word, mask), __builtin_popcount(mask));
}

bool aarch64_is_field(const char *word)
{
    word += *word == '{';
    return strchr("zpvfxwr", word[0]) && word[1] && strchr("dnmag", word[1]);
}

static unsigned size_of(const struct reading *reading, const char *word)
{
    const char *dot = strchr(word, '.');
    const char *letter = dot ? dot + 1 + strspn(dot + 1, "24") : "";
    switch (*letter) {
    case 'W':
        return reading->size + 1;
    case 'N':
        return reading->size - 1;
    case 'Q':
        return reading->size - 2;
    case '\0':
        return reading->size;
    default:
        return strchr(size_letters, *letter) - size_letters;
    }
}

static unsigned index_of(const struct reading *reading)
{
    if (has_field(reading, 'u'))
        return aarch64_field(reading, "iu") >> (reading->size + 1);
    unsigned width = __builtin_popcount(group_bits(reading->encoding->group, "i"));
    return aarch64_field(reading, "I") << width | aarch64_field(reading, "i");
}

static struct operand read_general(const struct reading *reading, const char *word, unsigned field,
                                   struct spelling *spelling)
{
    struct operand operand = {OPERAND_GENERAL, AARCH64_X0 + field, .size = reading->size};
    if (word[0] != 'r' || has_field(reading, 'f'))
        operand.size =
            word[0] == 'x' || (word[0] == 'r' && aarch64_field(reading, "f")) ? SIZE_DOUBLE : SIZE_WORD;
    const char *kind = operand.size == SIZE_DOUBLE ? "x" : "w";
    strcpy(spelling->key, kind);
    if (field != ZERO_OR_SP) {
        snprintf(spelling->text, sizeof spelling->text, "%s%u", kind, field);
    } else if (strstr(word, "|sp")) {
        strcpy(spelling->text, operand.size == SIZE_DOUBLE ? "sp" : "wsp");
    } else {
        snprintf(spelling->text, sizeof spelling->text, "%szr", kind);
        operand.number = NO_REGISTER;
    }
    return operand;
}

/* What follows a vector's or a predicate's number, such as ".4s" or "/z". */
static void spell_suffix(const struct reading *reading, const char *word, struct operand operand,
                         char suffix[8])
{
    const char *dot = strchr(word, '.'), *slash = strchr(word, '/');
    char letter = size_letters[operand.size];
    if (slash)
        snprintf(suffix, 8, "/%c", slash[1] != 'M' ? slash[1] : aarch64_field(reading, "M") ? 'm' : 'z');
    else if (word[1] == 'g' || (dot && !dot[1]))
        suffix[0] = '\0';
    else if (dot && strchr("24", dot[1]))
        snprintf(suffix, 8, "%.3s", dot);
    else if (operand.bytes && !operand.is_indexed)
        snprintf(suffix, 8, ".%u%c", operand.bytes >> operand.size, letter);
    else
        snprintf(suffix, 8, ".%c", letter);
}

/* The register that `word` names, or the one `further` on in its list. */
static struct operand read_register(const struct reading *reading, const char *word, unsigned further,
                                    struct spelling *spelling)
{
    unsigned field = (aarch64_field(reading, (char[]){word[1], '\0'}) + further) % 32;
    if (strchr("xwr", word[0]))
        return read_general(reading, word, field, spelling);

    struct operand operand = {OPERAND_VECTOR, AARCH64_V0 + field, .size = size_of(reading, word)};
    if (word[0] == 'p') {
        operand.kind = OPERAND_PREDICATE;
        operand.number = AARCH64_P0 + field;
    } else {
        reading->instruction->traits |= TRAIT_VECTOR;
    }
    if (word[0] == 'f') {
        operand.kind = OPERAND_SCALAR;
        snprintf(spelling->key, sizeof spelling->key, "%c", size_letters[operand.size]);
        snprintf(spelling->text, sizeof spelling->text, "%c%u", size_letters[operand.size], field);
        return operand;
    }
    if (word[0] == 'v') /* A narrow NEON vector has as many lanes as the others. */
        operand.bytes =
            (has_field(reading, 'q') ? 8 << aarch64_field(reading, "q") : 16) >> !!strchr(word, 'N');

    char suffix[8], index[8] = "";
    if ((operand.is_indexed = strstr(word, "[]"))) {
        operand.index = index_of(reading);
        snprintf(index, sizeof index, "[%u]", operand.index);
    }
    spell_suffix(reading, word, operand, suffix);
    snprintf(spelling->key, sizeof spelling->key, "%s%s",
             operand.is_indexed ? "lane" : (char[]){word[0], '\0'}, suffix);
    snprintf(spelling->text, sizeof spelling->text, "%c%u%s%s", word[0], field, suffix, index);
    return operand;
}

void aarch64_add_operand(struct reading *reading, char role, struct operand operand)
{
    struct operands *operands = &reading->operands;
    bool is_first = !operands->destination.kind && !operands->source_count;
    if (role && is_first) {
        operands->destination = operand;
        operands->accumulates = role != '=' || reading->encoding->role;
    } else if (role != '=' && operands->source_count < MAX_OPERAND_SOURCES) {
        operands->sources[operands->source_count++] = operand;
    }
}

static void set_governing(struct reading *reading, struct operand operand, const char *key)
{
    struct operands *operands = &reading->operands;
    operands->governing = operand;
    if (text_equal(key, "p/z"))
        operands->predication = PREDICATION_ZEROING;
    if (text_equal(key, "p/m")) {
        operands->predication = PREDICATION_MERGING;
        instruction_add_source(reading->instruction, operands->destination.number);
    }
}

bool aarch64_read_field(struct reading *reading, char role, const char *word, unsigned count)
{
    bool is_list = *word == '{';
    word += is_list;
    if (is_list)
        reading->operands.list_length = count;
    for (unsigned i = 0; i < count; i++) {
        struct spelling spelling;
        struct operand operand = read_register(reading, word, i, &spelling);
        if (operand.bytes == 8 && operand.size == SIZE_DOUBLE)
            return false;
        aarch64_show(reading, spelling.key, "%s%s%s", is_list && i == 0 ? "{" : "", spelling.text,
                     is_list && i + 1 == count ? "}" : "");
        /* An addend that is not the destination is only read. */
        bool is_written = role && word[1] == 'd';
        aarch64_use(reading, role == '+' && is_written ? '*' : role, operand.number);
        if (word[1] == 'g')
            set_governing(reading, operand, spelling.key);
        else
            aarch64_add_operand(reading, is_written ? role : '\0', operand);
    }
    return true;
}

/* The last letter of a mnemonic such as ld1sh says. Those of ldr and str go by bytes. */
static unsigned size_in_memory(const struct reading *reading)
{
    static const char letters[] = "bhwd";
    const char *mnemonic = reading->encoding->mnemonic;
    const char *letter = strchr(letters, mnemonic[strlen(mnemonic) - 1]);
    return letter ? (unsigned)(letter - letters) : reading->size;
}

static void read_displacement(struct reading *reading, const char *word, struct spelling *spelling)
{
    struct operands *operands = &reading->operands;
    struct address *address = &operands->address;
    int32_t shown;
    if (text_starts_with(word, "#vl")) {
        bool of_predicate =
            operands->destination.kind == OPERAND_PREDICATE || operands->sources[0].kind == OPERAND_PREDICATE;
        shown = aarch64_signed_field(reading, "i") * MAX(operands->list_length, 1);
        address->displacement = shown * (of_predicate ? 2 : 16 >> (reading->size - address->size));
        address->is_scalable = true;
    } else if (text_starts_with(word, "#16")) {
        shown = address->displacement = aarch64_signed_field(reading, "i") * 16;
    } else {
        shown = address->displacement = (int32_t)aarch64_field(reading, "i") << address->size;
    }
    *spelling = (struct spelling){0};
    if (shown)
        snprintf(spelling->text, sizeof spelling->text, ", #%d%s", shown,
                 address->is_scalable ? ", mul vl" : "");
}

/* False for the offsets that are reserved. */
static bool read_offset(struct reading *reading, const char *word, bool accesses, struct spelling *spelling)
{
    static const char *const modifiers[] = {[EXTEND_NOTHING] = "lsl", "uxtw", "sxtw"};
    struct address *address = &reading->operands.address;
    struct spelling offset;
    address->offset = read_register(reading, word, 0, &offset);
    if (has_field(reading, 'x')) /* adr has it the other way round. */
        address->extension = aarch64_field(reading, "x") == accesses ? EXTEND_SIGN : EXTEND_ZEROS;
    bool scales =
        has_field(reading, 'k') ? aarch64_field(reading, "k") : address->base.kind == OPERAND_GENERAL;
    address->shift = !accesses ? aarch64_field(reading, "i") : scales ? address->size : 0;

    char modifier[12] = "";
    if (address->shift || address->extension)
        snprintf(modifier, sizeof modifier, address->shift ? ", %s #%u" : ", %s",
                 modifiers[address->extension], address->shift % 4);
    snprintf(spelling->text, sizeof spelling->text, ", %.8s%s", offset.text, modifier);
    snprintf(spelling->key, sizeof spelling->key, "+%s%s", address->offset.kind == OPERAND_VECTOR ? "z" : "",
             address->shift ? "scaled" : "index");

    bool may_be_zero = address->base.kind == OPERAND_VECTOR || text_starts_with(reading->key->text, "ldff");
    return (address->offset.number || may_be_zero) && !(aarch64_field(reading, "k") && !address->size);
}

static void add_access(struct reading *reading, bool writes)
{
    const struct address *address = &reading->operands.address;
    const struct operand *lanes = address->base.kind == OPERAND_VECTOR ? &address->base : &address->offset;
    struct access access = {
        .kind = writes ? ACCESS_WRITE : ACCESS_READ,
        .spans = true,
        .size = 1 << address->size,
        .base = address->base.number,
        .index = address->offset.number,
        .scale = address->offset.number ? 1 << address->shift : 0,
        .lanes = lanes->kind == OPERAND_VECTOR ? 16 >> lanes->size : 0,
        .displacement = address->displacement,
    };
    if (text_starts_with(reading->key->text, "prf")) {
        access.kind = bits_at(reading->word, 1, 2) == 0 ? ACCESS_PREFETCH_L1 : ACCESS_PREFETCH_L2;
        access.spans = false;
        access.size = 1;
        access.lanes = 0;
    }
    instruction_add_access(reading->instruction, access);
    if (text_starts_with(reading->key->text, "ldff") || text_starts_with(reading->key->text, "ldnf"))
        aarch64_use(reading, '&', AARCH64_FFR);
}

bool aarch64_read_address(struct reading *reading, char *word)
{
    struct address *address = &reading->operands.address;
    bool accesses = *word != '[';
    char *base_word = strchr(word, '[') + 1, *offset_word = strchr(word, ',');
    *offset_word++ = '\0';
    *strchr(offset_word, ']') = '\0';

    struct spelling base, offset;
    address->size = size_in_memory(reading);
    address->base = read_register(reading, *base_word == 'x' ? "xn|sp" : base_word, 0, &base);
    if (*offset_word == '#')
        read_displacement(reading, offset_word, &offset);
    else if (!read_offset(reading, offset_word, accesses, &offset))
        return false;

    char key[24];
    snprintf(key, sizeof key, "m%s%s", address->base.kind == OPERAND_VECTOR ? "+z" : "", offset.key);
    aarch64_show(reading, key, "[%s%s]", base.text, offset.text);
    if (accesses) {
        add_access(reading, *word == '>');
    } else {
        instruction_add_source(reading->instruction, address->base.number);
        instruction_add_source(reading->instruction, address->offset.number);
    }
    return true;
}
