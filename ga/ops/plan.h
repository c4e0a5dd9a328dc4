/* The driver that every operation runs on:
 *
 *     plan p = {.face = f, .writes = true, .count = 2, .operand = {to, from}};
 *     GRT_TRY(plan_begin(&p, plan_check_alike(&p)));
 *     plan_walk(&p, kernel, &state);
 *     return plan_end(&p, 0);
 *
 * One operand leads: each rank works on the elements that it owns of that one. The leader is the
 * output, unless an input lives on a smaller group, whose ranks alone make the call. */
#ifndef GA_OPS_PLAN_H
#define GA_OPS_PLAN_H

#include "ga/core/groups.h"
#include "ga/ops/kernels.h"

typedef struct {
    face face;
    bool writes;     /* operand 0 is an output */
    bool reorders;   /* its element k doesn't come from element k of the inputs */
    bool positional; /* the kernel needs each element's position in the sequence */
    int count;
    operand operand[MAX_OPERANDS];

    /* Set by plan_begin. */
    int leader;
    grt_group *workers; /* among whom the leader's elements are shared out */
    collective call;
    array *snapshot[MAX_OPERANDS];
} plan;

/* Fails unless operand k has the type of operand 0; or unless all have its type and count. */
int plan_check_type(const plan *p, int k);
int plan_check_alike(const plan *p);

/* Starts the collective call, unless `status` is a failure on some rank. An input that the output
 * would overwrite before it is read is replaced by a distributed copy. */
int plan_open(plan *p, int status);

/* Inline, so that analyzers see that the caller's own failure is never lost. */
static inline int plan_begin(plan *p, int status) {
    int agreed = plan_open(p, status);
    return agreed ? agreed : status;
}

/* Runs a kernel over this rank's share of the elements. A NULL kernel copies. */
void plan_walk(const plan *p, row_kernel *kernel, kernel_state *state);

int plan_end(plan *p, int status);

/* The end of a call that has only read, and whose last step was a reduction among the workers,
 * with that `status`. */
int plan_end_reduced(plan *p, int status);

/* A failure that names the element of `o` at which a kernel noted a fault; 0 if it noted none. */
int plan_fault(const plan *p, const operand *o, const kernel_state *state, const char *complaint);

#endif
