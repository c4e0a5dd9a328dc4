/* The element types, and how each holds a model value. */
#include <math.h>

#include "tests/ga/model/model.h"

test_rng model_rng;

void *allocate(int64_t count, size_t size) {
    void *memory = calloc((size_t)count + 1, size);
    if (!memory) FAIL("the test is out of memory");
    return memory;
}

#define DEFINE_ACCESSORS(name, T)                                                                  \
    static void store_##name(void *element, value number) { *(T *)element = (T)number; }           \
    static value load_##name(const void *element) { return *(const T *)element; }

DEFINE_ACCESSORS(char, signed char)
DEFINE_ACCESSORS(int, int)
DEFINE_ACCESSORS(long, long)
DEFINE_ACCESSORS(long_long, long long)
DEFINE_ACCESSORS(float, float)
DEFINE_ACCESSORS(double, double)
DEFINE_ACCESSORS(float_complex, float complex)
DEFINE_ACCESSORS(double_complex, double complex)

/* A registered type of an awkward size. Every byte depends on the value, so a torn one shows. */
enum { RECORD_BYTES = 13 };

static void store_record(void *element, value number) {
    unsigned char *bytes = element;
    for (int i = 0; i < RECORD_BYTES; i++) bytes[i] = (unsigned char)((int)number * (2 * i + 1));
}

static value load_record(const void *element) {
    const unsigned char *bytes = element;
    for (int i = 0; i < RECORD_BYTES; i++)
        if (bytes[i] != (unsigned char)(bytes[0] * (2 * i + 1))) return NAN;
    return load_char(element);
}

static element_type types[] = {
    {"record", 0, RECORD_BYTES, OPAQUE, 0, store_record, load_record},
    {"char", C_CHAR, 1, OPAQUE, 0, store_char, load_char},
    {"int", C_INT, sizeof(int), INTEGER, 0, store_int, load_int},
    {"long", C_LONG, sizeof(long), INTEGER, 0, store_long, load_long},
    {"long long", C_LONGLONG, sizeof(long long), INTEGER, 0, store_long_long, load_long_long},
    {"float", C_FLOAT, sizeof(float), REAL, 1e-6, store_float, load_float},
    {"double", C_DBL, sizeof(double), REAL, 1e-14, store_double, load_double},
    {"float complex", C_SCPL, sizeof(float complex), COMPLEX, 1e-6, store_float_complex,
     load_float_complex},
    {"double complex", C_DCPL, sizeof(double complex), COMPLEX, 1e-14, store_double_complex,
     load_double_complex},
};

void register_types(void) { types[0].code = NGA_Register_type(RECORD_BYTES); }

const element_type *draw_type(void) { return &types[draw(0, COUNT_OF(types) - 1)]; }

const element_type *type_with_code(int code) {
    for (int i = 0; i < COUNT_OF(types); i++)
        if (types[i].code == code) return &types[i];
    FAIL("the model has no type %d", code);
}

value draw_value(const element_type *type) {
    double real = (double)draw(-9, 9);
    return type->class == COMPLEX ? real + (double)draw(-9, 9) * I : real;
}

scalar to_scalar(const element_type *type, value number) {
    scalar result = {0};
    type->store(&result, number);
    return result;
}

bool values_agree(const element_type *type, value actual, value expected) {
    return actual == expected || cabs(actual - expected) <= type->tolerance * cabs(expected);
}
