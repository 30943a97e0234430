#include "base/hash.h"
#include "profile/recording/address_map.h"
#include "test.h"

enum { WORD = 8, WORDS = 2048 };

TEST(ranges_agree_with_an_owner_for_each_word)
{
    struct address_map address_map = {0};
    uint32_t owners[WORDS] = {0};
    uint64_t seed = 3;
    for (uint32_t owner = 1; owner < 300; owner++) {
        uint64_t start = random_next(&seed) % WORDS, length = 1 + random_next(&seed) % 200;
        uint64_t end = MIN(start + length, WORDS);
        address_map_assign(&address_map, (struct owned_range){start * WORD, end * WORD, owner});
        while (start < end)
            owners[start++] = owner;
        for (uint64_t word = 0; word < WORDS; word++) {
            struct owned_range range = address_map_range_at(&address_map, word * WORD);
            assert_int_equal(range.owner, owners[word]);
            assert_in_range(word * WORD, range.start, range.end - 1);
        }
    }
    address_map_clear(&address_map);
}

TEST(freeing_a_block_spares_its_neighbour_from_the_same_place)
{
    struct address_map address_map = {0};
    address_map_add_block(&address_map, (struct owned_range){4000, 4200, 7});
    address_map_add_block(&address_map, (struct owned_range){4200, 4204, 7});
    address_map_remove_block(&address_map, 4000);
    assert_int_equal(address_map_block_at(&address_map, 4199).owner, 0);
    assert_int_equal(address_map_block_at(&address_map, 4207).owner, 7);
    assert_int_equal(address_map_block_at(&address_map, 4207).start, 4200);
    assert_int_equal(address_map_block_at(&address_map, 4208).owner, 0);
    address_map_clear(&address_map);
}

TEST(a_new_mapping_ends_the_blocks_under_it)
{
    struct address_map address_map = {0};
    address_map_add_block(&address_map, (struct owned_range){4000, 4200, 7});
    address_map_assign(&address_map, (struct owned_range){4096, UINT64_C(1) << 46, 1});
    assert_int_equal(address_map_block_at(&address_map, 4095).owner, 7);
    assert_int_equal(address_map_block_at(&address_map, 4096).owner, 0);
    address_map_clear(&address_map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_agree_with_an_owner_for_each_word),
        cmocka_unit_test(freeing_a_block_spares_its_neighbour_from_the_same_place),
        cmocka_unit_test(a_new_mapping_ends_the_blocks_under_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
