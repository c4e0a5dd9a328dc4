/* The agent route: operations travel as messages, and their target applies them. A rank that waits
 * in the library serves its own messages; a thread does while the rank computes.
 *
 *   agent.c          the engine that watches MPI's requests, and the thread
 *   agent_encode.c   operations become records, in the order of their starts
 *   agent_outbox.c   records are batched into messages, and replies are unpacked
 *   agent_serve.c    the target's side
 */
#ifndef ARMCI_TRANSPORT_AGENT_AGENT_H
#define ARMCI_TRANSPORT_AGENT_AGENT_H

#include "armci/memory/slab.h"
#include "armci/transport/tickets.h"

/* Collective over the world. All ranks have synced before they stop. */
void agent_start(void);
void agent_stop(void);

/* Leaves the serving to this rank's own waits from now on. Local. */
void agent_end_thread(void);

void agent_serve_slab(const slab *s);
void agent_forget_slab(const slab *s);

/* One turn of the engine, unless another thread is at it. */
void agent_progress(void);

void agent_strided(const grt_action *action, grt_place remote, char *local, const grt_shape *shape,
                   grt_request *request);
void agent_list(const grt_action *action, grt_place remote, char *local, const grt_list *list,
                grt_request *request);
void agent_atomics(const grt_atomics *atomics, grt_place remote, const int64_t *offsets,
                   int64_t count, grt_request *request);

void agent_wait(selection chosen);
bool agent_test(selection chosen);
bool agent_is_done(selection chosen, bool applied);
void agent_fence(int world_rank);

#endif
