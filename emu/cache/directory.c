#include "cache/directory.h"

enum {
    LINES_TOGETHER = 64,
    /* Enough to see all the bytes that a loop uses. Logging every use would slow a line that seldom moves. */
    USES_LOGGED_AFTER_MOVE = 256,
};

void directory_clear(struct directory *directory)
{
    map_clear(&directory->users);
    map_clear(&directory->losers);
}

static core_set set_at(const struct map *map, uint64_t key)
{
    return (uintptr_t)map_get(map, key);
}

static void put_set(struct map *map, uint64_t key, core_set cores)
{
    if (cores)
        map_put(map, key, (void *)(uintptr_t)cores);
    else
        map_remove(map, key);
}

core_set directory_add_user(struct directory *directory, unsigned core, uint64_t line)
{
    core_set users = set_at(&directory->users, line / LINES_TOGETHER);
    if (!(users & CORE_BIT(core)))
        put_set(&directory->users, line / LINES_TOGETHER, users | CORE_BIT(core));
    return users & ~CORE_BIT(core);
}

void directory_add_losers(struct directory *directory, core_set cores, uint64_t line)
{
    put_set(&directory->losers, line, set_at(&directory->losers, line) | cores);
}

bool directory_take_loser(struct directory *directory, unsigned core, uint64_t line)
{
    core_set losers = set_at(&directory->losers, line);
    if (losers & CORE_BIT(core))
        put_set(&directory->losers, line, losers & ~CORE_BIT(core));
    return losers & CORE_BIT(core);
}

/* A bounce is a move in a later turn, but within two rounds of all the cores. */
void directory_note_move(struct directory *directory, uint64_t line)
{
    struct moved_line *moved = &directory->moved[line_hash(line)];
    bool is_again = moved->line == line;
    directory->bounces += is_again && directory->turn - moved->turn - 1 < 2 * directory->core_count;
    *moved = (struct moved_line){line, directory->turn, is_again ? USES_LOGGED_AFTER_MOVE : 0};
}
