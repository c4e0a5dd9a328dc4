#include "ga/tensor/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const grt_number number_zero;

double complex number_read(grt_type type, const void *from) {
    const float *single = from;
    const double *twice = from;
    if (is_single(type)) return complex_of(single[0], is_complex(type) ? single[1] : 0);
    return complex_of(twice[0], is_complex(type) ? twice[1] : 0);
}

void number_write(grt_type type, void *to, double complex value) {
    float single[] = {(float)creal(value), (float)cimag(value)};
    memcpy(to, is_single(type) ? (void *)single : &value, grt_types[type].size);
}

bool number_is_zero(grt_type type, const void *number) {
    if (is_floating(type)) return number_read(type, number) == 0;
    return memcmp(number, &number_zero, grt_types[type].size) == 0;
}

bool number_equals_one(grt_type type, const void *number) {
    if (is_floating(type)) return number_read(type, number) == 1;
    return memcmp(number, grt_types[type].one, grt_types[type].size) == 0;
}

/* Without its sign, a floating-point number orders as the integer with the same bits, and NaN comes
 * after infinity. Integer maxima vectorize; several lanes hide the latency of each. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define DEFINE_LARGEST(name, real, integer, magnitude_bits)                                        \
    GRT_WIDE static double name(const real *parts, int64_t count) {                                \
        enum { LANES = 2 * GRT_CACHE_LINE / sizeof(real) };                                        \
        integer top = 0, bits;                                                                     \
        int64_t done = 0;                                                                          \
        if (count >= LANES) {                                                                      \
            integer lanes[LANES] = {0};                                                            \
            for (; done + LANES <= count; done += LANES) {                                         \
                _Pragma("GCC unroll 4") for (int lane = 0; lane < LANES; lane++) {                 \
                    memcpy(&bits, parts + done + lane, sizeof bits);                               \
                    bits &= (magnitude_bits);                                                      \
                    lanes[lane] = bits > lanes[lane] ? bits : lanes[lane];                         \
                }                                                                                  \
            }                                                                                      \
            for (int lane = 0; lane < LANES; lane++) top = lanes[lane] > top ? lanes[lane] : top;  \
        }                                                                                          \
        for (; done < count; done++) {                                                             \
            memcpy(&bits, parts + done, sizeof bits);                                              \
            bits &= (magnitude_bits);                                                              \
            top = bits > top ? bits : top;                                                         \
        }                                                                                          \
        real largest;                                                                              \
        memcpy(&largest, &top, sizeof largest);                                                    \
        return largest;                                                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_LARGEST(largest_float, float, int32_t, INT32_MAX)
DEFINE_LARGEST(largest_double, double, int64_t, INT64_MAX)

double numbers_largest(grt_type type, const void *numbers, int64_t count) {
    int64_t parts = is_complex(type) ? 2 * count : count;
    return is_single(type) ? largest_float(numbers, parts) : largest_double(numbers, parts);
}

void numbers_scale(grt_type type, void *numbers, int64_t count, int power) {
    if (!power) return;
    int64_t parts = is_complex(type) ? 2 * count : count;
    float *single = numbers;
    double *twice = numbers;
    if (is_single(type)) {
        double factor = ldexp(1, power);
        for (int64_t i = 0; i < parts; i++) single[i] = (float)(single[i] * factor);
    } else if (abs(power) < DBL_MAX_EXP - 1) {
        double factor = ldexp(1, power);
        for (int64_t i = 0; i < parts; i++) twice[i] *= factor;
    } else {
        for (int64_t i = 0; i < parts; i++) twice[i] = ldexp(twice[i], power);
    }
}

void numbers_conjugate(grt_type type, void *numbers, int64_t count) {
    if (type == GRT_COMPLEX_FLOAT)
        for (int64_t i = 0; i < count; i++) ((float *)numbers)[2 * i + 1] *= -1;
    if (type == GRT_COMPLEX_DOUBLE)
        for (int64_t i = 0; i < count; i++) ((double *)numbers)[2 * i + 1] *= -1;
}

/* A few rows at a time, so that both sides go through whole cache lines. */
GRT_INLINE void transpose_sized(int64_t size, char *to, int64_t to_ld, const char *from,
                                int64_t from_ld, int64_t rows, int64_t columns) {
    enum { BAND = 8 };
    int64_t first = 0;
    for (; first + BAND <= rows; first += BAND)
        for (int64_t j = 0; j < columns; j++)
            for (int64_t i = 0; i < BAND; i++)
                memcpy(to + (first + i + j * to_ld) * size,
                       from + (j + (first + i) * from_ld) * size, size);
    for (int64_t i = first; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            memcpy(to + (i + j * to_ld) * size, from + (j + i * from_ld) * size, size);
}

void numbers_transpose(int64_t size, char *to, int64_t to_ld, const char *from, int64_t from_ld,
                       int64_t rows, int64_t columns) {
    switch (size) {
    case 4: transpose_sized(4, to, to_ld, from, from_ld, rows, columns); break;
    case 8: transpose_sized(8, to, to_ld, from, from_ld, rows, columns); break;
    default: transpose_sized(16, to, to_ld, from, from_ld, rows, columns);
    }
}
