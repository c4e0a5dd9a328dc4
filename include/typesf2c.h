/* Fortran's types as C sees them, and the complex numbers of the classic interface. */
#ifndef GARRAY_TYPESF2C_H
#define GARRAY_TYPESF2C_H

#include "ga-build.h"

/* Programs put this before routines that Fortran calls. No supported system needs a keyword. */
#define FATR

/* INTEGER has the width that the library was built with, and LOGICAL has the same. */
#if GARRAY_INTEGER_BYTES == 8
typedef long Integer;
#else
typedef int Integer;
#endif
typedef Integer Logical;
typedef Integer logical;

typedef float Real;
typedef double DoublePrecision;

/* Laid out as Fortran's COMPLEX and C's _Complex are. */
typedef struct {
    Real real;
    Real imag;
} SingleComplex;

typedef struct {
    DoublePrecision real;
    DoublePrecision imag;
} DoubleComplex;

/* An integer as wide as a pointer. */
typedef long intp;

#endif
