/* The parts of TCGMSG that its Fortran face needs and the C calls don't offer. */
#ifndef GA_API_MESSAGES_H
#define GA_API_MESSAGES_H

#include "armci/kernels/types.h"
#include "tcgmsg.h"

GRT_STATUS tcgmsg_reduce(grt_type type, void *values, int64_t count, const char *op);

#endif
