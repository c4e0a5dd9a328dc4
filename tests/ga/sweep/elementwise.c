/* Operations that compute each element from the same element of their inputs. */
#include <math.h>

#include "tests/ga/sweep/sweep.h"

enum { MAX_INPUTS = 3 };

typedef struct {
    patch in[MAX_INPUTS], out;
    scalar alpha, beta;
    char trans;
} operands;

typedef struct {
    value in[MAX_INPUTS], alpha, beta;
} terms;

typedef struct {
    void (*call)(operands *, bool on_patches);
    value (*rule)(const terms *);
    int inputs; /* with none, the output's old value is in[0] */
    bool divides, transposes;
} operation;

/* The rules */

static value larger_of(value a, value b) { return sort_key(a) > sort_key(b) ? a : b; }
static value smaller_of(value a, value b) { return sort_key(a) < sort_key(b) ? a : b; }
static value quotient(value a, value b) {
    return episode.type->class == INTEGER ? trunc(creal(a) / creal(b)) : a / b;
}

static value zero_rule(const terms *t) { return 0 * t->alpha; }
static value fill_rule(const terms *t) { return t->alpha; }
static value scale_rule(const terms *t) { return t->alpha * t->in[0]; }
static value shift_rule(const terms *t) { return t->alpha + t->in[0]; }
static value abs_rule(const terms *t) { return cabs(t->in[0]); }
static value recip_rule(const terms *t) { return quotient(1, t->in[0]); }
static value copy_rule(const terms *t) { return t->in[0]; }
static value add_rule(const terms *t) { return t->alpha * t->in[0] + t->beta * t->in[1]; }
static value multiply_rule(const terms *t) { return t->in[0] * t->in[1]; }
static value divide_rule(const terms *t) { return quotient(t->in[0], t->in[1]); }
static value maximum_rule(const terms *t) { return larger_of(t->in[0], t->in[1]); }
static value minimum_rule(const terms *t) { return smaller_of(t->in[0], t->in[1]); }
static value median_rule(const terms *t) {
    return larger_of(minimum_rule(t), smaller_of(maximum_rule(t), t->in[2]));
}

/* The calls. Each lists its arguments once, with X() around the operands. */

#define DEFINE_CALL(name, whole_call, patch_call, ARGUMENTS)                                       \
    static void name(operands *o, bool on_patches) {                                               \
        on_patches ? FACE(patch_call, ARGUMENTS(PATCH)) : whole_call(ARGUMENTS(HANDLE));           \
    }

#define IN_PLACE(X) X(o->out)
#define WITH_SCALAR(X) X(o->out), &o->alpha
#define TWO_INPUTS(X) X(o->in[0]), X(o->in[1]), X(o->out)
#define THREE_INPUTS(X) X(o->in[0]), X(o->in[1]), X(o->in[2]), X(o->out)
#define TWO_SCALED(X) &o->alpha, X(o->in[0]), &o->beta, X(o->in[1]), X(o->out)

DEFINE_CALL(zero, GA_Zero, NGA_Zero_patch, IN_PLACE)
DEFINE_CALL(fill, GA_Fill, NGA_Fill_patch, WITH_SCALAR)
DEFINE_CALL(scale, GA_Scale, NGA_Scale_patch, WITH_SCALAR)
DEFINE_CALL(shift, GA_Add_constant, GA_Add_constant_patch, WITH_SCALAR)
DEFINE_CALL(absolute, GA_Abs_value, GA_Abs_value_patch, IN_PLACE)
DEFINE_CALL(recip, GA_Recip, GA_Recip_patch, IN_PLACE)
DEFINE_CALL(add, GA_Add, NGA_Add_patch, TWO_SCALED)
DEFINE_CALL(multiply, GA_Elem_multiply, GA_Elem_multiply_patch, TWO_INPUTS)
DEFINE_CALL(divide, GA_Elem_divide, GA_Elem_divide_patch, TWO_INPUTS)
DEFINE_CALL(maximum, GA_Elem_maximum, GA_Elem_maximum_patch, TWO_INPUTS)
DEFINE_CALL(minimum, GA_Elem_minimum, GA_Elem_minimum_patch, TWO_INPUTS)
DEFINE_CALL(median, GA_Median, GA_Median_patch, THREE_INPUTS)

static void copy(operands *o, bool on_patches) {
    if (on_patches)
        FACE(NGA_Copy_patch, o->trans, PATCH(o->in[0]), PATCH(o->out));
    else
        GA_Copy(HANDLE(o->in[0]), HANDLE(o->out));
}

/* The step */

static void remove_zeros(const patch *divisor) {
    for (int64_t k = 0; k < box_count(&divisor->box); k++)
        if (*patch_at(divisor, k) == 0) *patch_at(divisor, k) = 1;
    array_write(divisor->array);
}

static operands draw_operands(const operation *op, bool on_patches) {
    operands o = {.out = on_patches ? draw_patch(draw_array()) : whole(draw_array()), .trans = 'N'};
    o.in[0] = o.out;
    for (int i = 0; i < op->inputs; i++)
        o.in[i] =
            on_patches ? draw_patch_matching(&o.out) : whole(draw_array_shaped_like(o.out.array));
    if (op->transposes && on_patches) {
        o.in[0].transposed = one_in(2);
        o.trans = (o.in[0].transposed ? "tT" : "nN")[draw(0, 1)];
    }
    for (int i = 0; i < op->inputs; i++) note_patch(&o.in[i]);
    note(on_patches ? " into the patch" : " into");
    note_patch(&o.out);
    return o;
}

static void apply(const void *variant) {
    const operation *op = variant;
    bool on_patches = !one_in(3);
    operands o = draw_operands(op, on_patches);
    int inputs = (int)larger(1, op->inputs);
    if (op->divides) remove_zeros(&o.in[inputs - 1]);
    terms t = {.alpha = draw_value(episode.type)};
    t.beta = draw_value(episode.type);
    o.alpha = to_scalar(episode.type, t.alpha);
    o.beta = to_scalar(episode.type, t.beta);

    draw_sync_mask();
    op->call(&o, on_patches);

    /* All inputs are read before any output is written, since they may overlap. */
    int64_t count = box_count(&o.out.box);
    value *results = allocate(count, sizeof *results);
    for (int64_t k = 0; k < count; k++) {
        for (int i = 0; i < inputs; i++) t.in[i] = *patch_at(&o.in[i], k);
        results[k] = op->rule(&t);
    }
    for (int64_t k = 0; k < count; k++) *patch_at(&o.out, k) = results[k];
    free(results);
}

#define OPERATION(...)                                                                             \
    apply, &(const operation) { .call = __VA_ARGS__ }

const step elementwise_steps[] = {
    {"Zero", ANY_TYPE, OPERATION(zero, zero_rule)},
    {"Fill", ANY_TYPE, OPERATION(fill, fill_rule)},
    {"Copy", ANY_TYPE, OPERATION(copy, copy_rule, .inputs = 1)},
    {"Copy", ANY_TYPE, OPERATION(copy, copy_rule, .inputs = 1, .transposes = true)},
    {"Scale", NUMERIC, OPERATION(scale, scale_rule)},
    {"Add_constant", NUMERIC, OPERATION(shift, shift_rule)},
    {"Abs_value", NUMERIC, OPERATION(absolute, abs_rule)},
    {"Recip", NUMERIC, OPERATION(recip, recip_rule, .divides = true)},
    {"Add", NUMERIC, OPERATION(add, add_rule, .inputs = 2)},
    {"Elem_multiply", NUMERIC, OPERATION(multiply, multiply_rule, .inputs = 2)},
    {"Elem_divide", NUMERIC, OPERATION(divide, divide_rule, .inputs = 2, .divides = true)},
    {"Elem_maximum", NUMERIC, OPERATION(maximum, maximum_rule, .inputs = 2)},
    {"Elem_minimum", NUMERIC, OPERATION(minimum, minimum_rule, .inputs = 2)},
    {"Median", ORDERED, OPERATION(median, median_rule, .inputs = 3)},
    {0},
};
