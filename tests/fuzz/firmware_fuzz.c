/* Any file as firmware: its loading, and whatever its code then does to the machine. */
#include "fuzz.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "firmware/firmware.h"
#include "model/model.h"

/* The link sends the calls by which semihosting would touch a file here. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __real_open(const char *path, int flags, ...);
int __wrap_open(const char *path, int flags, ...), __wrap_remove(const char *path),
    __wrap_rename(const char *from, const char *to);

int __wrap_open(const char *path, int flags, ...)
{
    return text_equal(path, "input") && (flags & O_ACCMODE) == O_RDONLY ? __real_open(path, flags) : -1;
}

int __wrap_remove(UNUSED const char *path)
{
    return -1;
}

int __wrap_rename(UNUSED const char *from, UNUSED const char *to)
{
    return -1;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static uint64_t words[2 * MAX_RECORD_WORDS];

static void discard(void *context)
{
    struct trace *trace = context;
    trace->record = (struct record *)words;
    trace->limit = (const char *)(words + MAX_RECORD_WORDS);
}

static const struct model *model_for(size_t choice)
{
    static const char *const names[] = {"cortex-m4", "stm32f407", "cortex-m3", "cortex-m0plus"};
    static const char *const settings[] = {"map.sram=ram 0x20000000 4K", "map.flash=flash 0x8000 16K",
                                           "map.code=ram 0 32K"};
    static struct model *models[COUNT_OF(names)];
    choice %= COUNT_OF(names);
    if (!models[choice])
        models[choice] =
            model_open(&(struct model_request){names[choice], ISA_THUMB, settings, COUNT_OF(settings)},
                       &(struct error){0});
    return models[choice];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static int nothing = -1;
    nothing = nothing < 0 ? __real_open("/dev/null", O_RDWR) : nothing;
    struct error error;
    struct program program = {"input", .path = (char *)fuzz_file(data, size)};
    struct trace trace = {.flush = discard, .flush_context = &trace};
    discard(&trace);
    const struct model *model = model_for(size);
    struct platform_config config = {
        &program,       .streams = {nothing, nothing, nothing}, .max_instructions = 3000,
        .model = model, .cpu = model_identity(model),           .trace = &trace};
    void *machine =
        firmware_platform.check(&program, &error) ? firmware_platform.open(&config, &error) : NULL;
    if (machine) {
        assert(*firmware_platform.run(machine)->message);
        firmware_platform.close(machine);
    }
    return 0;
}
