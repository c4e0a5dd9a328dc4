/* Operations on views, whose plan the caller has filled in and checked. Each is collective, with a
 * sync at both ends. gax-views.h says what they mean to a program. */
#ifndef GA_OPS_APPLY_H
#define GA_OPS_APPLY_H

#include "ga/ops/plan.h"
#include "gax-views.h"

/* Copies operand 1 to operand 0. */
GRT_STATUS ops_assign(plan *p);

/* The same as a step of a call that has begun. It gives a status, as plan_walk does. */
int assign_step(const plan *p, operand to, operand from);

/* A program's function, as the work of a visitor. */
typedef struct {
    GAX_Piece_function *function;
    void *context;
    int ndim, count; /* of its pieces and their operands */
} piece_caller;
portion_work call_on_piece;

/* Gives a failure with a message, unless a program's function has returned 0. */
GRT_STATUS function_status(int returned);

/* `most` is as in a visitor. */
GRT_STATUS ops_apply(plan *p, piece_caller *caller, int64_t most);

GRT_STATUS ops_create_like(const view *model, const element_type *type, bool zeroed, int status,
                           array **made);

#endif
