#include "ga/sparse/vector_kernels.h"

#include <math.h>

#include "ga/sparse/typed.h"
#include "ga/tensor/fortran.h"

/* Runs a statement for each i below n, with the number l of a partial sum. A compiler may not
 * reorder one sum, but it can put several in a vector register. */
enum { PARTIAL_SUMS = 16 };
/* NOLINTBEGIN(bugprone-macro-parentheses): it takes a statement */
#define EACH_WITH_LANE(n, statement)                                                               \
    do {                                                                                           \
        int64_t base = 0;                                                                          \
        for (; base + PARTIAL_SUMS <= (n); base += PARTIAL_SUMS) {                                 \
            _Pragma("GCC unroll 4") for (int64_t l = 0; l < PARTIAL_SUMS; l++) {                   \
                int64_t i = base + l;                                                              \
                statement                                                                          \
            }                                                                                      \
        }                                                                                          \
        for (int64_t i = base, l = 0; i < (n); i++, l++) statement                                 \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

#define T float
#define SUFFIX float
#include "ga/sparse/vector_kernels.inc"
#define T double
#define SUFFIX double
#include "ga/sparse/vector_kernels.inc"

#define COMPLEX
#define T float _Complex
#define SUFFIX complex_float
#include "ga/sparse/vector_kernels.inc"
#define T double _Complex
#define SUFFIX complex_double
#include "ga/sparse/vector_kernels.inc"
#undef COMPLEX

const vector_kernels *vector_kernels_of(grt_type type) {
    return for_type(type, &kernels_float, &kernels_double, &kernels_complex_float,
                    &kernels_complex_double);
}
