/* Beyond get and put: futures, notified writes, atomics, remote calls and global pointers.
 * docs/async.md gives the rules of ordering and progress; gax-async.h has the forms for arrays.
 *
 * These calls work once ARMCI or GA is running. Each returns ARMCIX_SUCCESS or the kind of failure,
 * and never ends the job. A refused call has started nothing. Ranks are those of the world, and
 * remote addresses lie in memory from ARMCI_Malloc or the reserve. Calls are one-sided or local
 * unless they say that they are collective, and then they fail on all ranks or on none.
 *
 * A `timeout` is in seconds: 0 tests, and ARMCIX_FOREVER has no end. When it runs out the call
 * returns ARMCIX_ERR_TIMEOUT, and may be made again. */
#ifndef GARRAY_ARMCIX_H
#define GARRAY_ARMCIX_H

#include <stdint.h>

#include "armci.h"
#include "armcix-status.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define ARMCIX_FOREVER 1e300

/* ---- Futures ----
 *
 * A future is a value that may be copied or dropped, and needs no freeing. A variable starts as
 * ARMCIX_READY. A call that is given its address adds its own work to it, so one future counts any
 * number of operations; work that is done at once leaves it as it is. A variable that one thread
 * keeps for its operations is a queue: waiting for it doesn't wait for other threads' targets.
 *
 * Copies of a pending future may also count the work that is later added to any one of them. For
 * the work so far and no more, pass the future to ARMCIX_All, with a new variable as `done`. */

typedef struct {
    uint64_t serial, slot; /* private */
} ARMCIX_Future;

#define ARMCIX_READY armcix_ready_future()
static inline ARMCIX_Future armcix_ready_future(void) {
    ARMCIX_Future ready = {0, 0};
    return ready;
}

/* Returns once the future is ready, with the first failure of its work if there was one. Once
 * 16,384 later futures have failed, a failure has lost its cause, and a success may read as one. */
int ARMCIX_Wait(ARMCIX_Future future, double timeout);

/* ARMCIX_Wait with a timeout of 0. */
int ARMCIX_Test(ARMCIX_Future future);

/* Adds to `done` that all of the futures are ready, or that one of them is. */
int ARMCIX_All(int64_t count, const ARMCIX_Future futures[], ARMCIX_Future *done);
int ARMCIX_Any(int64_t count, const ARMCIX_Future futures[], ARMCIX_Future *done);

/* Gets the status of the future that it follows. Returns ARMCIX_READY, or the future of what it has
 * started. It runs where handlers do, and under their rules. */
typedef ARMCIX_Future ARMCIX_Callback(void *context, int status);

/* Has `callback` run once `future` is ready, and never within this call. Adds to `done`, unless
 * that is NULL, that the callback has run and that the future which it returned is ready. */
int ARMCIX_Then(ARMCIX_Future future, ARMCIX_Callback *callback, void *context,
                ARMCIX_Future *done);

/* Sends the open batches of calls, and runs handlers and callbacks that are due. Doesn't wait. */
int ARMCIX_Progress(void);

/* While `held` isn't 0, this thread runs no handlers or callbacks. ARMCIX_Finish ends that. */
void ARMCIX_Hold_handlers(int held);

/* ---- Notifications ----
 *
 * A set gives each rank `count` counters, numbered from 0, which start at 0. Others raise them, and
 * their owner takes from them. Whoever takes a notification sees all that its sender wrote to this
 * rank before it. Threads never take the same one twice. */

typedef int ARMCIX_Notifications; /* 0 is none */

/* Collective over the world, with one `count`. Up to 1,024 sets can exist at a time. */
int ARMCIX_Notifications_create(int64_t count, ARMCIX_Notifications *set);
int ARMCIX_Notifications_destroy(ARMCIX_Notifications set);

/* Raises a counter of `rank` by `amount`, which is 1 or more. */
int ARMCIX_Notify(ARMCIX_Notifications set, int64_t number, int64_t amount, int rank);

/* Waits until this rank's counter has reached `amount`, and takes that much off it. */
int ARMCIX_Notified(ARMCIX_Notifications set, int64_t number, int64_t amount, double timeout);

/* Waits until one of `count` counters from `first` is above 0, and resets it. Gives its number, and
 * what it held unless `amount` is NULL. */
int ARMCIX_Notified_any(ARMCIX_Notifications set, int64_t first, int64_t count, int64_t *number,
                        int64_t *amount, double timeout);

/* ---- Transfers ----
 *
 * The last argument of an operation says what is to follow from it. Fields left at zero, or NULL
 * for them all, ask for nothing. With neither future, the call returns when its local buffers are
 * free and what it fetches has come, as a classic blocking call does. With one it doesn't wait. */

typedef struct {
    ARMCIX_Future *buffer_free;  /* the source may be reused, and what is fetched has come */
    ARMCIX_Future *done;         /* that, and the target has what was written */
    ARMCIX_Notifications notify; /* raises `number` of this set by 1 at the target; not for gets */
    int64_t number;
} ARMCIX_Events;

/* Accumulates take the `type` and `scale` of ARMCI_Acc. */
int ARMCIX_Put(const void *src, void *dst, int64_t bytes, int rank, const ARMCIX_Events *events);
int ARMCIX_Get(const void *src, void *dst, int64_t bytes, int rank, const ARMCIX_Events *events);
int ARMCIX_Acc(int type, const void *scale, const void *src, void *dst, int64_t bytes, int rank,
               const ARMCIX_Events *events);

/* Strided, with the arguments of ARMCI_PutS. */
int ARMCIX_PutS(const void *src, const int64_t src_stride[], void *dst, const int64_t dst_stride[],
                const int64_t count[], int levels, int rank, const ARMCIX_Events *events);
int ARMCIX_GetS(const void *src, const int64_t src_stride[], void *dst, const int64_t dst_stride[],
                const int64_t count[], int levels, int rank, const ARMCIX_Events *events);
int ARMCIX_AccS(int type, const void *scale, const void *src, const int64_t src_stride[], void *dst,
                const int64_t dst_stride[], const int64_t count[], int levels, int rank,
                const ARMCIX_Events *events);

/* Vector: pieces of any sizes, in any allocations of one rank. The list is free on return. */
typedef struct {
    const void *src;
    void *dst;
    int64_t bytes;
} ARMCIX_Piece;

int ARMCIX_PutV(const ARMCIX_Piece pieces[], int64_t count, int rank, const ARMCIX_Events *events);
int ARMCIX_GetV(const ARMCIX_Piece pieces[], int64_t count, int rank, const ARMCIX_Events *events);
int ARMCIX_AccV(int type, const void *scale, const ARMCIX_Piece pieces[], int64_t count, int rank,
                const ARMCIX_Events *events);

/* Gives futures for the classic nonblocking transfers on a handle, or with NULL for all so far.
 * `events` names no notification. */
int ARMCIX_Adopt(const armci_hdl_t *handle, const ARMCIX_Events *events);

/* ---- Atomics ---- */

typedef enum {
    ARMCIX_INT32 = 32,
    ARMCIX_INT64,
    ARMCIX_UINT32,
    ARMCIX_UINT64,
    ARMCIX_FLOAT,
    ARMCIX_DOUBLE
} ARMCIX_Type;

typedef enum {
    ARMCIX_LOAD,
    ARMCIX_STORE,
    ARMCIX_SWAP,
    ARMCIX_COMPARE_SWAP, /* stores the operand if the number has the bits of `expected` */
    ARMCIX_ADD,          /* integers wrap around */
    ARMCIX_MIN,          /* these two give NaN if either number is NaN */
    ARMCIX_MAX,
    ARMCIX_AND, /* these three for integers alone */
    ARMCIX_OR,
    ARMCIX_XOR
} ARMCIX_Op;

/* Updates the aligned number at `address`, atomically against other atomics and accumulates (for
 * the rma route, see docs/async.md). `old` gets its former value, and may be NULL except in a load
 * or a swap. `operand` and `expected` may be NULL where the operator has no use for them, and are
 * free on return. */
int ARMCIX_Atomic(ARMCIX_Op op, ARMCIX_Type type, void *address, const void *operand,
                  const void *expected, void *old, int rank, const ARMCIX_Events *events);

/* The same for the numbers base[indices[i]], with an entry in each array for each index. An index
 * may repeat. Each update is atomic, and the list as a whole is not. */
int ARMCIX_Atomics(ARMCIX_Op op, ARMCIX_Type type, void *base, const int64_t indices[],
                   int64_t count, const void *operands, const void *expected, void *old, int rank,
                   const ARMCIX_Events *events);

/* ---- Nonblocking collectives ----
 *
 * The members of `group`, or of the world if it is NULL, start these in one order, which is
 * independent of that of the blocking collectives. Each adds its end to `done`, and uses `data`
 * until then. A rank checks only its own arguments. */

/* Done when all members have started it. It begins with a fence, so the call itself waits for the
 * caller's own transfers to arrive. */
int ARMCIX_Barrier(const ARMCI_Group *group, ARMCIX_Future *done);

/* `root` is a rank of the group. */
int ARMCIX_Broadcast(void *data, int64_t bytes, int root, const ARMCI_Group *group,
                     ARMCIX_Future *done);

/* Combines `count` numbers in place, on every member. `op` is ARMCIX_ADD or one after it. */
int ARMCIX_Reduce(ARMCIX_Op op, ARMCIX_Type type, void *data, int64_t count,
                  const ARMCI_Group *group, ARMCIX_Future *done);

/* ---- Remote calls ----
 *
 * A rank runs handlers on its own threads, one at a time, and only inside ARMCIX_Progress, the
 * calls here that take a timeout, and syncs and barriers. A handler may transfer, notify, allocate,
 * make calls and test. A wait with a timeout above 0, a lock or a blocking collective call fails
 * in it. One thread's calls to one rank run in their order. */

enum { ARMCIX_MAX_BYTES = 32768 }; /* of the arguments of a call, and of its reply */

/* `arguments` is aligned to 8 bytes, and lasts until the handler returns. */
typedef void ARMCIX_Handler(void *context, int caller, const void *arguments, int64_t bytes);

/* Collective over the world, with one `name`, which is new. Each rank passes its own handler and
 * context. `function` is the same on all, and holds until the library stops. There can be 4,096. */
int ARMCIX_Register(const char *name, ARMCIX_Handler *handler, void *context, int *function);

/* Where a reply goes. `data` and `bytes` are in use until `done` is ready. */
typedef struct {
    ARMCIX_Future *done; /* fails if the reply is larger than `room` */
    void *data;
    int64_t room;
    int64_t *bytes; /* gets the size of the reply; may be NULL */
} ARMCIX_Answer;

/* Has `function` run on `rank` with a copy of the arguments. With a NULL `answer` nothing comes
 * back. The call joins a batch, which leaves when it is full or this rank next runs handlers.
 * Outside a handler it waits while too many calls are under way; after a time-out, it has not been
 * made. Inside one it never waits. */
int ARMCIX_Call(int function, const void *arguments, int64_t bytes, int rank,
                const ARMCIX_Answer *answer, double timeout);

/* In a handler, once at most: sends the reply. Without this the reply is empty. If the caller wants
 * none, it does nothing. */
int ARMCIX_Reply(const void *data, int64_t bytes);

/* Collective over the world. Returns when all calls have run, those made by handlers included,
 * their replies have come, and all writes are visible. It runs no call that another rank makes
 * after its own return. After a time-out, call it again before making any other remote call; a
 * write that is started in between needs a fence of its own. */
int ARMCIX_Finish(double timeout);

/* ---- Global pointers ---- */

/* Names a byte of any rank's reserve, and means the same on all ranks. 0 is null. Adding a number
 * of bytes moves it within its block, and it can be swapped as an ARMCIX_UINT64. */
typedef uint64_t ARMCIX_Pointer;

/* Collective over the world. Sets aside `bytes` on this rank, up to 1 TiB; ranks may differ. There
 * is one reserve at a time, and destroying it frees all its blocks. */
int ARMCIX_Reserve_create(int64_t bytes);
int ARMCIX_Reserve_destroy(void);

/* Local. Takes a block of zeros, aligned to 16 bytes, from this rank's reserve. A block uses its
 * size rounded up to 16 bytes, and 16 more. Only its own rank frees it; null is ignored. */
int ARMCIX_Allocate(int64_t bytes, ARMCIX_Pointer *pointer);
int ARMCIX_Free(ARMCIX_Pointer pointer);

/* Local. Gives the address and rank that all ARMCI and ARMCIX calls take for a pointer; either may
 * be NULL. On its own node the address can be used directly. */
int ARMCIX_Locate(ARMCIX_Pointer pointer, void **address, int *rank);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
