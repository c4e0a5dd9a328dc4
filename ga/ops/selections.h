/* Selections by a mask or by indices. Each is collective, with a sync at both ends, on a plan that
 * the caller has filled in and checked. gax-selections.h says what they mean to a program. */
#ifndef GA_OPS_SELECTIONS_H
#define GA_OPS_SELECTIONS_H

#include "ga/ops/apply.h"
#include "gax-selections.h"

/* ---- masks: the operands are the output, the input and the mask ---- */

/* Makes the output, of which the plan has only the type. With `positions` it gets the places of the
 * selected elements, and the input isn't read. */
GRT_STATUS ops_compress(plan *p, bool positions, array **made);

GRT_STATUS ops_expand(plan *p);

/* ---- indices: the operands are the output, the input, and then the views of indices ---- */

/* `ndim` is that of the indices, which may be 0. */
GRT_STATUS ops_take(plan *p, int ndim);

typedef struct {
    enum { UPDATE_PUT, UPDATE_ADD, UPDATE_BY_FUNCTION } kind;
    GAX_Update_function *function;
    void *context;
} update_rule;

GRT_STATUS ops_update_at(plan *p, int ndim, const update_rule *rule);

#endif
