#include <string.h>
#include <sys/mman.h>

#include "macdecls.h"
#include "tests/support/harness.h"

/* The call must fail, and say `part`. */
#define EXPECT_REFUSAL(call, part)                                                                 \
    do {                                                                                           \
        CAPTURE(stderr, CHECK(!(call)));                                                           \
        CHECK_CONTAINS(test_captured(), part);                                                     \
    } while (0)

typedef struct {
    Integer handle;
    unsigned char *data;
    int64_t bytes;
    unsigned char mark;
} block;

static void *pointer_to(Integer handle) {
    void *pointer = NULL;
    CHECK(MA_get_pointer(handle, &pointer));
    return pointer;
}

static block make_block(bool on_stack, int alignment) {
    test_rng *rng = &test_own_rng;
    Integer type = (Integer)test_random_int(rng, MT_FIRST, MT_LAST);
    Integer count = (Integer)test_random_int(rng, 0, 300);
    int64_t size = MA_sizeof(type, 1, MT_CHAR);
    block made = {.bytes = count * size, .mark = (unsigned char)test_random_bits(rng)};
    MA_AccessIndex index;
    CHECK((on_stack ? MA_push_get : MA_alloc_get)(type, count, "random", &made.handle, &index));
    made.data = pointer_to(made.handle);
    CHECK_EQ((intptr_t)MA_get_mbase(type) + index * size, (intptr_t)made.data);
    if (size <= 16) CHECK_EQ((uintptr_t)made.data % alignment, 0);
    memset(made.data, made.mark, made.bytes);
    return made;
}

static void check_contents(const block *live) {
    for (int64_t i = 0; i < live->bytes; i++) CHECK_EQ(live->data[i], live->mark);
}

TEST(ma_blocks_keep_their_contents_and_all_space_comes_back) {
    enum { MOST = 600 };
    static block heap[MOST], stack[MOST];
    for (int exponent = 7; exponent >= 0; exponent -= 7) {
        CHECK(MA_init(MT_DBL, 1000000, 1000000) && MA_set_numalign(exponent));
        Integer room = MA_inquire_avail(MT_CHAR);
        int on_heap = 0, on_stack = 0;
        for (int step = 0; step < 6000 || on_heap || on_stack; step++) {
            int64_t choice = test_random_int(&test_own_rng, step < 6000 ? 0 : 6, 9);
            if (choice < 3 && on_heap < MOST) heap[on_heap++] = make_block(false, 1 << exponent);
            if (choice >= 3 && choice < 6 && on_stack < MOST)
                stack[on_stack++] = make_block(true, 1 << exponent);
            if (choice >= 6 && choice < 8 && on_heap) {
                block *victim = &heap[test_random_int(&test_own_rng, 0, on_heap - 1)];
                check_contents(victim);
                CHECK(MA_free_heap(victim->handle));
                *victim = heap[--on_heap];
            }
            if (choice >= 8 && on_stack) {
                check_contents(&stack[--on_stack]);
                CHECK(MA_pop_stack(stack[on_stack].handle));
            }
        }
        CHECK_EQ(MA_inquire_avail(MT_CHAR), room);
    }
}

TEST(ma_inquiries_give_sizes_that_can_be_allocated) {
    Integer low, high, top, all;
    CHECK(MA_init(MT_DBL, 10000, 20000));
    CHECK(MA_inquire_stack(MT_DBL) >= 10000 && MA_inquire_stack(MT_DBL) < 11000);
    CHECK(MA_inquire_heap(MT_DBL) >= 20000 && MA_inquire_heap(MT_DBL) < 21000);

    CHECK(MA_push_stack(MT_DBL, 15000, "past the partition", &top));
    CHECK_EQ(MA_inquire_stack(MT_DBL), 0);
    CHECK(MA_inquire_heap(MT_DBL) >= 20000);
    CHECK_EQ(MA_inquire_heap_check_stack(MT_DBL), MA_inquire_avail(MT_DBL));
    CHECK(MA_allocate_heap(MT_DBL, MA_inquire_avail(MT_DBL), "the rest", &all));
    EXPECT_REFUSAL(MA_push_stack(MT_DBL, 100, "too much", &low), "block 'too much' needs");
    CHECK(MA_free_heap(all) && MA_pop_stack(top));

    CHECK(MA_allocate_heap(MT_DBL, 25000, "low", &low));
    CHECK(MA_allocate_heap(MT_DBL, 10, "high", &high));
    CHECK_EQ(MA_inquire_stack_check_heap(MT_DBL), MA_inquire_stack_no_partition(MT_DBL));
    CHECK(MA_inquire_stack_check_heap(MT_DBL) < MA_inquire_stack(MT_DBL));
    CHECK(MA_free_heap(low));
    CHECK(MA_inquire_heap(MT_DBL) >= 20000 && MA_inquire_heap(MT_DBL) < 21000);
    CHECK(MA_inquire_heap_no_partition(MT_DBL) > 24900 && MA_inquire_avail(MT_DBL) < 7000);
    CHECK(MA_allocate_heap(MT_DBL, MA_inquire_heap_no_partition(MT_DBL), "in the hole", &low));
    CHECK(MA_free_heap(high) && MA_free_heap(low));
}

TEST(ma_frees_part_of_a_block_and_many_at_once) {
    Integer a, b, c;
    CHECK(MA_init(MT_DBL, 1000, 1000) && MA_allocate_heap(MT_DBL, 1000, "a", &a));
    Integer room = MA_inquire_avail(MT_DBL);
    CHECK(MA_free_heap_piece(a, 400));
    CHECK_EQ(MA_inquire_avail(MT_DBL), room + 400);
    memset(pointer_to(a), 0, 600 * sizeof(double));
    CHECK(MA_verify_allocator_stuff() && MA_free_heap_piece(a, 600));

    CHECK(MA_push_stack(MT_INT, 5, "a", &a) && MA_push_stack(MT_INT, 5, "b", &b));
    CHECK(MA_push_stack(MT_INT, 5, "c", &c) && MA_chop_stack(b));
    EXPECT_REFUSAL(MA_pop_stack(c), "not that of a live block");
    CHECK(MA_pop_stack(a));
}

TEST(ma_reuses_freed_space_exactly) {
    test_rng *rng = &test_own_rng;
    for (int trial = 0; trial < 200; trial++) {
        Integer type = (Integer)test_random_int(rng, MT_FIRST, MT_LAST);
        Integer count = (Integer)test_random_int(rng, 0, 99), below, freed, above, rest;
        CHECK(MA_set_numalign((Integer)test_random_int(rng, 0, 8)) && MA_init(MT_DBL, 100, 1000));
        CHECK(MA_allocate_heap(MT_CHAR, (Integer)test_random_int(rng, 0, 99), "below", &below));
        CHECK(MA_allocate_heap(type, count, "freed", &freed));
        CHECK(MA_allocate_heap(MT_CHAR, 1, "above", &above));
        CHECK(MA_push_stack(MT_CHAR, MA_inquire_avail(MT_CHAR), "the rest", &rest));
        void *place = pointer_to(freed);
        CHECK(MA_free_heap(freed));
        Integer most = MA_inquire_heap_no_partition(type);
        CHECK(most >= count && MA_inquire_heap(type) >= count);
        EXPECT_REFUSAL(MA_allocate_heap(type, most + 1, "too long", &freed), "needs");
        CHECK(MA_allocate_heap(type, trial % 2 ? most : count, "again", &freed));
        CHECK(pointer_to(freed) == place && MA_verify_allocator_stuff());
        CHECK(MA_free_heap(above) && MA_free_heap(freed) && MA_free_heap(below));
        CHECK(MA_pop_stack(rest));
    }
    CHECK(MA_set_numalign(0));
}

TEST(ma_chop_checks_only_the_block_that_it_names) {
    Integer named, later;
    CHECK(MA_init(MT_DBL, 100, 100) && MA_push_stack(MT_INT, 10, "named", &named));
    CHECK(MA_push_stack(MT_INT, 0, "later", &later));
    *(int *)pointer_to(later) = 0;
    EXPECT_REFUSAL(MA_chop_stack(later), "past the end of block 'later'");
    CHECK(MA_chop_stack(named));
}

static char heard[256];
static void hear(char *message, Integer code) {
    snprintf(heard, sizeof heard, "%s (%ld)", message, (long)code);
}

TEST(ma_hands_hard_failures_to_the_callback) {
    CHECK(MA_init(MT_DBL, 100, 100));
    MA_set_error_callback(hear);
    EXPECT_REFUSAL(MA_free_heap(77), "handle 77");
    CHECK_STR_EQ(heard, "");
    MA_set_hard_fail(MA_TRUE);
    EXPECT_REFUSAL(MA_free_heap(77), "handle 77");
    CHECK_STR_EQ(heard, "handle 77 is not that of a live block (0)");
    MA_set_hard_fail(MA_FALSE);
    MA_set_error_callback(NULL);
}

TEST(ma_names_the_cause_of_each_misuse) {
    Integer a, b, c;
    CHECK(MA_init(MT_CHAR, MA_DEFAULT_SPACE, MA_DEFAULT_SPACE));
    CHECK(MA_push_stack(MT_CHAR, 5, "lower", &a) && MA_push_stack(MT_CHAR, 5, "upper", &b));
    EXPECT_REFUSAL(MA_pop_stack(a), "'lower' is not on top of the stack: 'upper' is");
    EXPECT_REFUSAL(MA_free_heap(a), "'lower' is on the stack");
    EXPECT_REFUSAL(MA_push_stack(7, 1, "c", &c), "type 7");
    EXPECT_REFUSAL(MA_push_stack(MT_DBL, -1, "c", &c), "-1 is not a possible number");
    EXPECT_REFUSAL(MA_init(MT_DBL, 1, 1), "in use");

    char *data = pointer_to(b), saved = data[5];
    data[5] = 'x';
    EXPECT_REFUSAL(MA_pop_stack(b), "past the end of block 'upper'");
    CHECK(!MA_set_auto_verify(MA_TRUE));
    EXPECT_REFUSAL(MA_allocate_heap(MT_DBL, 1, "c", &c), "past the end of block 'upper'");
    CHECK(MA_set_auto_verify(MA_FALSE) && MA_set_error_print(MA_FALSE));
    CAPTURE(stderr, CHECK(!MA_verify_allocator_stuff()));
    CHECK_STR_EQ(test_captured(), "");

    CHECK(!MA_set_hard_fail(MA_TRUE) && !MA_set_error_print(MA_TRUE));
    EXPECT_FATAL(MA_pop_stack(b), "MA_pop_stack: the program wrote past the end");
    CHECK(MA_set_hard_fail(MA_FALSE));
    data[5] = saved;
    CHECK(MA_chop_stack(a));
}

TEST(ma_prints_blocks_and_peaks) {
    Integer a;
    CHECK(MA_init(MT_DBL, 100, 100));
    MA_trace(MA_TRUE);
    CAPTURE(stdout, MA_push_stack(MT_DBL, 17, "a name of more than thirty-one letters", &a));
    MA_trace(MA_FALSE);
    CHECK_CONTAINS(test_captured(), "MA_push_stack: stack block 'a name of more than thirty-one'");
    CAPTURE(stdout, MA_summarize_allocated_blocks());
    CHECK_CONTAINS(test_captured(), "17 elements of type double");
    CHECK(MA_pop_stack(a));
    CAPTURE(stdout, MA_print_stats(MA_TRUE));
    CHECK_CONTAINS(test_captured(), "blocks at most                    0              1");
}

TEST(ma_leaves_no_large_numbers_or_nans_in_freed_space) {
    Integer a;
    CHECK(MA_init(MT_DBL, 1000, 0));
    for (Integer count = 1; count < 500; count++)
        CHECK(MA_push_stack(MT_DBL, count, "small", &a) && MA_pop_stack(a));
    CHECK(MA_push_stack(MT_DBL, 1000, "over the old guards", &a));
    for (int k = 0; k < 1000; k++) CHECK_NEAR(((double *)pointer_to(a))[k], 0, 1e-200);
    for (int k = 0; k < 2000; k++) CHECK_NEAR(((float *)pointer_to(a))[k], 0, 1e-25);
    CHECK(MA_pop_stack(a));
}

TEST(ma_sizes_round_up) {
    CHECK_EQ(MA_sizeof(MT_CHAR, 9, MT_DBL), 2);
    CHECK_EQ(MA_sizeof(MT_F_DCPL, 3, MT_F_BYTE), 48);
    CHECK_EQ(MA_sizeof(MT_F_LOG, 3, MT_F_INT), 3);
    Integer a;
    CHECK(MA_init(MT_DBL, 100, 100));
    Integer before = MA_inquire_avail(MT_CHAR);
    CHECK(MA_push_stack(MT_DCPL, 1, "a", &a));
    CHECK(before - MA_inquire_avail(MT_CHAR) <= 16 + MA_sizeof_overhead(MT_CHAR));
    CHECK(MA_pop_stack(a));
}

TEST(ma_arena_takes_memory_only_where_touched) {
    enum { PAGES = 1024, PAGE = 4096 };
    Integer a;
    CHECK(MA_init(MT_DBL, 1 << 27, 1 << 27) && MA_push_stack(MT_DBL, 1 << 27, "1 GiB", &a));
    char *middle = (char *)pointer_to(a) + (1 << 29);
    unsigned char resident[PAGES] = {0};
    CHECK(mincore(middle - (uintptr_t)middle % (1 << 16), (size_t)PAGES * PAGE, resident) == 0);
    for (int page = 0; page < PAGES; page++) CHECK_EQ(resident[page] & 1, 0);
    CHECK(MA_pop_stack(a));
}

TEST(an_index_reaches_its_block_through_the_base_array) {
    Integer handle;
    MA_AccessIndex index;
    CHECK(MA_init(MT_DBL, 100, 100) && MA_push_get(MT_DBL, 3, "doubles", &handle, &index));
    CHECK((uintptr_t)ma_cb_dbl + index * sizeof *ma_cb_dbl == (uintptr_t)pointer_to(handle));
    CHECK(MA_pop_stack(handle) && MA_push_get(MT_DCPL, 3, "complex", &handle, &index));
    CHECK((uintptr_t)ma_cb_dcpl + index * sizeof *ma_cb_dcpl == (uintptr_t)pointer_to(handle));
    CHECK(MA_pop_stack(handle));
}
