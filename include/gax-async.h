/* The calls of armcix.h, for arrays and their groups. gax.h gives the conventions of indices, and
 * armcix.h those of events, futures and time-outs.
 *
 * A notification is raised once at each rank that owns a part of what is written, after its part.
 */
#ifndef GARRAY_GAX_ASYNC_H
#define GARRAY_GAX_ASYNC_H

#include <stdint.h>

#include "armcix.h"
#include "typesf2c.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* One-sided. A patch, with the arguments of NGA_Put64, NGA_Get64 and NGA_Acc64. A NULL `ld` means a
 * buffer without gaps, and a NULL `alpha` means 1. */
int GAX_Put_async(int g, const int64_t lo[], const int64_t hi[], const void *buffer,
                  const int64_t ld[], const ARMCIX_Events *events);
int GAX_Get_async(int g, const int64_t lo[], const int64_t hi[], void *buffer, const int64_t ld[],
                  const ARMCIX_Events *events);
int GAX_Acc_async(int g, const int64_t lo[], const int64_t hi[], const void *buffer,
                  const int64_t ld[], const void *alpha, const ARMCIX_Events *events);

/* ARMCIX_Adopt for the request of classic nonblocking calls, such as NGA_NbGet. */
int GAX_Adopt(const Integer *request, const ARMCIX_Events *events);

/* One-sided. ARMCIX_Atomic on an element of an array of 32- or 64-bit integers or reals. */
int GAX_Atomic(ARMCIX_Op op, int g, const int64_t subscript[], const void *operand,
               const void *expected, void *old, const ARMCIX_Events *events);

/* The same for `count` elements, whose subscripts lie one after another. */
int GAX_Atomics(ARMCIX_Op op, int g, const int64_t subscripts[], int64_t count,
                const void *operands, const void *expected, void *old, const ARMCIX_Events *events);

/* ARMCIX_Call on the owner of an element. */
int GAX_Call(int function, const void *arguments, int64_t bytes, int g, const int64_t subscript[],
             const ARMCIX_Answer *answer, double timeout);

/* The nonblocking collectives of armcix.h, over a processor group. */
int GAX_Barrier_async(int group, ARMCIX_Future *done);
int GAX_Broadcast_async(void *data, int64_t bytes, int root, int group, ARMCIX_Future *done);
int GAX_Reduce_async(ARMCIX_Op op, ARMCIX_Type type, void *data, int64_t count, int group,
                     ARMCIX_Future *done);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
