#include "armci/kernels/types.h"

#include "armci/kernels/atomic_template.h"
#include "armci/kernels/row_template.h"

REAL_TYPE(int8, uint8_t, unsigned)
REAL_TYPE(int16, uint16_t, unsigned)
REAL_TYPE(int32, uint32_t, uint32_t)
REAL_TYPE(int64, uint64_t, uint64_t)
REAL_TYPE(real32, float, float)
REAL_TYPE(real64, double, double)
REAL_TYPE(real_long, long double, long double)
COMPLEX_TYPE(complex32, float)
COMPLEX_TYPE(complex64, double)
COMPLEX_TYPE(complex_long, long double)

ATOMIC_KERNEL(int32_update, int32_t, uint32_t, uint32_t)
ATOMIC_KERNEL(int64_update, int64_t, uint64_t, uint64_t)
ATOMIC_KERNEL(real32_update, float, float, uint32_t)
ATOMIC_KERNEL(real64_update, double, double, uint64_t)

#define FACTS(T, name, kind, part, update)                                                         \
    { name, sizeof(T), kind, part, &T##_one, T##_add, T##_scale, T##_add_chosen, update }

const grt_type_facts grt_types[GRT_TYPE_COUNT] = {
    [GRT_INT8] = FACTS(int8, "8-bit integer", 'i', GRT_INT8, NULL),
    [GRT_INT16] = FACTS(int16, "16-bit integer", 'i', GRT_INT16, NULL),
    [GRT_INT32] = FACTS(int32, "32-bit integer", 'i', GRT_INT32, int32_update),
    [GRT_INT64] = FACTS(int64, "64-bit integer", 'i', GRT_INT64, int64_update),
    [GRT_FLOAT] = FACTS(real32, "float", 'f', GRT_FLOAT, real32_update),
    [GRT_DOUBLE] = FACTS(real64, "double", 'f', GRT_DOUBLE, real64_update),
    [GRT_LONG_DOUBLE] = FACTS(real_long, "long double", 'f', GRT_LONG_DOUBLE, NULL),
    [GRT_COMPLEX_FLOAT] = FACTS(complex32, "complex float", 'c', GRT_FLOAT, NULL),
    [GRT_COMPLEX_DOUBLE] = FACTS(complex64, "complex double", 'c', GRT_DOUBLE, NULL),
    [GRT_COMPLEX_LONG_DOUBLE] =
        FACTS(complex_long, "complex long double", 'c', GRT_LONG_DOUBLE, NULL),
};

grt_type grt_type_of(char kind, int64_t size) {
    for (grt_type type = 0; type < GRT_TYPE_COUNT; type++)
        if (grt_types[type].kind == (kind == 'u' ? 'i' : kind) && grt_types[type].size == size)
            return type;
    return GRT_OPAQUE;
}

/* A long double has padding, so its 1 may go unrecognized; that only costs a multiplication. */
bool number_is_one(grt_type type, const void *number) {
    return memcmp(number, grt_types[type].one, grt_types[type].size) == 0;
}
