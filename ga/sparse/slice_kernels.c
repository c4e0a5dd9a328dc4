/* Multiplying by slices. */
#include <math.h>

#include "ga/sparse/slices.h"
#include "ga/sparse/typed.h"
#include "ga/tensor/fortran.h"

enum { PREFETCH_BYTES = 2048 };

#define T float
#define SUFFIX float
#include "ga/sparse/slice_kernels.inc"
#define T double
#define SUFFIX double
#include "ga/sparse/slice_kernels.inc"

#define COMPLEX
#define T float _Complex
#define SUFFIX complex_float
#include "ga/sparse/slice_kernels.inc"
#define T double _Complex
#define SUFFIX complex_double
#include "ga/sparse/slice_kernels.inc"
#undef COMPLEX

bool slices_multiply(grt_type type, const sliced_block *sliced, int64_t first, int64_t end,
                     const void *x, void *y) {
    return for_type(type, multiply_float, multiply_double, multiply_complex_float,
                    multiply_complex_double)(sliced, first, end, x, y);
}
