/* Barriers, agreements, reductions and broadcasts. Every member of the group calls them in the
 * same order, and one thread at a time. While they wait, other ranks' transfers are served.
 *
 * They end the job where members turn out to be in different ones, in different public calls (those
 * of grt_name_call), or to give different sizes, operators, roots or operands. */
#ifndef ARMCI_COLLECTIVES_COLLECTIVE_H
#define ARMCI_COLLECTIVES_COLLECTIVE_H

#include "armci/job/group.h"
#include "armci/kernels/reduce.h"

/* Fails in a handler or a callback. A collective call that changes anything before its first sync,
 * or that goes on after a failed one, begins with this. */
GRT_API GRT_STATUS grt_check_collective(void);

/* Marks this thread as in a callback of the program's, or out of it; gives the mark before. A
 * collective call must mark its own callbacks, so that another one is refused in them. */
GRT_API bool grt_mark_callback(bool inside);

/* Waits for every member, and orders loads and stores. It is not a fence. */
GRT_API void grt_barrier(grt_group *group);

/* A barrier that makes a failure on any member the failure of all: each gets the status and the
 * message of the lowest rank that failed. A rank that has failed may meet any agreement. */
GRT_API GRT_STATUS grt_agree(grt_group *group, int status);

/* The same, and each of `values` becomes its largest among the members. */
enum { GRT_AGREE_VALUES = 17 };
GRT_API GRT_STATUS grt_agree_max(grt_group *group, int status, int64_t *values, int count);

/* Reduces `count` elements in place; all members get the same bits. Fails, without communicating,
 * if `op` isn't defined for `type`. */
GRT_API GRT_STATUS grt_reduce(grt_group *group, grt_reduction op, grt_type type, void *data,
                              int64_t count);

/* The same for one small record, and any associative rule. `combine` is given the lower ranks'
 * record first, if the group's nodes hold consecutive ranks, and `count` as passed here. */
enum { GRT_RECORD_BYTES = 8128 };
GRT_API void grt_reduce_record(grt_group *group, void *record, int64_t bytes, grt_combiner *combine,
                               int64_t count);

/* The same for a record of up to INT_MAX bytes, in rank order wherever the ranks lie. */
typedef void grt_rule(void *earlier, const void *later, void *context);
GRT_API void grt_reduce_in_order(grt_group *group, void *record, int64_t bytes, grt_rule *rule,
                                 void *context);

/* An exclusive prefix reduction of such records, in log P steps and in rank order wherever the
 * ranks lie. `before` gets the lower ranks' records combined, lowest first; on rank 0 it is left as
 * it is. `total`, unless all pass NULL, gets that of all ranks. */
GRT_API void grt_scan(grt_group *group, const void *record, int64_t bytes, grt_combiner *combine,
                      int64_t count, void *before, void *total);

/* Not a barrier: the root's node doesn't wait for the others. */
GRT_API void grt_broadcast(grt_group *group, void *data, int64_t bytes, int root);

/* `all` gets each member's `bytes`, in rank order. */
GRT_API void grt_gather_all(grt_group *group, const void *mine, int bytes, void *all);

/* The sum over the members on this node; only they wait for one another. */
int64_t collective_node_sum(grt_group *group, int64_t value);

/* Takes a table from grt_new_table, which is equal on the members of a node and won't change, and
 * gives its new address. Where that saves memory, they now read one copy. */
GRT_API void *grt_share_table(grt_group *group, void *table);

/* `ring` is called once, if collectives wait `seconds` before the next alarm is set. */
typedef struct {
    double seconds;
    void (*ring)(void *context); /* NULL for none */
    void *context;
} grt_alarm;
GRT_API void grt_set_alarm(grt_alarm alarm);

/* What a public call works on. */
enum { GRT_OPERAND_TEXT_BYTES = 48 };
typedef struct {
    uint32_t set, sequence; /* digests of them, without and with their order; 0 for none */
    char names[GRT_OPERAND_TEXT_BYTES];
} grt_operands;

/* Has the present call's next exchange compare these too. */
GRT_API void grt_name_operands(const grt_operands *operands);

/* The same for one thing, such as a mutex or a request, that has one `identity` on all members. The
 * next exchange must be on `group`. The text is for the message. */
GRT_API void grt_name_object(const grt_group *group, uint64_t identity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
