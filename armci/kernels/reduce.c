#include "armci/kernels/reduce.h"

#include <complex.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "armci/base/status.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define COMBINER(name, T, result)                                                                  \
    static void name(void *into, const void *from, int64_t count) {                                \
        for (int64_t i = 0; i < count; i++) {                                                      \
            T a = ((T *)into)[i], b = ((const T *)from)[i];                                        \
            ((T *)into)[i] = (T)(result);                                                          \
        }                                                                                          \
    }

/* U is the type of sums and magnitudes: for integers an unsigned one, where overflow is defined. */
#define ARITHMETIC(suffix, T, U, magnitude)                                                        \
    COMBINER(sum_##suffix, T, (U)a + (U)b)                                                         \
    COMBINER(product_##suffix, T, ((U)a) * (U)b)                                                   \
    COMBINER(abs_max_##suffix, T, magnitude(a) < magnitude(b) ? magnitude(b) : magnitude(a))       \
    COMBINER(abs_min_##suffix, T, magnitude(b) < magnitude(a) ? magnitude(b) : magnitude(a))

#define ORDERED(suffix, T, U, magnitude)                                                           \
    ARITHMETIC(suffix, T, U, magnitude)                                                            \
    COMBINER(max_##suffix, T, a < b ? b : a)                                                       \
    COMBINER(min_##suffix, T, b < a ? b : a)

#define INTEGER(suffix, T)                                                                         \
    ORDERED(suffix, T, uint64_t, integer_magnitude)                                                \
    COMBINER(bit_and_##suffix, T, (a & b))                                                         \
    COMBINER(bit_or_##suffix, T, a | b)                                                            \
    COMBINER(logical_and_##suffix, T, (a && b))                                                    \
    COMBINER(logical_or_##suffix, T, a || b)
/* NOLINTEND(bugprone-macro-parentheses) */

static uint64_t integer_magnitude(int64_t x) { return x < 0 ? -(uint64_t)x : (uint64_t)x; }

INTEGER(int8, int8_t)
INTEGER(int16, int16_t)
INTEGER(int32, int32_t)
INTEGER(int64, int64_t)
ORDERED(float, float, float, fabsf)
ORDERED(double, double, double, fabs)
ORDERED(long_double, long double, long double, fabsl)
ARITHMETIC(complex_float, float complex, float complex, cabsf)
ARITHMETIC(complex_double, double complex, double complex, cabs)
ARITHMETIC(complex_long_double, long double complex, long double complex, cabsl)

#define ARITHMETIC_ROW(suffix)                                                                     \
    [GRT_SUM] = sum_##suffix, [GRT_PRODUCT] = product_##suffix, [GRT_ABS_MAX] = abs_max_##suffix,  \
    [GRT_ABS_MIN] = abs_min_##suffix
#define ORDERED_ROW(suffix)                                                                        \
    ARITHMETIC_ROW(suffix), [GRT_MAX] = max_##suffix, [GRT_MIN] = min_##suffix
#define INTEGER_ROW(suffix)                                                                        \
    ORDERED_ROW(suffix), [GRT_BIT_AND] = bit_and_##suffix, [GRT_BIT_OR] = bit_or_##suffix,         \
                         [GRT_LOGICAL_AND] = logical_and_##suffix,                                 \
                         [GRT_LOGICAL_OR] = logical_or_##suffix

static grt_combiner *const combiners[GRT_TYPE_COUNT][GRT_REDUCTION_COUNT] = {
    [GRT_INT8] = {INTEGER_ROW(int8)},
    [GRT_INT16] = {INTEGER_ROW(int16)},
    [GRT_INT32] = {INTEGER_ROW(int32)},
    [GRT_INT64] = {INTEGER_ROW(int64)},
    [GRT_FLOAT] = {ORDERED_ROW(float)},
    [GRT_DOUBLE] = {ORDERED_ROW(double)},
    [GRT_LONG_DOUBLE] = {ORDERED_ROW(long_double)},
    [GRT_COMPLEX_FLOAT] = {ARITHMETIC_ROW(complex_float)},
    [GRT_COMPLEX_DOUBLE] = {ARITHMETIC_ROW(complex_double)},
    [GRT_COMPLEX_LONG_DOUBLE] = {ARITHMETIC_ROW(complex_long_double)},
};

enum { SPELLINGS = 3 };
static const char *const spellings[GRT_REDUCTION_COUNT][SPELLINGS] = {
    [GRT_SUM] = {"+"},
    [GRT_PRODUCT] = {"*"},
    [GRT_MAX] = {"max"},
    [GRT_MIN] = {"min"},
    [GRT_ABS_MAX] = {"absmax"},
    [GRT_ABS_MIN] = {"absmin"},
    [GRT_BIT_AND] = {"&", "band"},
    [GRT_BIT_OR] = {"|", "bor", "or"},
    [GRT_LOGICAL_AND] = {"&&", "land"},
    [GRT_LOGICAL_OR] = {"||", "lor"},
};

int grt_parse_reduction(const char *name, grt_reduction *op) {
    if (!name) return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the operator is a null pointer");
    size_t length = strlen(name);
    while (length && name[length - 1] == ' ') length--;
    for (*op = 0; *op < GRT_REDUCTION_COUNT; ++*op)
        for (int i = 0; i < SPELLINGS && spellings[*op][i]; i++)
            if (strlen(spellings[*op][i]) == length &&
                !strncasecmp(spellings[*op][i], name, length))
                return 0;
    return GRT_FAIL(ARMCIX_ERR_ARGUMENT,
                    "the operator \"%s\" is unknown; allowed: + * max min absmax absmin, and for "
                    "integers or & | && || band bor land lor",
                    name);
}

int reduction_find(grt_reduction op, grt_type type, grt_combiner **combine) {
    *combine = type == GRT_OPAQUE ? NULL : combiners[type][op];
    if (*combine) return 0;
    return GRT_FAIL(ARMCIX_ERR_TYPE, "the operator \"%s\" is not defined for %s values",
                    spellings[op][0], type == GRT_OPAQUE ? "such" : grt_types[type].name);
}

MPI_Op reduction_mpi_op(grt_reduction op, grt_type type) {
    /* Complex numbers have no order, and some MPIs' vector code saturates narrow integers. */
    if (type < GRT_INT32 || (grt_types[type].part != type && op > GRT_PRODUCT)) return MPI_OP_NULL;
    const MPI_Op ops[GRT_REDUCTION_COUNT] = {MPI_SUM, MPI_PROD, MPI_MAX, MPI_MIN,  MPI_MAX,
                                             MPI_MIN, MPI_BAND, MPI_BOR, MPI_LAND, MPI_LOR};
    return ops[op];
}
