/* MA: a heap and a stack of typed, named and guarded blocks in one arena of the calling rank.
 *
 * No call is collective or thread-safe, and none needs MPI or Global Arrays to be running. A call
 * that returns Boolean gives MA_TRUE on success; otherwise it prints the cause and gives MA_FALSE.
 * Counts are in elements of the given type. Handles pass between C and Fortran. */
#ifndef GARRAY_MACDECLS_H
#define GARRAY_MACDECLS_H

#include "macommon.h"
#include "matypes.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define MT_CHAR MT_C_CHAR
#define MT_INT MT_C_INT
#define MT_LONGINT MT_C_LONGINT
#define MT_LONGLONG MT_C_LONGLONG
#define MT_REAL MT_C_FLOAT
#define MT_DBL MT_C_DBL
#define MT_LDBL MT_C_LDBL
#define MT_SCPL MT_C_SCPL
#define MT_DCPL MT_C_DCPL
#define MT_LDCPL MT_C_LDCPL
#define MT_C_FIRST MT_CHAR
#define MT_C_LAST MT_LDCPL

/* Reserves an arena for a stack and a heap of these sizes (MA_DEFAULT_SPACE: 1 MiB). It takes
 * memory only where it is touched. May be called again while no block is live. */
Boolean MA_init(Integer type, Integer stack_count, Integer heap_count);
Boolean MA_initialized(void);

/* Heap blocks are freed in any order. MA_alloc_get also does MA_get_index. MA_free_heap_piece gives
 * back the last `count` elements of a block. */
Boolean MA_allocate_heap(Integer type, Integer count, const char *name, Integer *handle);
Boolean MA_alloc_get(Integer type, Integer count, const char *name, Integer *handle,
                     MA_AccessIndex *index);
Boolean MA_free_heap(Integer handle);
Boolean MA_free_heap_piece(Integer handle, Integer count);

/* MA_push_get also does MA_get_index. MA_pop_stack frees the top block, which must be `handle`.
 * MA_chop_stack frees `handle` and every block pushed after it, whose guards it doesn't check. */
Boolean MA_push_stack(Integer type, Integer count, const char *name, Integer *handle);
Boolean MA_push_get(Integer type, Integer count, const char *name, Integer *handle,
                    MA_AccessIndex *index);
Boolean MA_pop_stack(Integer handle);
Boolean MA_chop_stack(Integer handle);

/* Stores the address of a block's first element in the pointer that `pointer` points to. */
Boolean MA_get_pointer(Integer handle, void *pointer);
/* The block starts at element `index` of its type's base array, counting from 0 in C and from 1 in
 * Fortran. */
Boolean MA_get_index(Integer handle, MA_AccessIndex *index);
Pointer MA_get_mbase(Integer type);

/* The base arrays of C's types, as in ma_cb_dbl[index]. */
#define ma_cb_char ((char *)MA_get_mbase(MT_C_CHAR))
#define ma_cb_int ((int *)MA_get_mbase(MT_C_INT))
#define ma_cb_long ((long *)MA_get_mbase(MT_C_LONGINT))
#define ma_cb_longlong ((long long *)MA_get_mbase(MT_C_LONGLONG))
#define ma_cb_float ((float *)MA_get_mbase(MT_C_FLOAT))
#define ma_cb_dbl ((double *)MA_get_mbase(MT_C_DBL))
#define ma_cb_ldbl ((MA_LongDouble *)MA_get_mbase(MT_C_LDBL))
#define ma_cb_scpl ((MA_SingleComplex *)MA_get_mbase(MT_C_SCPL))
#define ma_cb_dcpl ((MA_DoubleComplex *)MA_get_mbase(MT_C_DCPL))
#define ma_cb_ldcpl ((MA_LongDoubleComplex *)MA_get_mbase(MT_C_LDCPL))

/* The size of the largest block that could be allocated now. The heap and the stack grow toward
 * each other, and either may pass the partition that MA_init drew between them.
 *   MA_inquire_heap, _stack          within its own side of the partition
 *   ..._check_stack, _check_heap     the same, less what the other has taken of that side
 *   ..._no_partition                 ignoring the partition
 *   MA_inquire_avail                 in the gap between the heap and the stack */
Integer MA_inquire_heap(Integer type);
Integer MA_inquire_stack(Integer type);
Integer MA_inquire_heap_check_stack(Integer type);
Integer MA_inquire_stack_check_heap(Integer type);
Integer MA_inquire_heap_no_partition(Integer type);
Integer MA_inquire_stack_no_partition(Integer type);
Integer MA_inquire_avail(Integer type);

/* The number of `to` elements that hold `count` elements of `from`. Works before MA_init. */
Integer MA_sizeof(Integer from, Integer count, Integer to);
/* The most that a block takes beyond its elements. Works before MA_init. */
Integer MA_sizeof_overhead(Integer type);

/* Later blocks start at a multiple of 2^exponent bytes, as far as their base array allows. */
Boolean MA_set_numalign(Integer exponent);
Boolean MA_get_numalign(Integer *exponent);

/* Checks the guards on both sides of every block. Freeing a block by its handle checks its own. */
Boolean MA_verify_allocator_stuff(void);

/* Each sets a switch, and returns its former value. Only error_print is on at first. */
Boolean MA_set_auto_verify(Boolean on); /* verify at every allocation and release */
Boolean MA_set_error_print(Boolean on); /* print the cause of a failure */
Boolean MA_set_hard_fail(Boolean on);   /* end the job at a failure */
/* A hard failure calls `callback(char *message, Integer code)` in place of ending the job. The
 * message names the cause, and the code is 0. If the callback returns, the failed call does too. */
#pragma GCC diagnostic push
#ifndef __cplusplus
#pragma GCC diagnostic ignored                                                                     \
    "-Wstrict-prototypes" /* programs spell its parameters in many ways */
#endif
void MA_set_error_callback(void (*callback)());
#pragma GCC diagnostic pop

/* These print on standard output: every allocation and release, the live blocks, and the peaks of
 * use (with the number of allocations and releases if `with_calls`). */
void MA_trace(Boolean on);
void MA_summarize_allocated_blocks(void);
void MA_print_stats(Boolean with_calls);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
