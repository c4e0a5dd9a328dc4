#include "ga/ops/stretch.h"

#include <stdlib.h>

#include "ga/core/view_transfer.h"

enum { CHUNK_BYTES = 128 << 10 };

/* ---- Beginning and end ---- */

GRT_STATUS stretch_check_patches(const plan *p, int spread) {
    const operand *o = p->operand;
    const kernel_set *kernels;
    for (int k = OUTPUT; k <= MASK; k++)
        if (o[k].loops != 1)
            return ARRAY_FAIL(o[k].array, ARMCIX_ERR_ARGUMENT,
                              "it has %d dimensions, but this call needs 1", o[k].loops);
    GRT_TRY(plan_check_type(p, INPUT));
    GRT_TRY(operands_check_shapes(p->face, &o[spread], &o[MASK]));
    return kernels_find(o[MASK].array, &kernels);
}

GRT_STATUS stretch_begin(stretch *s, plan *p, int status) {
    *s = (stretch){.plan = p, .size = p->operand[OUTPUT].type.size};
    GRT_TRY(plan_begin(p, status));
    for (int k = OUTPUT; k <= MASK; k++) view_join_loops(&p->operand[k]);
    int64_t length = view_count(&p->operand[MASK]), share = grt_divide_up(length, p->workers->size);
    s->at = s->first = grt_min(length, share * p->workers->rank);
    s->end = grt_min(length, s->first + share);
    int64_t widest = grt_max(s->size, p->operand[MASK].type.size);
    s->capacity = grt_max(1, grt_min(share, CHUNK_BYTES / widest));
    s->flags = grt_new((size_t)s->capacity, sizeof *s->flags);
    return 0;
}

GRT_STATUS stretch_end(stretch *s, int status) {
    for (int k = OUTPUT; k <= MASK; k++) free(s->spare[k]);
    free(s->flags);
    return plan_end(s->plan, status);
}

/* ---- Chunks ---- */

char *stretch_spare(stretch *s, int k) {
    if (!s->spare[k])
        s->spare[k] = grt_new((size_t)s->capacity, (size_t)s->plan->operand[k].type.size);
    return s->spare[k];
}

char *stretch_place(stretch *s, int k, int64_t position, int64_t count) {
    char *address = view_run_address(&s->plan->operand[k], position, count);
    return address ? address : stretch_spare(s, k);
}

static char *move(const stretch *s, int k, grt_verb verb, int64_t position, int64_t count,
                  char *data) {
    grt_request request = {0};
    if (data == s->spare[k])
        view_transfer_run(&s->plan->operand[k], verb, position, count, data, &request);
    grt_wait(request);
    return data;
}

char *stretch_fetch(stretch *s, int k, int64_t position, int64_t count) {
    return move(s, k, GRT_GET, position, count, stretch_place(s, k, position, count));
}

void stretch_store(const stretch *s, int k, int64_t position, int64_t count, char *data) {
    move(s, k, GRT_PUT, position, count, data);
}

/* For the types of one and two bytes, which have no kernels. */
GRT_WIDE static void find_short_nonzeros(const void *values, int64_t count,
                                         const element_type *type, bool *restrict flags) {
    const uint16_t magnitude = type->kind == 'f' ? INT16_MAX : UINT16_MAX;
    if (type->size == 1)
        for (int64_t i = 0; i < count; i++)
            ((uint8_t *)flags)[i] = ((const uint8_t *)values)[i] != 0;
    else
        for (int64_t i = 0; i < count; i++) flags[i] = ((const uint16_t *)values)[i] & magnitude;
}

void stretch_read_flags(stretch *s, int64_t at, int64_t count) {
    const element_type *type = &s->plan->operand[MASK].type;
    const kernel_set *kernels = kernels_of(&(element_type){.number = type->number});
    const char *values = stretch_fetch(s, MASK, at, count);
    s->at = at;
    s->count = count;
    if (kernels)
        kernels->find_nonzeros(values, count, s->flags);
    else
        find_short_nonzeros(values, count, type, s->flags);
}

bool stretch_next(stretch *s) {
    int64_t at = s->at + s->count;
    if (at < s->end) {
        stretch_read_flags(s, at, grt_min(s->capacity, s->end - at));
        return true;
    }
    s->at = s->first;
    s->count = 0;
    return false;
}
