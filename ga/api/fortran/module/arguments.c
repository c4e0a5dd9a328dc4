#include "ga/api/fortran/module/arguments.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "ga/core/groups.h"
#include "gacommon.h"
#include "gax.h"

static _Thread_local const char *failed_call;

GRT_STATUS module_leave(const char *call, int status) {
    if (status) failed_call = call;
    return status;
}

void garray_die(void) { grt_die(failed_call); }

size_t garray_error_message(char *text, size_t room) {
    size_t length = strnlen(GAX_Error_message(), room);
    memcpy(text, GAX_Error_message(), length);
    return length;
}

GRT_STATUS fail_together(int handle, int status) {
    const array *a = array_lookup(handle);
    collective call;
    return a && a->segment ? collective_begin(&call, array_callers(a), status) : status;
}

GRT_STATUS check_integers(const integers *list, const char *name, int count) {
    if (list->count == count || list->count == ABSENT) return 0;
    if (list->count == NOT_INTEGERS)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "%s must be integers of 4 or 8 bytes", name);
    return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "%s has %" PRId64 " entries, but the array has rank %d",
                    name, list->count, count);
}

static bool is_integer(const number *given) {
    return given->code == C_INT || given->code == C_LONG;
}

GRT_STATUS read_whole(const number *given, const char *name, int64_t *value) {
    if (given->code == CODE_ABSENT) return 0;
    if (!is_integer(given))
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "%s must be an integer of 4 or 8 bytes", name);
    *value = given->whole;
    return 0;
}

const char *spell_type(const element_type *type) {
    bool is_signed = type->kind == 'i';
    switch (type->number) {
    case GRT_INT32: return is_signed ? "integer(int32)" : type->name;
    case GRT_INT64: return is_signed ? "integer(int64)" : type->name;
    case GRT_FLOAT: return "real(real32)";
    case GRT_DOUBLE: return "real(real64)";
    case GRT_COMPLEX_FLOAT: return "complex(real32)";
    case GRT_COMPLEX_DOUBLE: return "complex(real64)";
    default: return type->name;
    }
}

#define STORE(type, value) (memcpy(scalar, &(type){(type)(value)}, sizeof(type)), true)

static bool fits_float(double x) { return !isfinite(x) || isfinite((float)x); }

/* Rounding to a narrower real is fine; overflow, or losing a fraction or imaginary part, is not. */
static bool convert(number n, grt_type type, grt_number *scalar) {
    double real = creal(n.value);
    bool is_real = cimag(n.value) == 0;
    bool is_whole = is_integer(&n) || (is_real && real == trunc(real) && fabs(real) < 0x1p63);
    int64_t whole = is_integer(&n) || !is_whole ? n.whole : (int64_t)real;
    switch (type) {
    case GRT_INT32: return is_whole && whole == (int32_t)whole && STORE(int32_t, whole);
    case GRT_INT64: return is_whole && STORE(int64_t, whole);
    case GRT_FLOAT: return is_real && fits_float(real) && STORE(float, real);
    case GRT_DOUBLE: return is_real && STORE(double, real);
    case GRT_COMPLEX_FLOAT:
        return fits_float(real) && fits_float(cimag(n.value)) && STORE(float _Complex, n.value);
    case GRT_COMPLEX_DOUBLE: return STORE(double _Complex, n.value);
    default: return false;
    }
}

GRT_STATUS read_scalar(const number *given, const char *name, double fallback, int handle,
                       grt_number *scalar) {
    array *a;
    GRT_TRY(array_find(handle, &a));
    number n = given->code == CODE_ABSENT ? (number){C_DBL, 0, fallback} : *given;
    if (n.code != CODE_UNKNOWN && convert(n, a->type.number, scalar)) return 0;
    return ARRAY_FAIL(a, ARMCIX_ERR_TYPE, "its type, %s, can't hold the given %s",
                      spell_type(&a->type), name);
}

GRT_STATUS read_shape(const integers *shape, const number *mold, element_type *type, layout *l) {
    if (shape->count < 1 || shape->count > MAX_AXES)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "shape must be 1 to %d integers", MAX_AXES);
    if (mold->code == CODE_UNKNOWN)
        return GRT_FAIL(ARMCIX_ERR_TYPE,
                        "mold must be an integer, real or complex number of 32 or 64 bits");
    layout_init(l, (int)shape->count, shape->value);
    return element_type_find(mold->code == CODE_ABSENT ? MT_C_DBL : mold->code, type);
}

GRT_STATUS find_typed(int handle, const descriptor *v, array **a) {
    element_type given;
    GRT_TRY(array_find(handle, a));
    if ((*a)->type.code == v->code) return 0;
    GRT_TRY(element_type_find(v->code, &given));
    if (element_types_match(&given, &(*a)->type)) return 0;
    return ARRAY_FAIL(*a, ARMCIX_ERR_TYPE, "it holds %s, but the argument is %s",
                      spell_type(&(*a)->type), spell_type(&given));
}

int64_t descriptor_count(const descriptor *v) {
    int64_t count = 1;
    for (int d = 0; d < v->ndim; d++) count *= v->extent[d];
    return count;
}
