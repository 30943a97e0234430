/* generate target CORE    prints LLVM's triple and name for the core
 * generate samples CORE   prints one instruction of each form, for llvm-mc to disassemble
 * generate table CORE     reads llvm-mca's JSON about those, and prints the table
 *
 * LLVM drops the instructions that it does not know, so a marker follows each to keep the count. */
#include <jansson.h>

#include "base/text.h"
#include "generator.h"
#include "isa/aarch64/forms.h"
#include "isa/x86/forms.h"

enum { PLACEHOLDER_LATENCY = 100 }; /* LLVM's for whatever it has not modelled */

static const struct target {
    const char *triple;
    const char *marker_bytes, *marker_text;
    sample_list (*forms)(void);
} targets[ISA_COUNT] = {
    [ISA_X86_64] = {"x86_64", "0x0f 0x0b", "ud2", x86_forms},
    [ISA_AARCH64] = {"aarch64", "0x20 0x00 0x20 0xd4", "brk\t", aarch64_forms},
};

static int compare_rows(const void *a, const void *b)
{
    return strcmp(form_of(a), form_of(b));
}

static void list_forms(struct table *table)
{
    sample_list samples = targets[table->source->isa].forms();
    array_each(sample, &samples) {
        struct instruction instruction;
        bool decoded = decoder_decode(table->decoder, sample->bytes, sample->length, 0, &instruction);
        if (decoded && instruction.form->number == table->rows.count) /* its first sight */
            array_push(&table->rows)->instruction = instruction;
    }
    free(samples.items);
    array_sort(&table->rows, compare_rows);
}

static void print_samples(const struct table *table)
{
    array_each(row, &table->rows) {
        printf("[");
        for (unsigned i = 0; i < row->instruction.length; i++)
            printf(" 0x%02x", row->instruction.bytes[i]);
        printf(" ]\n[ %s ]\n", targets[table->source->isa].marker_bytes);
    }
}

static uint32_t port_set(const struct table *table, const char *text)
{
    uint32_t set;
    struct error error;
    if (!ports_parse(&table->ports, text, &set, &error))
        fatal("%s: %s", table->source->name, error.message);
    return set;
}

static void read_source(struct table *table)
{
    const struct source *source = table->source;
    struct error error;
    if (!ports_declare(&table->ports, source->ports, &error))
        fatal("%s: %s", source->name, error.message);
    table->dividers = source->dividers ? port_set(table, source->dividers) : 0;

    char word[64];
    int length;
    for (const char *rest = source->groups; sscanf(rest, "%63s%n", word, &length) == 1; rest += length)
        *array_push(&table->groups) = port_set(table, word);
    for (const char *rest = source->resources; sscanf(rest, "%63s%n", word, &length) == 1; rest += length) {
        struct resource *resource = array_push(&table->resources);
        resource->serves_memory = word[0] == '?';
        resource->port = word[0] == '-' ? -1 : __builtin_ctz(port_set(table, word + resource->serves_memory));
    }
}

static size_t number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void read_pressure(const struct table *table, const json_t *entries, struct row **owners)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        struct row *row = owners[number_at(entry, "InstructionIndex")];
        struct resource resource = table->resources.items[number_at(entry, "ResourceIndex")];
        if (row && resource.port >= 0 && !(resource.serves_memory && row->instruction.access_count))
            row->pressure[resource.port] = json_number_value(json_object_get(entry, "ResourceUsage"));
    }
}

static void read_llvm(struct table *table)
{
    json_error_t problem;
    json_t *root = json_loadf(stdin, JSON_ALLOW_NUL, &problem);
    json_t *resources, *texts, *facts, *pressure;
    if (!root ||
        json_unpack_ex(root, &problem, 0, "{s:{s:o}, s:[{s:o, s:{s:o}, s:{s:o}}]}", "TargetInfo", "Resources",
                       &resources, "CodeRegions", "Instructions", &texts, "InstructionInfoView",
                       "InstructionList", &facts, "ResourcePressureView", "ResourcePressureInfo", &pressure))
        fatal("cannot read llvm-mca's output: %s", problem.text);
    if (json_array_size(resources) != table->resources.count)
        fatal("LLVM's %s has %zu resources, which sources.c does not expect", table->source->cpu,
              json_array_size(resources));

    /* A row's instruction is the last before its marker: a prefix may have a line of its own. */
    const char *marker = targets[table->source->isa].marker_text;
    struct row **owners = allocate(json_array_size(texts) + 1, sizeof(struct row *));
    size_t markers = 0;
    for (size_t i = 0, start = 0; i < json_array_size(texts); i++) {
        if (!text_starts_with(json_string_value(json_array_get(texts, i)), marker))
            continue;
        if (i > start && markers < table->rows.count) {
            struct row *row = owners[i - 1] = &table->rows.items[markers];
            row->llvm_micro_ops = number_at(json_array_get(facts, i - 1), "NumMicroOpcodes");
            row->llvm_latency = number_at(json_array_get(facts, i - 1), "Latency");
            row->known = row->llvm_latency < PLACEHOLDER_LATENCY;
        }
        markers++;
        start = i + 1;
    }
    if (markers != table->rows.count)
        fatal("LLVM gave back %zu forms of %zu", markers, table->rows.count);
    read_pressure(table, pressure, owners);
    free(owners);
    json_decref(root);
}

static char *format_cost(const struct table *table, const struct cost *cost)
{
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    fprintf(out, "%u %u", cost->micro_ops, cost->latency);
    for (unsigned i = cost->use_count; i-- > 0;) {
        fprintf(out, " %s", ports_format(&table->ports, cost->uses[i].ports).text);
        if (cost->uses[i].cycles > 1)
            fprintf(out, "*%u", cost->uses[i].cycles);
    }
    return text_stream_close(&stream);
}

/* A form with a qualifier needs no row if it costs what the plain form does. */
static bool is_implied(const struct table *table, const struct row *row, const char *cost)
{
    char *plain_form = text_copy(form_of(row));
    char *qualifier = strstr(plain_form, " {");
    if (qualifier)
        *qualifier = '\0';
    const struct row *plain = qualifier ? table_find(table, plain_form) : NULL;
    char *plain_cost = plain ? format_cost(table, &plain->cost) : NULL;
    bool implied = plain && text_equal(cost, plain_cost);
    free(plain_cost);
    free(plain_form);
    return implied;
}

static void print_table(struct table *table)
{
    read_source(table);
    read_llvm(table);
    table_work_out_costs(table);

    printf("# Generated by `make tables`: correct it in a model file, not here. See emu/timing/costs.h.\n"
           "# Derived from the scheduling model for %s in LLVM 19.\n"
           "# Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.\n"
           "# See https://llvm.org/LICENSE.txt for license information.\n"
           "# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception\n"
           "ports\t%s\n",
           table->source->cpu, table->source->ports);
    array_each(row, &table->rows) {
        char *cost = format_cost(table, &row->cost);
        if (row->known && !is_implied(table, row, cost))
            printf("%s\t%s\n", form_of(row), cost);
        free(cost);
    }
}

int main(int argc, char **argv)
{
    static struct table table;
    table.source = argc == 3 ? source_find(argv[2]) : NULL;
    if (!table.source)
        fatal("usage: generate target|samples|table CORE, where sources.c lists the cores");
    if (text_equal(argv[1], "target")) {
        printf("%s %s\n", targets[table.source->isa].triple, table.source->cpu);
        return 0;
    }
    table.decoder = decoder_open(table.source->isa);
    list_forms(&table);
    if (text_equal(argv[1], "samples"))
        print_samples(&table);
    else
        print_table(&table);
    return fflush(stdout) != 0;
}
