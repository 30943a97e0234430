#include "test.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"
#include "engine/arenas.h"
#include "engine/space.h"

enum { RW = PROT_READ | PROT_WRITE, PAGES = 48 };

/* The pages lie across the border of two arenas. */
static uint64_t page(size_t number)
{
    return ARENA_SIZE + (number - PAGES / 2) * GUEST_PAGE;
}

struct naive_page {
    bool mapped;
    int protection;
    uint8_t mark; /* its last byte */
};

static void change_at_random(struct space *space, struct naive_page *pages, uint64_t *seed)
{
    static const int protections[] = {PROT_NONE, PROT_READ, RW, RW};
    size_t count = 1 + random_next(seed) % 8, first = random_next(seed) % (PAGES - count);
    size_t other = random_next(seed) % (PAGES - count);
    uint64_t start = page(first), end = page(first + count);
    int protection = protections[random_next(seed) % COUNT_OF(protections)];
    bool all_mapped = true;
    for (size_t i = first; i < first + count; i++)
        all_mapped &= pages[i].mapped;

    switch (random_next(seed) % 4) {
    case 0:
        assert_int_equal(space_map(space, (struct mapping){start, end, .protection = protection}), 0);
        for (size_t i = first; i < first + count; i++)
            pages[i] = (struct naive_page){true, protection, 0};
        break;
    case 1:
        space_unmap(space, start, page(first + 1));
        pages[first] = (struct naive_page){0};
        break;
    case 2:
        assert_int_equal(space_protect(space, start, end, protection), all_mapped ? 0 : -ENOMEM);
        for (size_t i = first; all_mapped && i < first + count; i++)
            pages[i].protection = protection;
        break;
    default:
        if (!all_mapped || (other < first + count && first < other + count))
            break;
        assert_int_equal(space_move(space, start, end, page(other)), 0);
        for (size_t i = 0; i < count; i++) {
            pages[other + i] = pages[first + i];
            pages[first + i] = (struct naive_page){0};
        }
    }
}

TEST(a_space_agrees_with_a_table_of_pages_through_random_changes)
{
    struct space *space = space_open();
    struct naive_page pages[PAGES] = {0};
    uint64_t seed = 7;
    for (int step = 0; step < 2000; step++) {
        change_at_random(space, pages, &seed);
        size_t runs = 0;
        for (size_t i = 0; i < PAGES; i++) {
            uint64_t last = page(i + 1) - 1;
            uint8_t mark = pages[i].mark, fresh = step;
            assert_int_equal(space_is_free(space, page(i), page(i + 1)), !pages[i].mapped);
            assert_int_equal(space_read(space, last, &mark, 1), pages[i].protection != PROT_NONE);
            assert_int_equal(mark, pages[i].mark);
            assert_int_equal(space_write(space, last, &fresh, 1), pages[i].protection == RW);
            if (pages[i].protection == RW)
                pages[i].mark = fresh;
            runs += pages[i].mapped &&
                    !(i && pages[i - 1].mapped && pages[i - 1].protection == pages[i].protection);
        }
        assert_int_equal(space_mapping_count(space), runs);
    }
    space_close(space);
}

TEST(the_highest_gap_that_fits_is_found)
{
    struct space *space = space_open();
    space_map(space, (struct mapping){page(4), page(6), .protection = RW});
    space_map(space, (struct mapping){page(7), page(12), .protection = RW});
    assert_int_equal(space_find_free(space, GUEST_PAGE, page(0), page(10)), page(6));
    assert_int_equal(space_find_free(space, 2 * GUEST_PAGE, page(0), page(10)), page(2));
    assert_int_equal(space_find_free(space, 5 * GUEST_PAGE, page(0), page(10)), 0);
    space_close(space);
}

TEST(an_access_that_wraps_around_or_runs_off_a_mapping_copies_nothing)
{
    struct space *space = space_open();
    space_map(space, (struct mapping){page(0), page(1), .protection = RW});
    uint64_t word = UINT64_MAX;
    assert_false(space_write(space, page(1) - 4, &word, sizeof word));
    assert_false(space_write(space, UINT64_MAX - 3, &word, sizeof word));
    assert_int_equal(space_reach(space, page(0), UINT64_MAX, PROT_READ), GUEST_PAGE);
    assert_true(space_read(space, page(1) - 8, &word, sizeof word));
    assert_int_equal(word, 0);
    space_close(space);
}

TEST(pages_past_the_end_of_a_file_come_alive_when_it_grows)
{
    int file = memfd_create("space", 0);
    struct space *space = space_open();
    assert_int_equal(pwrite(file, "a", 1, 0), 1);
    struct mapped_files files = {0};
    struct mapping mapping = {page(0), page(2), RW, .shared = true};
    assert_int_equal(mapped_file_open(&files, file, &mapping.file), 0);
    assert_int_equal(space_map(space, mapping), 0);
    mapped_file_release(mapping.file);
    char byte = 0;
    assert_false(space_read(space, page(1), &byte, 1));

    assert_int_equal(pwrite(file, "b", 1, GUEST_PAGE), 1);
    space_refresh(space);
    assert_true(space_read(space, page(1), &byte, 1));
    assert_int_equal(byte, 'b');

    assert_int_equal(space_move(space, page(0), page(2), page(30)), 0);
    assert_true(space_write(space, page(30), "c", 1));
    assert_int_equal(pread(file, &byte, 1, 0), 1);
    assert_int_equal(byte, 'c');
    space_close(space);
    close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_space_agrees_with_a_table_of_pages_through_random_changes),
        cmocka_unit_test(the_highest_gap_that_fits_is_found),
        cmocka_unit_test(an_access_that_wraps_around_or_runs_off_a_mapping_copies_nothing),
        cmocka_unit_test(pages_past_the_end_of_a_file_come_alive_when_it_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
