/* An operand is a patch of an array, taken as a sequence of elements. An operation pairs element k
 * of each operand's sequence with element k of the others, so their shapes may differ. */
#ifndef GA_OPS_OPERAND_H
#define GA_OPS_OPERAND_H

#include "ga/core/array.h"

typedef struct {
    const array *array;
    box box;

    /* The sequence, as nested loops with the innermost first. A step of a loop moves along the
     * array's axes whose bits are set: one for a patch, two for a diagonal, none for a repeat. */
    int loops;
    int64_t extent[MAX_AXES];
    unsigned axes[MAX_AXES];
} operand;

/* In storage order. The patch lies within the array. */
operand operand_patch(const array *a, const box *patch);
operand operand_whole(const array *a);

/* The same elements with the loops in reverse: of a matrix, the transpose. */
operand operand_transposed(operand o);

static inline bool operand_moves(const operand *o, int loop, int axis) {
    return o->axes[loop] >> axis & 1;
}

int64_t operand_count(const operand *o);

/* The array's indices of element `position` of the sequence. */
void operand_index(const operand *o, int64_t position, int64_t index[]);

/* Drops the loops of one step, but leaves at least one loop. */
void operand_simplify(operand *o);

/* Whether the loops of two simplified operands have the same extents. */
bool operands_conform(const operand *a, const operand *b);

/* Fails unless two patches have the same extent on every axis. */
int operands_check_shapes(face f, const operand *a, const operand *b);

/* The smallest patch that holds the elements at a range of loop counters. */
box operand_region(const operand *o, const box *range);

/* Shrinks a range of loop counters to the elements within `region`. False if there are none. */
bool operand_clip(const operand *o, const box *region, box *range);

#endif
