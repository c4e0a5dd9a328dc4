/* The kinds of number that the runtime can compute with. */
#ifndef ARMCI_KERNELS_TYPES_H
#define ARMCI_KERNELS_TYPES_H

#include <mpi.h>

#include "armci/base/compiler.h"

/* Integer sums wrap around, so the integer types serve their unsigned twins too. */
typedef enum {
    GRT_INT8,
    GRT_INT16,
    GRT_INT32,
    GRT_INT64,
    GRT_FLOAT,
    GRT_DOUBLE,
    GRT_LONG_DOUBLE,
    GRT_COMPLEX_FLOAT,
    GRT_COMPLEX_DOUBLE,
    GRT_COMPLEX_LONG_DOUBLE,
    GRT_TYPE_COUNT,
    GRT_OPAQUE = GRT_TYPE_COUNT /* bytes that can only be moved */
} grt_type;

/* Room for one number of any type. */
typedef struct {
    long double parts[2];
} grt_number;

typedef struct {
    const char *name;
    int size;
    grt_type part;   /* of a complex number; otherwise the type itself */
    const void *one; /* the number 1 */
} grt_type_facts;

GRT_API extern const grt_type_facts grt_types[GRT_TYPE_COUNT];

GRT_API MPI_Datatype grt_mpi_type(grt_type type);

#endif
