/* What the instructions that AVX2 cannot stand in for compute, as plain C on values. These functions know
 * nothing of registers, memory or merging. Any of them may write to the result beyond its lanes. */
#pragma once

#include "isa/x86/stub.h"

struct computation {
    /* The sources in the manual's order, from the destination if the instruction reads that. Any that it
     * lacks has the immediate in each element, so one function serves `vprold` and `vprolvd`. */
    const union x86_vector *a, *b, *c;
    uint8_t source_count, immediate;

    uint8_t length;      /* of its longest vector, in bytes */
    uint8_t lanes, size; /* The result has so many elements, of so many bytes. */
    uint8_t source_size; /* of an element of the last source */
    uint8_t chunk;       /* how many bytes it inserts, extracts or broadcasts */

    uint64_t active; /* a bit for each lane of the result that will be kept */
    uint32_t mxcsr;  /* for floating point: the mode to work in, and the flags raised */
    uint16_t flags;  /* the status flags, for those that read or change them */
};

typedef void vector_function(union x86_vector *restrict result, struct computation *in);

/* integers.c */
vector_function soft_absolute, soft_minimum, soft_maximum, soft_minimum_unsigned, soft_maximum_unsigned,
    soft_multiply, soft_multiply_add_low, soft_multiply_add_high, soft_dot_bytes, soft_dot_bytes_saturating,
    soft_dot_words, soft_dot_words_saturating, soft_block_differences, soft_compare, soft_compare_unsigned,
    soft_truncate, soft_saturate, soft_saturate_unsigned, soft_add_with_carry, soft_add_with_overflow;

/* bits.c */
vector_function soft_shift_left, soft_shift_right, soft_shift_signed, soft_shift_all_signed, soft_rotate_left,
    soft_rotate_right, soft_shift_pair_left, soft_shift_pair_right, soft_leading_zeros, soft_population,
    soft_ternary_logic, soft_test_any, soft_test_none, soft_select_bytes, soft_select_bits, soft_spread_mask,
    soft_join_masks, soft_test_masks, soft_or_test_masks;

/* shuffles.c */
vector_function soft_copy, soft_copy_second, soft_broadcast, soft_insert, soft_extract, soft_move_half,
    soft_insert_float, soft_align, soft_permute, soft_permute_over_index, soft_permute_over_table,
    soft_permute_pairs, soft_shuffle_pairs, soft_shuffle_quarters, soft_compress, soft_expand, soft_conflicts;

/* floats.c */
vector_function soft_to_signed, soft_to_unsigned, soft_chop_to_signed, soft_chop_to_unsigned,
    soft_from_signed, soft_from_unsigned, soft_exponent, soft_mantissa, soft_round, soft_reduce, soft_scale,
    soft_range, soft_fix_up, soft_classify, soft_order, soft_order_quietly;

/* galois.c */
vector_function soft_field_multiply, soft_affine, soft_affine_of_inverse, soft_carryless_multiply,
    soft_aes_encrypt, soft_aes_encrypt_last, soft_aes_decrypt, soft_aes_decrypt_last, soft_aes_unmix,
    soft_aes_assist;

/* sha.c */
vector_function soft_sha1_rounds, soft_sha1_next_e, soft_sha1_message_1, soft_sha1_message_2,
    soft_sha256_rounds, soft_sha256_message_1, soft_sha256_message_2;
