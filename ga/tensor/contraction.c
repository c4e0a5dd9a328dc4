#include <stdlib.h>

#include "ga/core/groups.h"
#include "ga/tensor/numbers.h"
#include "ga/tensor/participants.h"
#include "ga/tensor/shares.h"
#include "ga/tensor/steps.h"

enum { MEMORY_BYTES = STEPS_BYTES + REDUCED_BYTES };

typedef struct {
    participants ranks;
    char *memory; /* MEMORY_BYTES, of which only the pages in use cost anything */
} contraction_call;

static GRT_STATUS contract_apart(const contraction_call *call, const contraction *c);

/* Without an agent, a network may serve a get only while its owner is in MPI. */
static grt_group *pace_of(const problem *p, grt_group *workers) {
    enum { LONG_WORK = 1 << 22 };
    double terms = 1;
    for (int l = 0; l < p->loops.count; l++) terms *= (double)p->loops.loop[l].extent;
    bool long_steps = terms / workers->size > LONG_WORK;
    return workers->nodes > 1 && !grt_targets_may_compute() && long_steps ? workers : NULL;
}

static GRT_STATUS run_regions(const contraction_call *call, const problem *p, const region *regions,
                              int64_t count, const void *beta) {
    grt_group *pace = pace_of(p, call->ranks.workers);
    return steps_run(p, &(step_work){regions, count, beta, call->memory, pace});
}

/* C = X + beta C, where X has C's indices. */
static GRT_STATUS add_to_result(const contraction_call *call, const contraction *c,
                                const view *x) {
    const tensor *result = &c->tensor[TENSOR_C];
    contraction sum = {.indices = result->view.loops, .beta = c->beta, .face = c->face};
    sum.tensor[TENSOR_A].view = *x;
    sum.tensor[TENSOR_C].view = result->view;
    for (int l = 0; l < sum.indices; l++) {
        sum.extent[l] = result->view.extent[l];
        sum.tensor[TENSOR_A].index[l] = sum.tensor[TENSOR_C].index[l] = l;
    }
    return contract_apart(call, &sum);
}

/* Gives a view the strides of a buffer that holds its elements in the order of its memory. */
static void pack_strides(view *v, int64_t size) {
    int order[MAX_AXES];
    view_storage_order(v, order);
    v->offset = v->part = 0;
    for (int i = 0; i < v->loops; size *= v->extent[order[i++]]) v->stride[order[i]] = size;
}

/* Each rank adds its terms to a C of its own, and a reduction adds those up. */
static GRT_STATUS sum_by_reduction(const contraction_call *call, const contraction *c,
                                   const region *regions, int64_t count) {
    contraction own = *c;
    view *sums = &own.tensor[TENSOR_C].view;
    sums->array = NULL;
    sums->data = call->memory + STEPS_BYTES;
    pack_strides(sums, sums->type.size);
    memset(sums->data, 0, (size_t)(view_count(sums) * sums->type.size));
    problem p;
    problem_prepare(&p, &own);
    GRT_TRY(run_regions(call, &p, regions, count, grt_types[p.type].one));
    GRT_TRY(grt_reduce(call->ranks.workers, GRT_SUM, p.type, sums->data, view_count(sums)));
    return add_to_result(call, c, sums);
}

static GRT_STATUS sum_in_turns(const contraction_call *call, const problem *p, const share *s) {
    for (int64_t turn = 0; turn < s->summands; turn++) {
        region r;
        if (turn) GRT_TRY(group_sync(call->ranks.workers, 0));
        if (!s->idle) share_turn(p, s, turn, &r);
        GRT_TRY(run_regions(call, p, &r, !s->idle && !region_is_empty(p, &r),
                            turn ? grt_types[p->type].one : p->beta));
    }
    return 0;
}

/* For a C that shares no element with an input. */
static GRT_STATUS contract_apart(const contraction_call *call, const contraction *c) {
    problem p;
    share s;
    problem_prepare(&p, c);
    share_choose(&p, call->ranks.workers, &s);
    return s.reduces ? sum_by_reduction(call, c, &s.region, !s.idle) : sum_in_turns(call, &p, &s);
}

/* For a C that is also an input: the product goes to a scratch array first. */
static GRT_STATUS contract_aside(const contraction_call *call, const contraction *c) {
    contraction product = *c;
    view *v = &product.tensor[TENSOR_C].view;
    int order[MAX_AXES];
    view_storage_order(v, order);
    view stored = view_permuted(v, order);
    box shape = view_range(&stored);
    array model = {.type = v->type, .name = v->array->name}, *aside = NULL;
    int status = array_create_scratch(&model, &shape, call->ranks.workers_handle, false, &aside);
    status = grt_agree(call->ranks.callers, status);
    if (!status) {
        pack_strides(v, 1);
        v->array = aside;
        product.beta = NULL;
        status = group_sync(call->ranks.callers, contract_apart(call, &product));
    }
    if (!status) status = group_sync(call->ranks.workers, add_to_result(call, c, v));
    if (aside) array_destroy(aside);
    return status;
}

static GRT_STATUS check_operands(const participants *ranks, const contraction *c) {
    const view *result = &c->tensor[TENSOR_C].view;
    const view *model = c->tensor[TENSOR_A].view.array ? &c->tensor[TENSOR_A].view : result;
    for (int t = 0; t < TENSORS; t++) {
        const view *v = &c->tensor[t].view;
        if (t == TENSOR_B && !c->has_b) continue;
        int status = check_number_type(&v->type, &model->type, model->array->name, true);
        if (status && v->array) array_blame(v->array);
        GRT_TRY(status);
    }
    GRT_TRY(array_check_writable(result->array));
    if (view_repeats(result))
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the output repeats elements, so it can't be written");
    return participants_check_output(ranks, result->array);
}

/* Of all that decides who computes what. The arrays themselves are compared by the sync. */
static int64_t digest_of(const contraction *c) {
    int64_t digest = digest_absorb(c->has_b, c->conjugates);
    const grt_type type = c->tensor[TENSOR_C].view.type.number;
    digest = digest_absorb(digest, c->alpha && number_is_zero(type, c->alpha));
    for (const tensor *t = c->tensor; t < c->tensor + TENSORS; t++) {
        if (t == &c->tensor[TENSOR_B] && !c->has_b) continue;
        const view *v = &t->view;
        digest = digest_absorb(digest, v->array ? v->offset : 0);
        for (int l = 0; l < v->loops; l++) {
            digest = digest_absorb(digest, v->extent[l] * (MAX_LOOPS + 1) + t->index[l]);
            digest = digest_absorb(digest, v->extent[l] > 1 ? v->stride[l] : 0);
        }
    }
    return digest | 1;
}

GRT_STATUS tensor_contract(int status, const contraction *c) {
    GRT_TRY(grt_check_collective());
    const view *a = &c->tensor[TENSOR_A].view, *b = &c->tensor[TENSOR_B].view;
    const view *result = &c->tensor[TENSOR_C].view;
    const array *arrays[] = {a->array, c->has_b ? b->array : NULL, result->array};
    contraction_call call = {participants_of(arrays, TENSOR_C, TENSORS), NULL};
    if (!call.ranks.callers) return status;
    if (!status) status = check_operands(&call.ranks, c);
    char *block = status ? NULL : malloc(MEMORY_BYTES + GRT_CACHE_LINE);
    if (!status && !block)
        status = GRT_FAIL(ARMCIX_ERR_MEMORY, "no memory for %s of buffers",
                          grt_describe_size(MEMORY_BYTES).text);
    collective syncs;
    status = collective_begin_agreed(&syncs, call.ranks.callers, status, status ? 1 : digest_of(c));
    if (!status) {
        call.memory = block + -(uintptr_t)block % GRT_CACHE_LINE;
        bool aside = views_may_overlap(result, a) || (c->has_b && views_may_overlap(result, b));
        if (view_count(result)) status = (aside ? contract_aside : contract_apart)(&call, c);
        status = collective_end(&syncs, status);
    }
    free(block);
    return status;
}
