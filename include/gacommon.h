/* The constants of Global Arrays. Macros alone, so that Fortran sources can include it too. */
#ifndef GARRAY_GACOMMON_H
#define GARRAY_GACOMMON_H

#include "macommon.h"

/* The release of Global Arrays whose interface this library has. */
#define GA_VERSION_MAJOR 5
#define GA_VERSION_MINOR 9
#define GA_VERSION_PATCH 2

/* The most axes that an array can have. */
#define GA_MAX_DIM 7

/* For programs that mention it. It limits nothing here. */
#define GA_MAX_CACHE 10

/* Element types, by their C names. SCPL, DCPL and LDCPL are the complex ones. */
#define C_CHAR MT_C_CHAR
#define C_INT MT_C_INT
#define C_LONG MT_C_LONGINT
#define C_LONGLONG MT_C_LONGLONG
#define C_FLOAT MT_C_FLOAT
#define C_DBL MT_C_DBL
#define C_LDBL MT_C_LDBL
#define C_SCPL MT_C_SCPL
#define C_DCPL MT_C_DCPL
#define C_LDCPL MT_C_LDCPL

/* Element types, by their Fortran names. */
#define F_BYTE MT_F_BYTE
#define F_LOG MT_F_LOG
#define F_INT MT_F_INT
#define F_REAL MT_F_REAL
#define F_DBL MT_F_DBL
#define F_SCPL MT_F_SCPL
#define F_DCPL MT_F_DCPL

#endif
