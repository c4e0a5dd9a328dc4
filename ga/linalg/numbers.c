#include "ga/linalg/numbers.h"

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

/* An exponent of all ones carries into the sign bit. Unlike isfinite, this vectorizes. */
GRT_WIDE static bool words_are_finite(const char *words, int64_t count, uint64_t exponents,
                                      uint64_t ones, uint64_t signs) {
    uint64_t carried = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t word;
        memcpy(&word, words + i * sizeof word, sizeof word);
        carried |= (word & exponents) + ones;
    }
    return !(carried & signs);
}

bool numbers_are_finite(grt_type type, const void *numbers, int64_t count) {
    int64_t words = count * grt_types[type].size / 8;
    if (!is_single(type))
        return words_are_finite(numbers, words, 0x7ffULL << 52, 1ULL << 52, 1ULL << 63);
    const uint64_t both = 1ULL << 32 | 1;
    bool odd_one = type == GRT_FLOAT && count % 2;
    return words_are_finite(numbers, words, both * 0xff << 23, both << 23, both << 31) &&
           (!odd_one || __builtin_isfinite(((const float *)numbers)[count - 1]));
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
