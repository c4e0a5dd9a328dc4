#include <stdlib.h>
#include <string.h>

#include "tests/tensors/model.h"

static void start_any_type(int trial) {
    trial_start(trial);
    if (trial % 9 == 8) trial_type = trial % 2 ? C_INT : C_LONG;
}

static void random_trial(int terms) {
    model_contraction c = random_contraction(terms);
    for (int t = A; t < OPERANDS; t++) {
        if (pick(0, 2))
            place_whole(&c, t, pick(0, 1) ? REGULAR : pick(0, LAYOUT_COUNT - 1));
        else
            place_in_view(&c, t);
    }
    CHECK_OK(run_contraction(&c));
    check_result(&c, 0);
}

TEST(random_formulas) {
    for (int i = 0; i < (test_size == 1 ? 400 : 90); i++) {
        start_any_type(i);
        random_trial(i % 3 ? 300 : 15000);
    }
}

TEST_ON_REQUEST(soak_tensors) {
    const char *seconds = getenv("GA_SOAK_SECONDS");
    double end = MPI_Wtime() + (seconds ? strtod(seconds, NULL) : 10);
    for (int i = 0, more = 1; more; i++) {
        start_any_type(i);
        (i % 5 ? random_trial : sparse_trial)((int[]){50, 2000, 30000, 400000}[pick(0, 3)]);
        more = MPI_Wtime() < end;
        GA_Brdcst(&more, sizeof more, 0);
    }
}

/* Each passes the bounds of the tiles, and between nodes those of the buffers too. */
TEST(large_contractions_of_each_kind) {
    static const struct {
        const char *formula;
        int extent[7];
    } kinds[] = {
        {"acbd,efcd->efab", {25, 23, 21, 26, 9, 13}}, /* a ladder */
        {"abcd,abef->efcd", {37, 19, 31, 18, 8, 9}},  /* the largest operand is cut along a sum */
        {"ab,ac->bc", {700, 330, 210}},               /* the same, with a result to add in turns */
        {"abcd,ebcd->ae", {7, 40, 33, 35, 5}},        /* a small result */
        {"dega,gfbc->abcdef", {7, 6, 9, 11, 5, 13, 6}}, /* a short sum */
        {"abcd,ea->debc", {21, 25, 18, 30, 3}},         /* few columns */
        {"bca,dba->cda", {37, 30, 50, 45}},             /* the batch index is the fastest */
        {"abc,acd->abd", {9000, 4, 5, 6}},              /* many small products */
        {"abcd,db->ca", {30, 21, 25, 19}},              /* a matrix and a vector */
        {"ac,db->abcd", {23, 19, 27, 25}},              /* an outer product */
        {"abcd->dbca", {30, 17, 19, 33}},
        {"abcd->dcba", {24, 17, 19, 36}}, /* equal blocks, which cut both fastest axes */
        {"abcd->ca", {30, 17, 19, 33}}};
    int count = sizeof kinds / sizeof *kinds, first_type = pick(0, 3);
    for (int i = 0; i < count; i++) {
        trial_start(first_type + i);
        model_contraction c = contraction_of(kinds[i].formula, kinds[i].extent);
        if (c.alpha == 0) c.alpha = 2;
        for (int t = A; t < OPERANDS; t++)
            place_whole(&c, t, pick(0, 2) ? REGULAR : pick(0, LAYOUT_COUNT - 1));
        CHECK_OK(run_contraction(&c));
        check_result(&c, 200);
    }
}

/* Results that bypass the caches, and a B that passes the panel's bound. */
TEST(large_results) {
    if (test_size > 1) SKIP("one rank must have all of it");
    const char *formulas[] = {"abcd->dcba", "abcd->bacd", "abe,ced->dbca", "abe,cde->cdab",
                              "abcd->dacb"};
    const int extents[][5] = {{31, 29, 27, 23},
                              {9, 11, 61, 97},
                              {29, 23, 27, 31, 3},
                              {12, 13, 31, 33, 300},
                              {37, 23, 47, 15}};
    for (int i = 0; i < 5; i++) {
        trial_start(1);
        model_contraction c = contraction_of(formulas[i], extents[i]);
        c.alpha = 1 + i % 2, c.beta = 0, c.conjugate = 0;
        for (int t = A; t < OPERANDS; t++) place_whole(&c, t, REGULAR);
        CHECK_OK(run_contraction(&c));
        check_result(&c, 2000);
    }
}

/* Odd extents, so that the blocks of each array cut the other's fast axes unequally. */
TEST(permutations_between_unequal_blocks) {
    const char *formulas[] = {"abcd->dcba", "abcd->badc", "abcd->cdab", "abcd->bacd"};
    for (int i = 0; i < 8; i++) {
        trial_start(i / 2);
        const int ends = 2 * pick(10, 12) + 1;
        model_contraction c =
            contraction_of(formulas[pick(0, 1) * i % 4], (int[]){ends, pick(11, 15), 14, ends});
        c.alpha = pick(1, 2), c.beta = pick(0, 2), c.conjugate = 0;
        for (int t = A; t < OPERANDS; t++) place_whole(&c, t, pick(0, 1) ? REGULAR : IRREGULAR);
        CHECK_OK(run_contraction(&c));
        check_result(&c, 0);
    }
}

TEST(the_output_may_be_an_input) {
    const char *formulas[] = {"abc->cba", "abc,dc->abd", "dbc,ab->dac", "abc,cba->abc", "aab->b"};
    for (int i = 0; i < 10; i++) {
        start_any_type(i);
        int n = pick(2, 9);
        model_contraction c = contraction_of(formulas[i % 5], (int[]){n, n, n, n});
        for (int t = A; t < C; t++) place_whole(&c, t, pick(0, LAYOUT_COUNT - 1));
        c.operand[C].view = c.operand[A].view;
        c.operand[C].all = c.operand[A].all;
        if (i % 5 == 4) c.operand[C].view.ndim = 1;
        CHECK_OK(run_contraction(&c));
        check_result(&c, 0);
    }
}

TEST(subgroups_contract_at_the_same_time) {
    int world = GA_Pgroup_get_default(), half = GA_Pgroup_split_irreg(world, test_rank % 2);
    for (int i = 0; i < 12 + 3 * (test_rank % 2); i++) {
        start_any_type(i + test_rank % 2);
        trial_group = half;
        random_trial(3000);
    }
    trial_end();
    GA_Pgroup_destroy(half);
}

TEST(mirrored_operands) {
    for (int mirrored = 1; mirrored < 8; mirrored++) {
        trial_start(mirrored);
        model_contraction c = contraction_of("abc,dcb->da", (int[]){5, 31, 40, 4});
        for (int t = A; t < OPERANDS; t++) {
            trial_group = mirrored >> t & 1 ? GA_Pgroup_get_mirror() : GA_Pgroup_get_world();
            place_whole(&c, t, REGULAR);
        }
        CHECK_OK(run_contraction(&c));
        check_result(&c, 0);
    }
}

TEST(the_same_call_gives_the_same_bits) {
    const char *formulas[] = {"abc,abd->cd", "abc->c", "ac,ad->cd"};
    const int extents[][4] = {{90, 70, 5, 6}, {90, 70, 5}, {900, 0, 260, 270}};
    for (int i = 0; i < 3; i++) {
        trial_start(2 * (i % 2));
        model_contraction c = contraction_of(formulas[i], extents[i]);
        c.alpha = 0.3, c.beta = 0;
        for (int t = A; t < OPERANDS; t++) place_whole(&c, t, REGULAR);
        write_array(c.operand[A].view.array, random_model(c.operand[A].all.rows, 1));
        CHECK_OK(run_contraction(&c));
        model first = read_array(c.operand[C].view.array);
        for (int again = 0; again < 2; again++) {
            CHECK_OK(run_contraction(&c));
            CHECK_SAME(read_array(c.operand[C].view.array), first);
        }
    }
}

static void check_spelling(const char *spelling, const char *meaning, const int extent[]) {
    trial_start(1);
    model_contraction c = contraction_of(meaning, extent);
    c.alpha = 1, c.beta = 0, c.conjugate = 0;
    for (int t = A; t < OPERANDS; t++) place_whole(&c, t, REGULAR);
    test_context("%s", spelling);
    CHECK_OK(GAX_Contract(spelling, NULL, c.operand[A].view.array,
                          c.has_b ? c.operand[B].view.array : GAX_NO_ARRAY, NULL,
                          c.operand[C].view.array));
    check_result(&c, 0);
}

TEST(formulas_are_spelled_as_in_numpy) {
    const int extent[] = {2, 3, 4, 5, 6, 1};
    check_spelling(" i k, k j -> j i ", "ac,cb->ba", extent);
    check_spelling("jk,kI", "ac,cb->ba", extent);
    check_spelling("ii", "cc->", extent);
    check_spelling("ba", "ba->ab", extent);
    check_spelling("...ik,...kj", "deac,ecb->deab", extent);
    check_spelling("i...k,k...->...i", "adec,cdf->dea", extent);
    check_spelling(",i->i", ",c->c", extent);
}

TEST(patches_conjugates_and_local_memory) {
    trial_start(1);
    model_contraction c = contraction_of("abc,cb->ba", (int[]){7, 5, 6});
    c.conjugate = GAX_CONJUGATE_B, c.alpha = I, c.beta = 0;
    for (int t = A; t < OPERANDS; t++) place_whole(&c, t, pick(0, LAYOUT_COUNT - 1));
    GAX_View *a = &c.operand[A].view, *b = &c.operand[B].view, *result = &c.operand[C].view;
    CHECK_OK(GAX_Contract_conjugate(c.formula, GAX_CONJUGATE_B, element_of(I), a->array, b->array,
                                    NULL, result->array));
    check_result(&c, 0);

    c.operand[C].all = expected_result(&c);
    c.beta = c.extent[0] = 3;
    CHECK_OK(GAX_View_slice(a, 0, 1, 3, 1));
    CHECK_OK(GAX_View_slice(result, 1, 4, 3, 1));
    CHECK_OK(GAX_Contract_patch(
        c.formula, c.conjugate, element_of(I), a->array, (int64_t[]){1, 0, 0}, (int64_t[]){3, 4, 5},
        b->array, NULL, NULL, element_of(3), result->array, (int64_t[]){0, 4}, (int64_t[]){4, 6}));
    check_result(&c, 0);

    c.operand[C].all = expected_result(&c);
    size_t bytes = c.operand[B].all.rows * sizeof(double complex);
    char *unaligned = (char *)trial_memory(bytes + 1) + 1;
    GAX_View memory;
    CHECK_OK(GAX_View_memory(memcpy(unaligned, c.operand[B].all.at, bytes), C_DCPL, 2, b->shape,
                             &memory));
    CHECK_OK(GAX_Contract_views(c.formula, c.conjugate, element_of(I), a, &memory, element_of(3),
                                result));
    check_result(&c, 0);
}

TEST(an_empty_sum_only_scales) {
    trial_start(0);
    model start = small_integers(4, 3);
    int g_c = array_of(start), g_a = array_shaped(3, (int[]){4, 0, 3}, REGULAR);
    CHECK_OK(GAX_Contract("ikj->ij", NULL, g_a, GAX_NO_ARRAY, element_of(2), g_c));
    CHECK_SAME(read_array(g_c), combined(2, start, 0, start));
    CHECK_OK(GAX_Contract("ikj,ij->ikj", NULL, g_a, g_c, NULL, g_a));
}

TEST(an_infinity_spoils_only_its_own_sums) {
    const char *formulas[] = {"ab,cb->ac", "ab,a->", "ab->b", "ab->ba"};
    for (int i = 0; i < 4; i++) {
        trial_start(i < 2 ? 0 : 1);
        model_contraction c = contraction_of(formulas[i], (int[]){5, 11, 3});
        c.alpha = 1, c.beta = 0, c.conjugate = 0;
        for (int t = A; t < OPERANDS; t++) place_whole(&c, t, REGULAR);
        for (int t = A; t <= c.has_b; t++) {
            model all = c.operand[t].all;
            for (int e = 0; e < all.rows; e++) all.at[e] = e == 2 && t == c.has_b ? INFINITY : 1;
            write_array(c.operand[t].view.array, all);
        }
        CHECK_OK(run_contraction(&c));
        model got = read_array(c.operand[C].view.array);
        int infinite = 0;
        for (int e = 0; e < got.rows * got.columns; e++) {
            CHECK(!isnan(creal(got.at[e])) && cimag(got.at[e]) == 0);
            infinite += isinf(creal(got.at[e])) != 0;
        }
        CHECK_EQ(infinite, i == 0 ? 5 : 1);
    }
}
