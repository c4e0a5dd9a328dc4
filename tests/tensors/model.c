#include "tests/tensors/model.h"

#include <string.h>

static double complex pick_scalar(void) {
    int kind = pick(0, 5);
    return kind < 2 ? kind : small_integers(1, 1).at[0];
}

model_contraction contraction_of(const char *formula, const int extent[]) {
    model_contraction c = {.has_b = strchr(formula, ',')};
    snprintf(c.formula, sizeof c.formula, "%s", formula);
    int t = A, count = 0;
    for (const char *at = formula; *at; at++) {
        if (*at < 'a') {
            t = *at == ',' ? B : C;
            count = 0;
            continue;
        }
        c.operand[t].letters[count++] = *at;
        c.extent[*at - 'a'] = extent[*at - 'a'];
    }
    c.alpha = pick(0, 2) ? 1 : pick_scalar();
    c.beta = pick_scalar();
    c.conjugate = pick(0, 1) ? 0 : (unsigned)pick(0, 3);
    return c;
}

static void insert_letter(char *letters, char letter) {
    int count = (int)strlen(letters), at = pick(0, count);
    memmove(letters + at + 1, letters + at, (size_t)count - at + 1);
    letters[at] = letter;
}

model_contraction random_contraction(int terms) {
    static const char *const kinds[] = {"AB", "AB", "AC", "AC", "BC", "BC", "ABC", "A", "B", "AAC"};
    char letters[OPERANDS][2 * GA_MAX_DIM] = {{0}}, formula[64];
    int extent[LETTERS] = {0}, indices = pick(0, 8), largest = 1;
    bool has_b = pick(0, 3);
    for (int i = 0; i < indices; i++) {
        const char *kind =
            has_b ? kinds[pick(0, 9)] : (const char *[]){"AC", "AC", "A", "AAC", "AA"}[pick(0, 4)];
        bool fits = true;
        for (const char *t = kind; *t; t++) fits &= strlen(letters[*t - 'A']) + 2 <= GA_MAX_DIM;
        for (const char *t = kind; *t && fits; t++)
            insert_letter(letters[*t - 'A'], (char)('a' + i));
        bool diagonal = kind[1] == 'A';
        int most =
            (int)fmin(pow((double)terms / largest, 1.3 / (indices - i + diagonal + 0.3)), 70);
        extent[i] = pick(0, 7) ? pick(1 + most / 3, most + 1) : 1;
        largest *= diagonal ? extent[i] * extent[i] : extent[i];
    }
    snprintf(formula, sizeof formula, "%s%s%s->%s", letters[A], has_b ? "," : "", letters[B],
             letters[C]);
    return contraction_of(formula, extent);
}

int shape_of(const model_contraction *c, int operand, int dims[]) {
    int ndim = 0;
    dims[0] = 1;
    for (const char *at = c->operand[operand].letters; *at; at++)
        dims[ndim++] = c->extent[*at - 'a'];
    return ndim;
}

void use_array(model_contraction *c, int operand, int g) {
    model_tensor *t = &c->operand[operand];
    CHECK_OK(GAX_View_array(g, &t->view));
    int count = 1;
    for (int d = 0; d < t->view.ndim; d++) count *= (int)t->view.shape[d];
    t->all = small_integers(count, 1);
    bool ignored = operand == C && c->beta == 0 && trial_type != C_INT && trial_type != C_LONG;
    for (int i = 0; ignored && i < count; i++) t->all.at[i] = NAN;
    write_array(g, t->all);
}

void place_whole(model_contraction *c, int operand, test_layout layout) {
    int dims[GA_MAX_DIM], ndim = shape_of(c, operand, dims);
    if (operand != B || c->has_b)
        use_array(c, operand, array_shaped(ndim ? ndim : 1, dims, layout));
}

void place_in_view(model_contraction *c, int operand) {
    if (operand == B && !c->has_b) return;
    int dims[GA_MAX_DIM], held[GA_MAX_DIM] = {1}, step[GA_MAX_DIM],
                          ndim = shape_of(c, operand, dims);
    int64_t count = 1;
    for (int d = 0; d < ndim; d++) {
        step[d] = pick(0, 5) ? 1 : (int[]){-1, 2, -2}[pick(0, 2)];
        count *= held[d] = (dims[d] - 1) * (step[d] * step[d] > 1 ? 2 : 1) + 1 + !pick(0, 3);
    }
    int stored[GA_MAX_DIM], axes = ndim ? ndim : 1;
    bool reshaped = !pick(0, 3);
    for (int d = 0; d < axes; d++) stored[d] = held[reshaped ? axes - 1 - d : d];
    if (reshaped && axes > 1 && pick(0, 1)) stored[0] *= stored[--axes];
    use_array(c, operand, array_shaped(axes, stored, pick(0, LAYOUT_COUNT - 1)));

    GAX_View *v = &c->operand[operand].view;
    v->ndim = ndim;
    for (int d = 0; d < ndim; d++) {
        v->shape[d] = held[d];
        v->strides[d] = count /= held[d];
    }
    for (int d = 0; d < ndim; d++) {
        int span = (dims[d] - 1) * (step[d] < 0 ? -step[d] : step[d]);
        int lo = pick(0, held[d] - 1 - span);
        CHECK_OK(GAX_View_slice(v, d, step[d] < 0 ? lo + span : lo, dims[d], step[d]));
        if (operand != C && !pick(0, 20)) v->strides[d] = 0;
    }
}

int run_contraction(const model_contraction *c) {
    const int *e = c->extent;
    test_context("type %d, \"%s\" with %d %d %d %d %d %d %d %d, alpha %g, beta %g, conjugate %u",
                 trial_type, c->formula, e[0], e[1], e[2], e[3], e[4], e[5], e[6], e[7],
                 creal(c->alpha), creal(c->beta), c->conjugate);
    return GAX_Contract_views(c->formula, c->conjugate, element_of(c->alpha), &c->operand[A].view,
                              c->has_b ? &c->operand[B].view : NULL, element_of(c->beta),
                              &c->operand[C].view);
}

static int64_t offset_at(const model_tensor *t, const int at[]) {
    int64_t offset = t->view.offset;
    for (int d = 0; t->letters[d]; d++) offset += at[t->letters[d] - 'a'] * t->view.strides[d];
    return offset;
}

static double complex factor_at(const model_contraction *c, int t, const int at[]) {
    if (t == B && !c->has_b) return 1;
    double complex x = c->operand[t].all.at[offset_at(&c->operand[t], at)];
    return c->conjugate >> t & 1 ? conj(x) : x;
}

static bool next_value(const model_contraction *c, const char *letters, int at[]) {
    for (; *letters; letters++) {
        if (++at[*letters - 'a'] < c->extent[*letters - 'a']) return true;
        at[*letters - 'a'] = 0;
    }
    return false;
}

static double complex result_at(const model_contraction *c, int at[]) {
    char summed[LETTERS + 1] = {0};
    for (int i = 0, count = 0; i < LETTERS; i++)
        if (c->extent[i] && !strchr(c->operand[C].letters, 'a' + i))
            summed[count++] = (char)('a' + i);
    double complex sum = 0;
    do sum += factor_at(c, A, at) * factor_at(c, B, at);
    while (next_value(c, summed, at));
    double complex old = c->beta == 0 ? 0 : c->operand[C].all.at[offset_at(&c->operand[C], at)];
    return c->alpha * sum + c->beta * old;
}

model expected_result(const model_contraction *c) {
    const model_tensor *result = &c->operand[C];
    model all = zeros(result->all.rows, 1);
    memcpy(all.at, result->all.at, all.rows * sizeof *all.at);
    int at[LETTERS] = {0};
    do all.at[offset_at(result, at)] = result_at(c, at);
    while (next_value(c, result->letters, at));
    return all;
}

static void check_element(double complex got, double complex wanted, int64_t offset) {
    CHECK_MSG(got == wanted || (isnan(creal(got)) && isnan(creal(wanted))),
              "element %lld is %g%+gi, but should be %g%+gi", (long long)offset, creal(got),
              cimag(got), creal(wanted), cimag(wanted));
}

void check_result(const model_contraction *c, int samples) {
    const model_tensor *result = &c->operand[C];
    model got = read_array(result->view.array);
    if (!samples) {
        model wanted = expected_result(c);
        for (int i = 0; i < wanted.rows; i++) check_element(got.at[i], wanted.at[i], i);
        return;
    }
    for (int i = 0; i < result->all.rows; i++) CHECK(!isnan(creal(got.at[i])));
    for (int i = 0; i < samples && i < 2 * result->all.rows; i++) {
        int at[LETTERS] = {0};
        for (const char *l = result->letters; *l; l++) {
            int last = c->extent[*l - 'a'] - 1; /* ends are where mistakes lie */
            at[*l - 'a'] =
                (int)fmin((double)test_random_int(&test_own_rng, 0, last + last / 4), last);
        }
        check_element(got.at[offset_at(result, at)], result_at(c, at), offset_at(result, at));
    }
}
