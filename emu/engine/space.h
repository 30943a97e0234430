/* One of the guest's address spaces: what is mapped where, and the host memory behind it. Nothing else turns
 * a guest address into a host one, so no guest address reaches memory that is not the guest's.
 *
 * Ranges are page-aligned and lie below SPACE_END, except for reads and writes. Protections are
 * <sys/mman.h>'s. Functions that return int give 0 or a negative errno. */
#pragma once

#include "engine/mapped_file.h"

enum { GUEST_PAGE = 4096 };
#define SPACE_END (UINT64_C(1) << 47)

/* What a copy of the space has in a mapping's place. */
enum __attribute__((packed)) inheritance { INHERIT_CONTENT, INHERIT_ZEROS, INHERIT_NOTHING };

struct mapping {
    uint64_t start, end;
    int protection;
    bool shared;        /* Only a file can be. */
    bool only_reserved; /* It is not expected to be used whole. */
    bool is_stack;
    bool past_file; /* beyond the end of its file, so that touching it is a bus error */
    enum inheritance inheritance;
    const char *name;         /* a path, a label such as "[heap]", or NULL; the space keeps a copy */
    struct mapped_file *file; /* NULL for zeros; the space keeps a reference */
    uint64_t offset;          /* in that */
    uint64_t version;         /* of that: a number of the caller's, which no other file or content has */
};

struct space;

struct space *space_open(void);
void space_close(struct space *space);

/* As fork makes one, or NULL if the host has no room. Private memory is copied at once. */
struct space *space_copy(const struct space *space);

/* Names the one function to call just before a range changes. Unless it is `replaced`, only its
 * protection does. */
typedef void space_observer(void *context, uint64_t start, uint64_t end, bool replaced);
void space_observe(struct space *space, space_observer *changing, void *context);

/* Replaces whatever is in the range. Works out `past_file` itself. Like neighbours merge. */
int space_map(struct space *space, struct mapping mapping);
void space_unmap(struct space *space, uint64_t start, uint64_t end);
int space_protect(struct space *space, uint64_t start, uint64_t end, int protection);
void space_set_inheritance(struct space *space, uint64_t start, uint64_t end, enum inheritance inheritance);

/* Moves a mapped range, content and all, onto a range that it does not overlap. */
int space_move(struct space *space, uint64_t start, uint64_t end, uint64_t destination);

/* Forgets private changes, as MADV_DONTNEED does. */
void space_discard(struct space *space, uint64_t start, uint64_t end);

/* Gives `past_file` pages their content if their file has since grown. */
void space_refresh(struct space *space);

/* The first mapping that ends above `address`, or NULL. Valid until the next change. */
const struct mapping *space_next(const struct space *space, uint64_t address);
const struct mapping *space_at(const struct space *space, uint64_t address); /* likewise, if it holds that */
size_t space_mapping_count(const struct space *space);
bool space_is_free(const struct space *space, uint64_t start, uint64_t end);

/* The highest free range of `length` bytes between `low` and `high`, or 0. */
uint64_t space_find_free(struct space *space, uint64_t length, uint64_t low, uint64_t high);

/* A stretch around `address` that allows `access` and is in one piece on the host. It is
 * empty if `address` itself does not allow it, and valid until the next change. */
struct window {
    uint64_t start, end;
    uint8_t *host; /* of `start` */
};
struct window space_window(struct space *space, uint64_t address, int access);

/* The whole stretch of host memory that backs `address`, mapped or not. All of it can be read. */
struct window space_arena(struct space *space, uint64_t address);

/* How many of the `size` bytes from `address` on allow `access`, up to the first that does not. */
uint64_t space_reach(const struct space *space, uint64_t address, uint64_t size, int access);

/* These obey protections, and copy all or nothing. */
bool space_read(struct space *space, uint64_t address, void *buffer, size_t size);
bool space_write(struct space *space, uint64_t address, const void *buffer, size_t size);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define space_each(each, space) \
    for (const struct mapping *each = space_next(space, 0); each; each = space_next(space, each->end))
/* NOLINTEND(bugprone-macro-parentheses) */
