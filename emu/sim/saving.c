#include "sim/saving.h"

#include <endian.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/text.h"
#include "profile/format.h"
#include "profile/reading/profile.h"

/* By SQLite's header alone, so that a damaged or newer profile is still one. */
static bool is_profile(const char *path)
{
    struct {
        char magic[16], other_fields[52];
        uint32_t application_id;
    } header = {0};
    FILE *in = fopen(path, "rbe");
    bool has_header = in && fread(&header, sizeof header, 1, in) == 1;
    if (in)
        fclose(in);
    return has_header && memcmp(header.magic, "SQLite format 3", sizeof header.magic) == 0 &&
           be32toh(header.application_id) == PROFILE_APPLICATION_ID;
}

/* It leaves what is no regular file for draft_open to refuse. */
static bool check_content(const char *path, struct error *error)
{
    struct stat status;
    return stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size || is_profile(path) ||
           error_set(
               error,
               "cannot write %s: it is not a profile, and would be lost. Choose another file, or remove it.",
               path);
}

static bool is_given_to_program(const char *path, const struct simulation_request *request)
{
    struct stat file, stream;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    for (size_t i = 0; i < COUNT_OF(request->streams); i++)
        if (fstat(request->streams[i], &stream) == 0 && stream.st_dev == file.st_dev &&
            stream.st_ino == file.st_ino)
            return true;
    for (char *const *argument = request->options->command + 1; *argument; argument++)
        if (file_same(path, *argument))
            return true;
    return false;
}

/* The draft is only a trial: the program must not find it in its folder. */
bool saving_can_replace(const char *path, const struct simulation_request *request, struct error *error)
{
    struct draft draft = {0};
    if (!check_content(path, error))
        return false;
    if (is_given_to_program(path, request))
        return error_set(error, "cannot write %s: the program is given that file. Choose another with -o.",
                         path);
    bool opened = draft_open(&draft, path, error);
    draft_discard(&draft);
    return opened;
}

static bool keep_if_complete(const char *path, bool *kept, struct error *error)
{
    struct profile *profile = profile_open(path, &(struct error){0});
    bool is_complete = profile && profile->complete;
    profile_close(profile);
    if (!is_complete)
        return true;
    char *aside = text_format("%s" KEPT_PROFILE_SUFFIX, path);
    *kept = check_content(aside, error) &&
            (rename(path, aside) == 0 || error_set(error, "cannot write %s: %s", aside, strerror(errno)));
    free(aside);
    return *kept;
}

bool saving_write(const char *path, struct recorder *recorder, const struct run_facts *facts, bool *kept,
                  struct error *error)
{
    struct draft draft = {0};
    bool saved = check_content(path, error) && draft_open(&draft, path, error) &&
                 profile_write(recorder, facts, &draft, error) &&
                 (facts->complete || keep_if_complete(draft.final_path, kept, error)) &&
                 draft_commit(&draft, error);
    draft_discard(&draft);
    return saved;
}
