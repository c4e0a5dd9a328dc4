/* The types of MA's interface, which macdecls.h describes. */
#ifndef GARRAY_MATYPES_H
#define GARRAY_MATYPES_H

#include "typesf2c.h"

typedef Integer Boolean;
typedef char *Pointer;
typedef long MA_AccessIndex;

/* These only give the elements of base arrays their sizes. */
typedef long double MA_LongDouble;
typedef struct {
    float dummy[2];
} MA_SingleComplex;
typedef struct {
    double dummy[2];
} MA_DoubleComplex;
typedef struct {
    double dummy[4];
} MA_LongDoubleComplex;

#endif
