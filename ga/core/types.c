#include "ga/core/types.h"

#include <stdbool.h>
#include <stdlib.h>

#include "gacommon.h"
#include "gax.h"
#include "typesf2c.h"

#define INTEGER_OF(T) (sizeof(T) == sizeof(int32_t) ? GRT_INT32 : GRT_INT64)

static const element_type built_in[] = {
    {"C_DBL", sizeof(double), C_DBL, GRT_DOUBLE, 'f'},
    {"C_INT", sizeof(int), C_INT, INTEGER_OF(int), 'i'},
    {"C_LONG", sizeof(long), C_LONG, INTEGER_OF(long), 'i'},
    {"C_LONGLONG", sizeof(long long), C_LONGLONG, GRT_INT64, 'i'},
    {"C_FLOAT", sizeof(float), C_FLOAT, GRT_FLOAT, 'f'},
    {"C_LDBL", sizeof(long double), C_LDBL, GRT_LONG_DOUBLE, 'f'},
    {"C_SCPL", 2 * sizeof(float), C_SCPL, GRT_COMPLEX_FLOAT, 'c'},
    {"C_DCPL", 2 * sizeof(double), C_DCPL, GRT_COMPLEX_DOUBLE, 'c'},
    {"C_LDCPL", 2 * sizeof(long double), C_LDCPL, GRT_COMPLEX_LONG_DOUBLE, 'c'},
    {"C_CHAR", 1, C_CHAR, GRT_INT8, 'i'},
    {"F_BYTE", 1, F_BYTE, GRT_INT8, 'i'},
    {"F_LOG", sizeof(Integer), F_LOG, INTEGER_OF(Integer), 'i'},
    {"GAX_BOOL", 1, GAX_BOOL, GRT_OPAQUE, 'b'},
    {"GAX_INT8", 1, GAX_INT8, GRT_INT8, 'i'},
    {"GAX_INT16", 2, GAX_INT16, GRT_INT16, 'i'},
    {"GAX_UINT8", 1, GAX_UINT8, GRT_INT8, 'u'},
    {"GAX_UINT16", 2, GAX_UINT16, GRT_INT16, 'u'},
    {"GAX_UINT32", 4, GAX_UINT32, GRT_INT32, 'u'},
    {"GAX_UINT64", 8, GAX_UINT64, GRT_INT64, 'u'},
    {"GAX_FLOAT16", 2, GAX_FLOAT16, GRT_OPAQUE, 'f'},
};

static const int fortran_twins[][2] = {{F_INT, sizeof(Integer) == sizeof(int) ? C_INT : C_LONG},
                                       {F_REAL, C_FLOAT},
                                       {F_DBL, C_DBL},
                                       {F_SCPL, C_SCPL},
                                       {F_DCPL, C_DCPL}};

enum { FIRST_REGISTERED = MT_LAST + 1 };
static int64_t *registered; /* sizes; 0 for a free slot */
static int slots;

static bool is_registered(int code) {
    return code >= FIRST_REGISTERED && code - FIRST_REGISTERED < slots &&
           registered[code - FIRST_REGISTERED];
}

int element_type_find(int code, element_type *type) {
    for (int i = 0; i < GRT_COUNT_OF(fortran_twins); i++)
        if (code == fortran_twins[i][0]) code = fortran_twins[i][1];
    for (int i = 0; i < GRT_COUNT_OF(built_in); i++) {
        *type = built_in[i];
        if (type->code == code) return 0;
    }
    if (!is_registered(code))
        return GRT_FAIL(ARMCIX_ERR_TYPE,
                        "the element type %d is unknown; allowed: %d to %d (such as C_DBL), and "
                        "what NGA_Register_type gave",
                        code, MT_FIRST, MT_LAST);
    *type = (element_type){"a registered type", registered[code - FIRST_REGISTERED], code,
                           GRT_OPAQUE, 'V'};
    return 0;
}

int element_type_register(int64_t bytes, int *code) {
    if (bytes < 1 || bytes > INT32_MAX)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT,
                        "an element of %lld bytes was asked for; allowed: 1 to %d",
                        (long long)bytes, INT32_MAX);
    int slot = 0;
    while (slot < slots && registered[slot]) slot++;
    if (slot == slots) registered = grt_extend(registered, slots++, 1, sizeof *registered);
    registered[slot] = bytes;
    *code = FIRST_REGISTERED + slot;
    return 0;
}

int element_type_deregister(int code) {
    if (!is_registered(code))
        return GRT_FAIL(ARMCIX_ERR_TYPE, "the element type %d is not a registered one", code);
    registered[code - FIRST_REGISTERED] = 0;
    return 0;
}

void element_types_reset(void) {
    free(registered);
    registered = NULL;
    slots = 0;
}
