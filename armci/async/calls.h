/* Remote calls, and their end. The caller holds the lock, except where a call says otherwise. */
#ifndef ARMCI_ASYNC_CALLS_H
#define ARMCI_ASYNC_CALLS_H

#include "armci/async/progress.h"
#include "armci/channel/channel.h"

extern channel calls_channel;

/* Whether a function has been registered, which all ranks do together. Needs no lock. */
bool calls_are_open(void);

/* Runs the next batches of calls and replies that have come. True if there were any. */
bool calls_run(void);

/* The calls and replies that this rank has sent, less those that it has finished with. */
int64_t calls_balance(void);

/* A Finish has begun and not returned yet. */
extern atomic_bool finish_under_way;

/* None runs while a Finish counts. Once it has ended, only calls wait for its return. */
bool finish_holds_calls(void);
bool finish_holds_callbacks(void);

/* Without the lock, and outside handlers: moves a Finish on, unless another thread is doing so. */
void finish_advance(void);

/* Without the lock: a Finish with no time-out, if there can have been calls. Collective over the
 * world. A user of the library calls it before it frees anything that a handler might need. */
GRT_API void grt_finish_calls(void);

#endif
