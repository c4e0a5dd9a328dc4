/* Broadcasts and reductions of local data, against a serial fold over the ranks. */
#include <math.h>
#include <string.h>

#include "tests/ga/helpers.h"
#include "tests/ga/model/model.h"

static value sum(value a, value b) { return a + b; }
static value product(value a, value b) { return a * b; }
static value maximum(value a, value b) { return fmax(creal(a), creal(b)); }
static value minimum(value a, value b) { return fmin(creal(a), creal(b)); }
static value abs_maximum(value a, value b) { return fmax(cabs(a), cabs(b)); }
static value abs_minimum(value a, value b) { return fmin(cabs(a), cabs(b)); }
static value bit_or(value a, value b) { return (int)a | (int)b; }
static value bit_and(value a, value b) { return (int)a & (int)b; }
static value either(value a, value b) { return a != 0 || b != 0; }
static value both(value a, value b) { return a != 0 && b != 0; }

static const struct {
    const char *name;
    type_class types;
    value (*fold)(value, value);
} operators[] = {
    {"+", NUMERIC, sum},
    {"*", NUMERIC, product},
    {"max", ORDERED, maximum},
    {"min", ORDERED, minimum},
    {"absmax", ORDERED, abs_maximum},
    {"absmin", ORDERED, abs_minimum},
    {"or", INTEGER, bit_or},
    {"|", INTEGER, bit_or},
    {"bor", INTEGER, bit_or},
    {"&", INTEGER, bit_and},
    {"band", INTEGER, bit_and},
    {"||", INTEGER, either},
    {"lor", INTEGER, either},
    {"&&", INTEGER, both},
    {"land", INTEGER, both},
};

#define TYPED_GOP(upper, lower)                                                                    \
    (spelling == 1 ? GA_##upper##gop(x, n, op) : GA_Pgroup_##lower##gop(world, x, n, op))

/* Each reduction has three spellings. */
static void reduce(int spelling, int type, void *x, int n, const char *op) {
    int world = GA_Pgroup_get_world();
    switch (spelling == 0 ? 0 : type) {
    case C_INT: TYPED_GOP(I, i); break;
    case C_LONG: TYPED_GOP(L, l); break;
    case C_LONGLONG: TYPED_GOP(Ll, ll); break;
    case C_FLOAT: TYPED_GOP(F, f); break;
    case C_DBL: TYPED_GOP(D, d); break;
    case C_SCPL: TYPED_GOP(C, c); break;
    case C_DCPL: TYPED_GOP(Z, z); break;
    default: GA_Gop(type, x, n, op);
    }
}

static void check_reduction(const element_type *type, int op, int length) {
    test_context("%s of %d %s", operators[op].name, length, type->name);
    char *mine = allocate(length, type->size);
    value *expected = allocate(length, sizeof *expected);
    for (int rank = 0; rank < test_size; rank++) {
        for (int i = 0; i < length; i++) {
            value number = one_in(4) ? 0 : draw_value(type);
            if (rank == test_rank) type->store(mine + i * type->size, number);
            expected[i] = rank == 0 ? number : operators[op].fold(expected[i], number);
        }
    }
    reduce((int)draw(0, 2), type->code, mine, length, operators[op].name);
    for (int i = 0; i < length; i++) CHECK_NEAR(type->load(mine + i * type->size), expected[i], 0);
    free(mine);
    free(expected);
}

TEST(reductions_match_a_serial_fold) {
    static const int codes[] = {C_INT, C_LONG, C_LONGLONG, C_FLOAT, C_DBL, C_SCPL, C_DCPL};
    if (test_size < 2 || test_size > 6) SKIP("needs two to six ranks, for exact products");
    model_rng = test_shared_rng;
    for (int t = 0; t < COUNT_OF(codes); t++) {
        const element_type *type = type_with_code(codes[t]);
        for (int op = 0; op < COUNT_OF(operators); op++)
            if (operators[op].types & type->class) check_reduction(type, op, (int)draw(0, 40));
        check_reduction(type, 0, 40001);
    }
}

TEST(broadcast_reaches_all_from_any_root) {
    enum { LONGEST = 1000003 };
    unsigned char *bytes = allocate(LONGEST + 1, 1);
    static const int lengths[] = {0, 1, 13, 4097, LONGEST};
    for (int n = 0; n < COUNT_OF(lengths); n++) {
        int root = n % test_size;
        memset(bytes, 0, LONGEST + 1);
        for (int i = 0; test_rank == root && i <= lengths[n]; i++)
            bytes[i] = (unsigned char)(i % 251 + 1);
        if (n % 2)
            GA_Brdcst(bytes, lengths[n], root);
        else
            GA_Pgroup_brdcst(GA_Pgroup_get_world(), bytes, lengths[n], root);
        for (int i = 0; i < lengths[n]; i++) CHECK_EQ(bytes[i], i % 251 + 1);
        if (test_rank != root) CHECK_EQ(bytes[lengths[n]], 0);
    }
    free(bytes);
}

TEST(reduction_mistakes_are_reported) {
    double x = 1;
    EXPECT_ERROR(GA_Dgop(&x, 1, "mean"), "mean");
    EXPECT_ERROR(GA_Dgop(&x, 1, "&"), "&");
    EXPECT_ERROR(GA_Dgop(&x, -4, "+"), "-4");
    EXPECT_ERROR(GA_Gop(77, &x, 1, "+"), "77");
    EXPECT_ERROR(GA_Brdcst(&x, sizeof x, 99), "99");
}
