#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

#define DRAFT_SUFFIX ".part"

char *file_read(const char *path, size_t limit, size_t *size, struct error *error)
{
    FILE *in = fopen(path, "rbe");
    if (!in) {
        error_set(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    char *content = NULL;
    size_t used = 0;
    for (size_t room = BUFSIZ; !feof(in) && !ferror(in) && used <= limit; room *= 2) {
        content = reallocate(content, room + 1, 1);
        used += fread(content + used, 1, room - used, in);
        content[used] = '\0';
    }
    bool failed = ferror(in) || used > limit;
    if (ferror(in))
        error_set(error, "cannot read %s: %s", path, strerror(errno));
    else if (failed)
        error_set(error, "%s is larger than the limit of %s bytes", path, text_grouped(limit).text);
    fclose(in);
    if (failed) {
        free(content);
        return NULL;
    }
    if (size)
        *size = used;
    return content;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static bool same_inode(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* The caller frees it. */
static char *folder_of(const char *path)
{
    return text_format("%.*s.", (int)(basename(path) - path), path);
}

bool file_same(const char *a, const char *b)
{
    char *first = folder_of(a), *second = folder_of(b);
    bool same = same_inode(a, b) || (text_equal(basename(a), basename(b)) && same_inode(first, second));
    free(first);
    free(second);
    return same;
}

static bool is_draft_of(const char *name, const char *final_name)
{
    if (!text_starts_with(name, final_name) || name[strlen(final_name)] != '.')
        return false;
    const char *number = name + strlen(final_name) + 1;
    size_t digits = strspn(number, "0123456789");
    return digits && text_equal(number + digits, DRAFT_SUFFIX);
}

static void clear_abandoned_drafts(const char *final_path)
{
    char *path = folder_of(final_path);
    DIR *folder = opendir(path);
    free(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!is_draft_of(entry->d_name, basename(final_path)))
            continue;
        int descriptor = openat(dirfd(folder), entry->d_name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (descriptor < 0)
            continue;
        if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
            unlinkat(dirfd(folder), entry->d_name, 0);
        close(descriptor);
    }
    closedir(folder);
}

static void draft_forget(struct draft *draft)
{
    if (draft->path && draft->descriptor >= 0)
        close(draft->descriptor);
    free(draft->path);
    free(draft->final_path);
    *draft = (struct draft){0};
}

/* Reports errno, and discards the draft. */
static bool draft_fail(struct draft *draft, struct error *error)
{
    error_set(error, "cannot write %s: %s", draft->final_path, strerror(errno));
    draft_discard(draft);
    return false;
}

bool draft_open(struct draft *draft, const char *final_path, struct error *error)
{
    /* A rename would replace a device or a symbolic link, not write through it. */
    struct stat old;
    bool exists = stat(final_path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return error_set(error, "cannot write %s: it is not a regular file", final_path);
    char *target = exists ? realpath(final_path, NULL) : NULL;
    draft->final_path = target ? target : text_copy(final_path);
    draft->path = text_format("%s.%d" DRAFT_SUFFIX, draft->final_path, getpid());

    clear_abandoned_drafts(draft->final_path);
    unlink(draft->path);
    draft->descriptor = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (draft->descriptor < 0)
        return draft_fail(draft, error);
    flock(draft->descriptor, LOCK_EX | LOCK_NB); /* Where there are no locks, no draft is cleared either. */
    return true;
}

bool draft_commit(struct draft *draft, struct error *error)
{
    if (fdatasync(draft->descriptor) != 0 || rename(draft->path, draft->final_path) != 0)
        return draft_fail(draft, error);
    draft_forget(draft);
    return true;
}

void draft_discard(struct draft *draft)
{
    if (draft->path)
        unlink(draft->path);
    draft_forget(draft);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *place)
{
    remove(path);
    return 0;
}

void file_remove_scratch_folder(const char *path)
{
    enum { MOST_DESCRIPTORS = 16 };
    nftw(path, remove_entry, MOST_DESCRIPTORS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

bool file_replace(const char *path, const void *bytes, size_t size, struct error *error)
{
    struct draft draft;
    if (!draft_open(&draft, path, error))
        return false;
    FILE *out = fopen(draft.path, "wbe");
    if (!out)
        return draft_fail(&draft, error);
    bool written = fwrite(bytes, 1, size, out) == size;
    if (fclose(out) != 0 || !written)
        return draft_fail(&draft, error);
    return draft_commit(&draft, error);
}

char *file_make_scratch_folder(void)
{
    const char *root = getenv("TMPDIR");
    char *folder = text_format("%s/cyclometer-XXXXXX", root && *root == '/' ? root : P_tmpdir);
    if (mkdtemp(folder))
        return folder;
    free(folder);
    return NULL;
}

const char *path_beneath(const char *path, const char *folder)
{
    const char *rest = text_starts_with(path, folder) ? path + strlen(folder) : NULL;
    return rest && (*rest == '/' || !*rest) ? rest : NULL;
}

bool path_is_library(const char *path)
{
    static const char *const starts[] = {"/lib", "/usr/lib", "/usr/share/go", "/usr/local/go/", "/rustc/"};
    static const char *const parts[] = {"/usr/include/", "/usr/local/include/", "/include/c++/", "/lib/gcc/",
                                        "/lib/clang/",   "/.cargo/registry/",   "/pkg/mod/"};
    bool is_library = false;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        is_library |= text_starts_with(path, starts[i]);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        is_library |= strstr(path, parts[i]) != NULL;
    return is_library;
}
