#include "ga/ops/plan.h"

#include <inttypes.h>

int plan_check_type(const plan *p, int k) {
    const array *first = p->operand[0].array, *other = p->operand[k].array;
    if (element_types_match(&first->type, &other->type)) return 0;
    return ARRAY_FAIL(other, ARMCIX_ERR_TYPE, "its elements are %s, but those of '%s' are %s",
                      other->type.name, first->name, first->type.name);
}

int plan_check_alike(const plan *p) {
    const operand *first = p->operand;
    for (int k = 1; k < p->count; k++) {
        const operand *other = &p->operand[k];
        GRT_TRY(plan_check_type(p, k));
        if (operand_count(other) != operand_count(first))
            return ARRAY_FAIL(
                other->array, ARMCIX_ERR_ARGUMENT,
                "patch %s has %" PRId64 " elements, but patch %s of '%s' has %" PRId64,
                face_box_text(p->face, &other->box).text, operand_count(other),
                face_box_text(p->face, &first->box).text, first->array->name, operand_count(first));
    }
    return 0;
}

/* A mirrored input can't lead a distributed one, which every node would then count in full. */
static int choose_leader(const plan *p) {
    int leader = 0;
    for (int k = 1; k < p->count; k++) {
        const array *best = p->operand[leader].array, *other = p->operand[k].array;
        if (array_callers(other)->size < array_callers(best)->size ||
            (!p->writes && best->mirrored && !other->mirrored))
            leader = k;
    }
    return leader;
}

static int check_output(const plan *p) {
    const array *out = p->operand[0].array, *leader = p->operand[p->leader].array;
    if (out->mirrored && p->leader != 0)
        return ARRAY_FAIL(
            out, ARMCIX_ERR_ARGUMENT,
            "a mirrored array is written by all ranks together, but '%s' is on a smaller group",
            leader->name);
    return array_check_writable(out);
}

static bool same_sequence(const operand *a, const operand *b) {
    bool same = operands_conform(a, b);
    for (int k = 0; same && k < a->loops; k++) same = a->axes[k] == b->axes[k];
    for (int d = 0; same && d < a->box.ndim; d++) same = a->box.lo[d] == b->box.lo[d];
    return same;
}

static bool is_overwritten(const plan *p, const operand *in) {
    const operand *out = p->operand;
    if (in->array->segment != out->array->segment) return false;
    if (in->array != out->array) return operand_count(in) > 0; /* an overlay */
    box common = in->box;
    return box_clip(&common, &out->box) && (p->reorders || !same_sequence(in, out));
}

static int take_snapshot(plan *p, int k) {
    operand *in = &p->operand[k];
    int group = p->operand[p->leader].array->group_handle;
    GRT_TRY(array_create_scratch(in->array, &in->box, group, false, &p->snapshot[k]));
    operand copy = operand_whole(p->snapshot[k]);
    GRT_TRY(ops_copy(p->face, copy, operand_patch(in->array, &in->box)));
    in->array = copy.array;
    in->box = copy.box;
    return 0;
}

int plan_open(plan *p, int status) {
    p->leader = choose_leader(p);
    const array *leader = p->operand[p->leader].array;
    p->workers = leader->group;
    if (!status && p->writes) status = check_output(p);
    GRT_TRY(collective_begin(&p->call, array_callers(leader), status));

    for (int k = 0; k < p->count; k++) operand_simplify(&p->operand[k]);
    for (int k = 1; p->writes && k < p->count && !status; k++)
        if (is_overwritten(p, &p->operand[k])) status = take_snapshot(p, k);
    return status ? plan_end(p, status) : 0;
}

int plan_end(plan *p, int status) {
    for (int k = 0; k < p->count; k++)
        if (p->snapshot[k]) array_destroy(p->snapshot[k]);
    return collective_end(&p->call, status);
}

int plan_end_reduced(plan *p, int status) {
    if (p->workers != p->call.group) return plan_end(p, status);
    collective_end_synced(&p->call);
    return status;
}

int plan_fault(const plan *p, const operand *o, const kernel_state *state, const char *complaint) {
    if (!state->fault) return 0;
    int64_t index[MAX_AXES];
    operand_index(o, state->fault - 1, index);
    return ARRAY_FAIL(o->array, ARMCIX_ERR_ARGUMENT, "element %s %s",
                      face_index_text(p->face, o->box.ndim, index).text, complaint);
}
