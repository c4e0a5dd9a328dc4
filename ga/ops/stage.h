/* Staging: runs the parts of an operation that have an operand out of reach, or of another shape,
 * through two bounded buffers. One fills while the other is worked on. */
#ifndef GA_OPS_STAGE_H
#define GA_OPS_STAGE_H

#include "ga/ops/plan.h"

/* Where an operand's elements lie, for the loop counters of one of its blocks. */
typedef struct {
    int rank;                 /* RANK_RESHAPED for an operand whose loops aren't the leader's */
    int64_t origin;           /* the byte offset that counters of zero would have */
    int64_t stride[MAX_AXES]; /* in bytes, by loop */
} location;

enum { RANK_RESHAPED = -1 };

/* A range of the leader's loop counters, within which each operand stays in one block. */
typedef struct {
    box range;
    location location[MAX_OPERANDS];
} portion;

/* Describes a portion as a cell. Returns a bit for each operand that is out of reach. */
unsigned portion_reach(const plan *p, const portion *part, cell *c);

/* Starts on a portion, which is done no later than stage_finish. */
void stage_add(const plan *p, const cell_work *work, const portion *part);
void stage_finish(const plan *p, const cell_work *work);

#endif
