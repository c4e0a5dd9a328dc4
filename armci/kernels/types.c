#include "armci/kernels/types.h"

static const int8_t one_int8 = 1;
static const int16_t one_int16 = 1;
static const int32_t one_int32 = 1;
static const int64_t one_int64 = 1;
static const float one_float[2] = {1, 0};
static const double one_double[2] = {1, 0};
static const long double one_long_double[2] = {1, 0};

const grt_type_facts grt_types[GRT_TYPE_COUNT] = {
    [GRT_INT8] = {"8-bit integer", 1, GRT_INT8, &one_int8},
    [GRT_INT16] = {"16-bit integer", 2, GRT_INT16, &one_int16},
    [GRT_INT32] = {"32-bit integer", 4, GRT_INT32, &one_int32},
    [GRT_INT64] = {"64-bit integer", 8, GRT_INT64, &one_int64},
    [GRT_FLOAT] = {"float", sizeof(float), GRT_FLOAT, one_float},
    [GRT_DOUBLE] = {"double", sizeof(double), GRT_DOUBLE, one_double},
    [GRT_LONG_DOUBLE] = {"long double", sizeof(long double), GRT_LONG_DOUBLE, one_long_double},
    [GRT_COMPLEX_FLOAT] = {"complex float", sizeof one_float, GRT_FLOAT, one_float},
    [GRT_COMPLEX_DOUBLE] = {"complex double", sizeof one_double, GRT_DOUBLE, one_double},
    [GRT_COMPLEX_LONG_DOUBLE] = {"complex long double", sizeof one_long_double, GRT_LONG_DOUBLE,
                                 one_long_double},
};

MPI_Datatype grt_mpi_type(grt_type type) {
    switch (type) {
    case GRT_INT8: return MPI_INT8_T;
    case GRT_INT16: return MPI_INT16_T;
    case GRT_INT32: return MPI_INT32_T;
    case GRT_INT64: return MPI_INT64_T;
    case GRT_FLOAT: return MPI_FLOAT;
    case GRT_DOUBLE: return MPI_DOUBLE;
    case GRT_LONG_DOUBLE: return MPI_LONG_DOUBLE;
    case GRT_COMPLEX_FLOAT: return MPI_C_FLOAT_COMPLEX;
    case GRT_COMPLEX_DOUBLE: return MPI_C_DOUBLE_COMPLEX;
    case GRT_COMPLEX_LONG_DOUBLE: return MPI_C_LONG_DOUBLE_COMPLEX;
    default: return MPI_BYTE;
    }
}
