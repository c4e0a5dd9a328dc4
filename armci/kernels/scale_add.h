/* The kernels are in the table of types.h. */
#ifndef ARMCI_KERNELS_SCALE_ADD_H
#define ARMCI_KERNELS_SCALE_ADD_H

#include "armci/kernels/shape.h"

#define scale_add grt_types

#endif
