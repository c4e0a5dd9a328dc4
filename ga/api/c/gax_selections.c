/* The calls of gax-selections.h. */
#include "ga/api/views.h"
#include "ga/ops/selections.h"
#include "gax.h"

/* ---- masks ---- */

static GRT_STATUS check_mask(const view *mask, const view *masked, const char *role) {
    if (mask->type.kind == 'V')
        return GRT_FAIL(ARMCIX_ERR_TYPE, "the mask's elements are of %s, but must be numbers",
                        mask->type.name);
    return api_check_same_shape(C64_FACE, mask, "the mask", masked, role);
}

static GRT_STATUS compress(const GAX_View *from, const GAX_View *mask, bool positions, int *g) {
    view_call call;
    view *v = call.operand;
    view_call_start(&call, C64_FACE);
    v[call.plan.count++] = (view){.loops = 1}; /* the output, which is yet to be made */
    view_call_add(&call, from, positions ? "the mask" : "the input", 0);
    view_call_add(&call, mask, "the mask", 0);
    VIEW_CALL_CHECK(&call, check_mask(&v[2], &v[1], "the input"));
    VIEW_CALL_CHECK(&call, api_require(g, "the place for the handle"));
    GRT_TRY(view_call_verdict(&call));
    v[0].type = v[1].type;
    if (positions) GRT_TRY(element_type_find(C_LONGLONG, &v[0].type));
    array *made = NULL;
    int status = ops_compress(&call.plan, positions, &made);
    if (made) *g = made->handle;
    return status;
}

int GAX_Compress(const GAX_View *from, const GAX_View *mask, int *g) {
    return OBSERVED(compress(from, mask, false, g));
}

int GAX_Nonzero(const GAX_View *mask, int *g) { return OBSERVED(compress(mask, mask, true, g)); }

static GRT_STATUS expand(const GAX_View *to, const GAX_View *mask, const GAX_View *values) {
    view_call call;
    const view *v = call.operand;
    view_call_start(&call, C64_FACE);
    view_call_add(&call, to, "the output", VIEW_OUTPUT | VIEW_OF_ARRAY);
    view_call_add(&call, values, "the view of values", 0);
    view_call_add(&call, mask, "the mask", 0);
    VIEW_CALL_CHECK(&call, check_mask(&v[2], &v[0], "the output"));
    VIEW_CALL_CHECK(&call, api_check_same_type(&v[0], "the output", &v[1], "the values"));
    GRT_TRY(view_call_verdict(&call));
    return ops_expand(&call.plan);
}

int GAX_Expand(const GAX_View *to, const GAX_View *mask, const GAX_View *values) {
    return OBSERVED(expand(to, mask, values));
}

/* ---- indices ---- */

/* `selected` is the view that must have the shape of the selection. */
static GRT_STATUS check_selection(const view_call *call, const GAX_View *indexed, int count,
                                  const GAX_View indices[], const GAX_View *selected,
                                  const char *role) {
    for (int k = 0; k < count; k++) {
        const element_type *type = &call->operand[2 + k].type;
        if (type->number != GRT_INT64)
            return GRT_FAIL(ARMCIX_ERR_TYPE, "the indices are %s, but must be integers of 64 bits",
                            type->name);
    }
    if (count > indexed->ndim)
        return GRT_FAIL(ARMCIX_ERR_INDEX, "there are indices for %d axes, but the view has %d",
                        count, indexed->ndim);
    int ndim = indices->ndim + indexed->ndim - count;
    if (ndim != selected->ndim)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the selection has %d axes, but %s has %d", ndim, role,
                        selected->ndim);
    view expected = {.loops = ndim}, given = expected;
    for (int d = 0, l = ndim - 1; d < ndim; d++, l--) {
        expected.extent[l] =
            d < indices->ndim ? indices->shape[d] : indexed->shape[count + d - indices->ndim];
        given.extent[l] = selected->shape[d];
    }
    return api_check_same_shape(C64_FACE, &given, role, &expected, "the selection");
}

static GRT_STATUS take(const GAX_View *to, const GAX_View *from, int count,
                       const GAX_View indices[]) {
    view_call call;
    const view *v = call.operand;
    view_call_start(&call, C64_FACE);
    view_call_add(&call, to, "the output", VIEW_OUTPUT | VIEW_OF_ARRAY);
    view_call_add(&call, from, "the input", VIEW_OF_ARRAY);
    view_call_add_list(&call, 0, count, MAX_AXES, indices, "a view of indices");
    VIEW_CALL_CHECK(&call, api_check_same_type(&v[0], "the output", &v[1], "the input"));
    VIEW_CALL_CHECK(&call, check_selection(&call, from, count, indices, to, "the output"));
    GRT_TRY(view_call_verdict(&call));
    return ops_take(&call.plan, indices->ndim);
}

int GAX_Take(const GAX_View *to, const GAX_View *from, int count, const GAX_View indices[]) {
    return OBSERVED(take(to, from, count, indices));
}

static GRT_STATUS check_rule(const update_rule *rule, const view *to, const view *values) {
    if (rule->kind == UPDATE_BY_FUNCTION) return api_require(rule->function, "the function");
    if (rule->kind == UPDATE_ADD && to->type.number == GRT_OPAQUE)
        return ARRAY_FAIL(to->array, ARMCIX_ERR_TYPE, "elements of %s can't be added",
                          to->type.name);
    return api_check_same_type(to, "the output", values, "the values");
}

static GRT_STATUS update(const GAX_View *to, int count, const GAX_View indices[],
                         const GAX_View *values, update_rule rule) {
    const char *role = "the view of values";
    view_call call;
    view_call_start(&call, C64_FACE);
    view_call_add(&call, to, "the output", VIEW_OUTPUT | VIEW_OF_ARRAY);
    view_call_add(&call, values, role, 0);
    view_call_add_list(&call, 0, count, MAX_AXES, indices, "a view of indices");
    VIEW_CALL_CHECK(&call, check_rule(&rule, &call.operand[0], &call.operand[1]));
    VIEW_CALL_CHECK(&call, check_selection(&call, to, count, indices, values, role));
    GRT_TRY(view_call_verdict(&call));
    return ops_update_at(&call.plan, indices->ndim, &rule);
}

int GAX_Put_at(const GAX_View *to, int count, const GAX_View indices[], const GAX_View *values) {
    return OBSERVED(update(to, count, indices, values, (update_rule){.kind = UPDATE_PUT}));
}

int GAX_Add_at(const GAX_View *to, int count, const GAX_View indices[], const GAX_View *values) {
    return OBSERVED(update(to, count, indices, values, (update_rule){.kind = UPDATE_ADD}));
}

int GAX_Update_at(const GAX_View *to, int count, const GAX_View indices[], const GAX_View *values,
                  GAX_Update_function *function, void *context) {
    update_rule rule = {UPDATE_BY_FUNCTION, function, context};
    return OBSERVED(update(to, count, indices, values, rule));
}
