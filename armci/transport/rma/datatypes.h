/* MPI datatypes for strided shapes. Programs repeat their shapes, so the types are cached. */
#ifndef ARMCI_TRANSPORT_RMA_DATATYPES_H
#define ARMCI_TRANSPORT_RMA_DATATYPES_H

#include <mpi.h>

#include "armci/kernels/shape.h"

/* MPI_BYTE for GRT_OPAQUE. */
MPI_Datatype rma_element_type(grt_type type);

typedef struct {
    int count;
    MPI_Datatype type;
} mpi_data;

/* One side of a shape of 1 GiB at most, as elements of `part`, or as bytes if that is GRT_OPAQUE.
 * Valid until the next call for the same side. */
mpi_data rma_type_of(const grt_shape *shape, shape_side side, grt_type part);

void rma_types_free(void);

#endif
