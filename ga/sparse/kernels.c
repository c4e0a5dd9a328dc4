#include "ga/sparse/kernels.h"

#include <math.h>

#include "ga/sparse/typed.h"

#define SAME_PART(a, b) ((a) == (b) || (isnan(a) && isnan(b)))

#define INTEGER
#define T uint8_t
#define SUFFIX int8
#include "ga/sparse/kernels.inc"
#define T uint16_t
#define SUFFIX int16
#include "ga/sparse/kernels.inc"
#define T uint32_t
#define SUFFIX int32
#include "ga/sparse/kernels.inc"
#define T uint64_t
#define SUFFIX int64
#include "ga/sparse/kernels.inc"
#undef INTEGER

#define T float
#define SUFFIX float
#include "ga/sparse/kernels.inc"
#define T double
#define SUFFIX double
#include "ga/sparse/kernels.inc"
#define T long double
#define SUFFIX long_double
#include "ga/sparse/kernels.inc"

#define COMPLEX
#define T float _Complex
#define SUFFIX complex_float
#include "ga/sparse/kernels.inc"
#define T double _Complex
#define SUFFIX complex_double
#include "ga/sparse/kernels.inc"
#define T long double _Complex
#define SUFFIX complex_long_double
#include "ga/sparse/kernels.inc"
#undef COMPLEX

#define KERNELS(suffix)                                                                            \
    {                                                                                              \
        multiply_##suffix, multiply_transposed_##suffix, scale_##suffix, gather_##suffix,          \
            scatter_add_##suffix, reflect_##suffix, same_##suffix, find_nonzeros_##suffix,         \
            sum_by_column_##suffix, combine_rows_##suffix, collect_row_##suffix                    \
    }

const sparse_kernels sparse_kernels_of[GRT_TYPE_COUNT] = {
    [GRT_INT8] = KERNELS(int8),
    [GRT_INT16] = KERNELS(int16),
    [GRT_INT32] = KERNELS(int32),
    [GRT_INT64] = KERNELS(int64),
    [GRT_FLOAT] = KERNELS(float),
    [GRT_DOUBLE] = KERNELS(double),
    [GRT_LONG_DOUBLE] = KERNELS(long_double),
    [GRT_COMPLEX_FLOAT] = KERNELS(complex_float),
    [GRT_COMPLEX_DOUBLE] = KERNELS(complex_double),
    [GRT_COMPLEX_LONG_DOUBLE] = KERNELS(complex_long_double),
};
