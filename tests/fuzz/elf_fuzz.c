/* Everything that is read from a program or library. */
#include "fuzz.h"

#include <fcntl.h>
#include <unistd.h>

#include "image/executable.h"
#include "image/image.h"

static void see_inlined(UNUSED void *context, const struct source_function *function, UNUSED uint64_t entry)
{
    assert(function->name);
}

static void see_function(UNUSED void *context, const struct source_function *function, UNUSED bool has_code)
{
    assert(function->name);
}

static void ask_about(struct image *image, uint64_t address)
{
    symbols_find(image_symbols(image), address);
    symbols_is_plt(image_symbols(image), address);
    variables_find(image_variables(image), address);
    free(image_import_name(image, address));
    source_function_at(image_source(image), address);
    struct source_place place = source_locate(image_source(image), address);
    for (const struct source_scope *scope = place.scope; scope; scope = scope->parent)
        assert(scope->function->name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    struct error error;
    struct executable executable;
    int descriptor = open(path, O_RDONLY);
    if (executable_read(&executable, descriptor, &error)) {
        array_each(segment, &executable.segments)
            assert(segment->file_size <= segment->size && segment->file_size <= size);
        executable_release(&executable);
    }
    close(descriptor);

    struct image *image = image_open(path, path, NULL);
    if (!image)
        return 0;
    image_bias(image, 0x400000, 0x1000, 0, &(uint64_t){0});
    for (uint64_t address = 0; address < 0x2000; address += 24)
        ask_about(image, address);
    address_list found = {0};
    source_find_line(image_source(image), "seed.c", 17, &found);
    free(found.items);
    source_each_inlined(image_source(image), see_inlined, NULL);
    source_each_function(image_source(image), see_function, NULL);
    image_close(image);
    return 0;
}
