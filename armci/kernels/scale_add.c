#include "armci/kernels/scale_add.h"

#include <string.h>

enum { LOOK_AHEAD = 16 };

/* Rows that are whole pages apart share one set of the first cache. A processor that reads further
 * ahead than the set has ways throws lines out before it has written them, at half the speed. */
GRT_INLINE void pace_column(int64_t row, int64_t stride) {
#ifdef __x86_64__
    enum { PAGE = 4096, WAYS = 8 };
    if (stride % PAGE == 0 && row % WAYS == WAYS - 1) __builtin_ia32_lfence();
#else
    (void)row, (void)stride;
#endif
}

/* NOLINTBEGIN(bugprone-macro-parentheses): T and W are types */

/* W is the type of the arithmetic: for integers an unsigned one, where overflow is defined. */
#define REAL_TYPE(name, T, W)                                                                      \
    typedef struct __attribute__((packed, may_alias)) {                                            \
        T value;                                                                                   \
    } name;                                                                                        \
    GRT_INLINE name name##_times(name s, name x) { return (name){(T)((W)s.value * (W)x.value)}; }  \
    GRT_INLINE name name##_plus(name a, name b) { return (name){(T)((W)a.value + (W)b.value)}; }

/* A real factor multiplies each part alone, which keeps an infinite part from spoiling the other.
 */
#define COMPLEX_TYPE(name, T)                                                                      \
    typedef struct __attribute__((packed, may_alias)) {                                            \
        T re, im;                                                                                  \
    } name;                                                                                        \
    GRT_INLINE name name##_times(name s, name x) {                                                 \
        if (s.im == 0) return (name){s.re * x.re, s.re * x.im};                                    \
        return (name){s.re * x.re - s.im * x.im, s.re * x.im + s.im * x.re};                       \
    }                                                                                              \
    GRT_INLINE name name##_plus(name a, name b) { return (name){a.re + b.re, a.im + b.im}; }

/* Rows of one number, as in a column, skip the set-up of a vector loop. */
#define ROW_KERNEL(kernel, T, result)                                                              \
    GRT_WIDE static void kernel(char *to, const char *from, const grt_rows *rows,                  \
                                const void *scale) {                                               \
        const grt_rows r = *rows;                                                                  \
        const T s = *(const T *)scale;                                                             \
        const int64_t length = r.bytes / (int64_t)sizeof(T);                                       \
        for (int64_t row = 0; row < r.count; row++, to += r.to_stride, from += r.from_stride) {    \
            T *y = (T *)to;                                                                        \
            const T *x = (const T *)from;                                                          \
            if (length == 1) {                                                                     \
                *y = result(T, *y, s, *x);                                                         \
                pace_column(row, r.to_stride);                                                     \
                continue;                                                                          \
            }                                                                                      \
            for (int64_t i = 0; i < length; i++) y[i] = result(T, y[i], s, x[i]);                  \
        }                                                                                          \
    }

#define SCALED_SUM(T, y, s, x) T##_plus(y, T##_times(s, x))
#define SCALED(T, y, s, x) T##_times(s, x)

#define KERNELS(T)                                                                                 \
    ROW_KERNEL(T##_add, T, SCALED_SUM)                                                             \
    ROW_KERNEL(T##_scale, T, SCALED)                                                               \
    static void T##_add_chosen(char *to, const int64_t *offsets, const char *from,                 \
                               const uint16_t *chosen, int count, const void *scale) {             \
        const T s = *(const T *)scale;                                                             \
        for (int i = 0; i < count; i++) {                                                          \
            if (i + LOOK_AHEAD < count)                                                            \
                __builtin_prefetch(to + offsets[chosen[i + LOOK_AHEAD]], 1);                       \
            T *y = (T *)(to + offsets[chosen[i]]);                                                 \
            *y = SCALED_SUM(T, *y, s, ((const T *)from)[chosen[i]]);                               \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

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

#define EACH_TYPE(X)                                                                               \
    X(GRT_INT8, int8)                                                                              \
    X(GRT_INT16, int16)                                                                            \
    X(GRT_INT32, int32)                                                                            \
    X(GRT_INT64, int64)                                                                            \
    X(GRT_FLOAT, real32)                                                                           \
    X(GRT_DOUBLE, real64)                                                                          \
    X(GRT_LONG_DOUBLE, real_long)                                                                  \
    X(GRT_COMPLEX_FLOAT, complex32)                                                                \
    X(GRT_COMPLEX_DOUBLE, complex64)                                                               \
    X(GRT_COMPLEX_LONG_DOUBLE, complex_long)

#define DEFINE(type, T) KERNELS(T)
#define ENTRY(type, T) [type] = {T##_add, T##_scale, T##_add_chosen},

EACH_TYPE(DEFINE)

const scale_add_kernels scale_add[GRT_TYPE_COUNT] = {EACH_TYPE(ENTRY)};

/* A long double has padding, so its 1 may go unrecognized; that only costs a multiplication. */
bool number_is_one(grt_type type, const void *number) {
    return memcmp(number, grt_types[type].one, grt_types[type].size) == 0;
}
