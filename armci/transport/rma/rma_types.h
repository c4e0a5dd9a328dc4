/* MPI datatypes for strided shapes. Programs repeat their shapes, so the types are cached. */
#ifndef ARMCI_TRANSPORT_RMA_RMA_TYPES_H
#define ARMCI_TRANSPORT_RMA_RMA_TYPES_H

#include "armci/kernels/shape.h"

typedef struct {
    int count;
    MPI_Datatype type;
} mpi_data;

/* One side of a shape of 1 GiB at most, as elements of `part`, or as bytes if that is GRT_OPAQUE.
 * Valid until the next call for the same side. */
mpi_data rma_type_of(const grt_shape *shape, shape_side side, grt_type part);

void rma_types_free(void);

#endif
