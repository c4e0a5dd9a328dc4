/* Operations that give every rank one number. */
#include <math.h>

#include "tests/ga/sweep/sweep.h"

#define DOT(letter)                                                                                \
    (on_patches ? FACE(NGA_##letter##dot_patch, HANDLE(*a), flags[0], BOUNDS(a->box), HANDLE(*b),  \
                       flags[1], BOUNDS(b->box))                                                   \
                : GA_##letter##dot(HANDLE(*a), HANDLE(*b)))

static value from_single(SingleComplex number) { return number.real + number.imag * I; }
static value from_double(DoubleComplex number) { return number.real + number.imag * I; }

static value call_dot(const patch *a, const patch *b, const char flags[2], bool on_patches) {
    switch (episode.type->code) {
    case C_INT: return DOT(I);
    case C_LONG: return (double)DOT(L);
    case C_LONGLONG: return (double)DOT(Ll);
    case C_FLOAT: return DOT(F);
    case C_DBL: return DOT(D);
    case C_SCPL: return from_single(DOT(C));
    default: return from_double(DOT(Z));
    }
}

static void dot(const void *unused) {
    (void)unused;
    bool on_patches = !one_in(3);
    patch a = on_patches ? draw_patch(draw_array()) : whole(draw_array());
    patch b = on_patches ? draw_patch_matching(&a) : whole(draw_array_shaped_like(a.array));
    b.transposed = on_patches && one_in(2);
    static const char *const flags[2][2] = {{"NN", "tT"}, {"nT", "tN"}};
    note_patch(&a);
    note_patch(&b);

    value sum = 0;
    double magnitude = 0;
    for (int64_t k = 0, count = box_count(&a.box); k < count; k++) {
        value product = *patch_at(&a, k) * *patch_at(&b, k);
        sum += product;
        magnitude += cabs(product);
    }
    /* Single precision holds whole numbers exactly up to 2^24. */
    double tolerance = magnitude < 0x1p24 ? 0 : 1000 * episode.type->tolerance * magnitude;
    CHECK_NEAR(call_dot(&a, &b, flags[b.transposed][draw(0, 1)], on_patches), sum, tolerance);
}

static void norms(const void *unused) {
    (void)unused;
    array *a = draw_array();
    note(" %s", a->name);
    double sum = 0;
    double largest = 0;
    for (int64_t k = 0, count = box_count(&a->shape); k < count; k++) {
        sum += cabs(a->values[k]);
        largest = fmax(largest, cabs(a->values[k]));
    }
    double norm = -1;
    GA_Norm1(a->handle, &norm);
    CHECK_NEAR(norm, sum, 1000 * a->type->tolerance * sum);
    GA_Norm_infinity(a->handle, &norm);
    CHECK_NEAR(norm, largest, a->type->tolerance * largest);
}

/* Of equal elements, the first in row-major order is chosen, whatever the layout. */
static void select_element(const void *unused) {
    (void)unused;
    array *a = draw_array();
    double sign = one_in(2) ? 1 : -1;
    note(" %s", a->name);
    if (box_count(&a->shape) == 0) return;
    int64_t best = 0;
    for (int64_t k = 1, count = box_count(&a->shape); k < count; k++)
        if (sign * sort_key(a->values[k]) > sign * sort_key(a->values[best])) best = k;

    scalar found = {0};
    point place = {{0}};
    FACE(NGA_Select_elem, a->handle, sign > 0 ? "max" : "min", &found, OUT(place));
    CHECK_EQ(box_number(&a->shape, point_from_face(place)), best);
    CHECK_NEAR(a->type->load(&found), a->values[best], 0);
}

/* Step bounds. Steps that meet no bound come back as a huge number, which depends on the type. */

static void check_step(const scalar *told, double expected) {
    double actual = creal(episode.type->load(told));
    if (isinf(expected))
        CHECK(actual > 1e9);
    else if (episode.type->class == INTEGER)
        CHECK_NEAR(actual, trunc(expected), 0);
    else
        CHECK_NEAR(actual, expected, episode.type->tolerance * expected);
}

/* A patch of a new array, which stays `sign` times a random distance from `base`. */
static patch scratch_beside(const patch *base, int sign) {
    patch result = {scratch_array(episode.type, base->array->shape), base->box, false};
    for (int64_t k = 0; k < box_count(&base->box); k++)
        *patch_at(&result, k) = *patch_at(base, k) + (double)(sign * draw(one_in(50) ? 0 : 1, 40));
    array_write(result.array);
    return result;
}

static void step_bounds(const void *unused) {
    (void)unused;
    bool on_patches = one_in(2);
    patch x = on_patches ? draw_patch(draw_array()) : whole(draw_array());
    patch v = on_patches ? draw_patch_matching(&x) : whole(draw_array_shaped_like(x.array));
    note_patch(&x);
    note_patch(&v);
    patch lower = scratch_beside(&x, -1);
    patch upper = scratch_beside(&x, 1);

    double least = INFINITY;
    double least_moving = INFINITY;
    double most = 0;
    for (int64_t k = 0; k < box_count(&x.box); k++) {
        double speed = creal(*patch_at(&v, k));
        double below = creal(*patch_at(&lower, k) - *patch_at(&x, k));
        double above = creal(*patch_at(&upper, k) - *patch_at(&x, k));
        double resting = below == 0 || above == 0 ? 0 : INFINITY;
        double reach = speed == 0 ? resting : (speed > 0 ? above : below) / speed;
        least = fmin(least, reach);
        most = fmax(most, reach);
        if (speed != 0) least_moving = fmin(least_moving, reach);
    }
    scalar told[3];
    if (on_patches)
        FACE(GA_Step_bound_info_patch, PATCH(x), PATCH(v), PATCH(lower), PATCH(upper), &told[0],
             &told[1], &told[2]);
    else
        GA_Step_bound_info(HANDLE(x), HANDLE(v), HANDLE(lower), HANDLE(upper), &told[0], &told[1],
                           &told[2]);
    check_step(&told[0], least);
    check_step(&told[1], least_moving);
    check_step(&told[2], most);
}

static void step_max(const void *unused) {
    (void)unused;
    bool on_patches = one_in(2);
    patch v = on_patches ? draw_patch(draw_array()) : whole(draw_array());
    note_patch(&v);
    patch x = {scratch_array(episode.type, v.array->shape), v.box, false};
    double least = INFINITY;
    for (int64_t k = 0; k < box_count(&v.box); k++) {
        double height = (double)draw(10, 90);
        *patch_at(&x, k) = height;
        if (creal(*patch_at(&v, k)) < 0) least = fmin(least, height / -creal(*patch_at(&v, k)));
    }
    array_write(x.array);
    scalar told;
    if (on_patches)
        FACE(GA_Step_max_patch, PATCH(x), PATCH(v), &told);
    else
        GA_Step_max(HANDLE(x), HANDLE(v), &told);
    check_step(&told, least);
}

const step reduction_steps[] = {
    {"dot", NUMERIC, dot, NULL},
    {"dot", NUMERIC, dot, NULL},
    {"norms", NUMERIC, norms, NULL},
    {"Select_elem", NUMERIC, select_element, NULL},
    {"Step_bound_info", ORDERED, step_bounds, NULL},
    {"Step_max", ORDERED, step_max, NULL},
    {0},
};
