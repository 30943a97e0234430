#include "isa/set.h"

#include <fnmatch.h>

#include "base/text.h"

void form_key_append(struct form_key *key, const char *text)
{
    while (*text && key->length < sizeof key->text - 1)
        key->text[key->length++] = *text++;
    key->text[key->length] = '\0';
}

static void add_register(uint8_t *list, uint8_t *count, size_t room, uint8_t number)
{
    if (number != NO_REGISTER && *count < room && !memchr(list, number, *count))
        list[(*count)++] = number;
}

void instruction_add_source(struct instruction *instruction, uint8_t number)
{
    add_register(instruction->sources, &instruction->source_count, MAX_SOURCES, number);
}

void instruction_add_destination(struct instruction *instruction, uint8_t number)
{
    add_register(instruction->destinations, &instruction->destination_count, MAX_DESTINATIONS, number);
}

void instruction_add_access(struct instruction *instruction, struct access access)
{
    if (instruction->access_count < MAX_ACCESSES)
        instruction->accesses[instruction->access_count++] = access;
}

bool mnemonic_matches(const char *patterns, const char *mnemonic)
{
    while (*patterns) {
        char pattern[32] = "";
        size_t length = strcspn(patterns, " ");
        assert(length < sizeof pattern);
        memcpy(pattern, patterns, length);
        if (fnmatch(pattern, mnemonic, 0) == 0)
            return true;
        patterns += length + strspn(patterns + length, " ");
    }
    return false;
}

enum operation operation_by_rules(const struct operation_rule *rules, const char *mnemonic)
{
    while (!mnemonic_matches(rules->patterns, mnemonic))
        rules++;
    return rules->operation;
}
