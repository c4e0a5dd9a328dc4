/* The arithmetic over rows, written once. types.c instantiates it for each type. Numbers are
 * wrapped in packed structures, so they may lie at any address. */
#ifndef ARMCI_KERNELS_ROW_TEMPLATE_H
#define ARMCI_KERNELS_ROW_TEMPLATE_H

#include "armci/kernels/types.h"

enum { LOOK_AHEAD = 16 };

/* NOLINTBEGIN(bugprone-macro-parentheses): T and W are types */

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
                continue;                                                                          \
            }                                                                                      \
            for (int64_t i = 0; i < length; i++) y[i] = result(T, y[i], s, x[i]);                  \
        }                                                                                          \
    }

#define SCALED_SUM(T, y, s, x) T##_plus(y, T##_times(s, x))
#define SCALED(T, y, s, x) T##_times(s, x)

#define ROW_KERNELS(T)                                                                             \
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

/* W is the type of the arithmetic: for integers an unsigned one, where overflow is defined. */
#define REAL_TYPE(name, T, W)                                                                      \
    typedef struct __attribute__((packed, may_alias)) {                                            \
        T value;                                                                                   \
    } name;                                                                                        \
    static const name name##_one __attribute__((aligned)) = {1};                                   \
    GRT_INLINE name name##_times(name s, name x) { return (name){(T)((W)s.value * (W)x.value)}; }  \
    GRT_INLINE name name##_plus(name a, name b) { return (name){(T)((W)a.value + (W)b.value)}; }   \
    ROW_KERNELS(name)

/* A real factor multiplies each part alone, so that an infinite part doesn't make the other NaN. */
#define COMPLEX_TYPE(name, T)                                                                      \
    typedef struct __attribute__((packed, may_alias)) {                                            \
        T re, im;                                                                                  \
    } name;                                                                                        \
    static const name name##_one __attribute__((aligned)) = {1, 0};                                \
    GRT_INLINE name name##_times(name s, name x) {                                                 \
        if (s.im == 0) return (name){s.re * x.re, s.re * x.im};                                    \
        return (name){s.re * x.re - s.im * x.im, s.re * x.im + s.im * x.re};                       \
    }                                                                                              \
    GRT_INLINE name name##_plus(name a, name b) { return (name){a.re + b.re, a.im + b.im}; }       \
    ROW_KERNELS(name)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
