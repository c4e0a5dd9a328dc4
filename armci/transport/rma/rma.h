/* The rma route: MPI's one-sided calls, on the window of a slab. */
#ifndef ARMCI_TRANSPORT_RMA_RMA_H
#define ARMCI_TRANSPORT_RMA_RMA_H

#include "armci/memory/slab.h"
#include "armci/transport/tickets.h"

void rma_strided(const grt_action *action, grt_place remote, char *local, const grt_shape *shape,
                 grt_request *request);
void rma_list(const grt_action *action, grt_place remote, char *local, const grt_list *list,
              grt_request *request);
void rma_atomics(const grt_atomics *atomics, grt_place remote, const int64_t *offsets,
                 int64_t count, grt_request *request);

/* Before `span` bytes are reached by another way: finishes the writes that this must follow, and
 * now and then lets MPI serve other ranks. */
void rma_before_direct(grt_place remote, int64_t span, unsigned flags);

void rma_wait(selection chosen);
bool rma_test(selection chosen);
void rma_fence(int world_rank);

/* Makes waits and tests of the chosen writes last until they have arrived. */
void rma_confirm(selection chosen);

void rma_forget_slab(const slab *s);
void rma_stop(void);

#endif
