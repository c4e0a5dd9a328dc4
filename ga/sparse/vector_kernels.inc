/* The kernels of vector_kernels.h for one type; see typed.h. */
#ifdef COMPLEX
#define SUM double _Complex
#define TIMES COMPLEX_TIMES
#define CONJUGATE COMPLEX_CONJUGATE
#define SQUARE(a) ((double)__real__(a) * __real__(a) + (double)__imag__(a) * __imag__(a))
#define MAGNITUDE cabs
#else
#define SUM double
#define TIMES(a, b) ((a) * (b))
#define CONJUGATE(a) (a)
#define SQUARE(a) ((double)(a) * (a))
#define MAGNITUDE(a) fabs((double)(a))
#endif
#define REAL __typeof__(__real__(T) 0)

GRT_WIDE static double complex TYPED(dot)(int64_t n, const void *first, const void *second) {
    const T *x = first, *y = second;
    SUM sums[PARTIAL_SUMS] = {0}, total = 0;
    EACH_WITH_LANE(n, {
        SUM a = x[i];
        SUM b = y[i];
        a = CONJUGATE(a);
        sums[l] += TIMES(a, b);
    });
    for (int l = 0; l < PARTIAL_SUMS; l++) total += sums[l];
    return total;
}

GRT_WIDE static void TYPED(combine)(int64_t n, double complex given_a, const void *input,
                                    double complex given_b, void *output) {
    const T *x = input, a = (T)given_a, b = (T)given_b;
    T *y = output;
    if (b == 0)
        for (int64_t i = 0; i < n; i++) y[i] = TIMES(a, x[i]);
    else
        for (int64_t i = 0; i < n; i++) y[i] = TIMES(a, x[i]) + TIMES(b, y[i]);
}

GRT_WIDE static void TYPED(multiply)(int64_t n, const void *factors, const void *input,
                                     void *output) {
    const T *d = factors, *x = input;
    T *restrict y = output;
    for (int64_t i = 0; i < n; i++) y[i] = TIMES(d[i], x[i]);
}

static void TYPED(invert)(int64_t n, void *factors) {
    T *d = factors;
    for (int64_t i = 0; i < n; i++) d[i] = d[i] == 0 ? 1 : 1 / d[i];
}

GRT_WIDE static void TYPED(cg_residual)(int64_t n, double given, const void *product,
                                        const void *factors, void *restrict residual,
                                        double totals[2]) {
    const T *q = product, *d = factors;
    const REAL alpha = (REAL)given;
    T *r = residual;
    double plain[PARTIAL_SUMS] = {0}, weighted[PARTIAL_SUMS] = {0};
    if (d)
        EACH_WITH_LANE(n, {
            T next = r[i] -= alpha * q[i];
            plain[l] += SQUARE(next);
            weighted[l] += SQUARE(next) * __real__ d[i];
        });
    else
        EACH_WITH_LANE(n, {
            T next = r[i] -= alpha * q[i];
            plain[l] += SQUARE(next);
        });
    totals[0] = totals[1] = 0;
    for (int l = 0; l < PARTIAL_SUMS; l++) {
        totals[0] += plain[l];
        totals[1] += d ? weighted[l] : plain[l];
    }
}

GRT_WIDE static void TYPED(cg_direction)(int64_t n, double given_step, double given_beta,
                                         const void *factors, const void *residual,
                                         void *restrict direction, void *restrict solution) {
    const T *d = factors, *z = residual;
    const REAL step = (REAL)given_step, beta = (REAL)given_beta;
    T *p = direction, *x = solution;
    for (int64_t i = 0; i < n; i++) {
        x[i] += step * p[i];
        p[i] = (d ? __real__ d[i] * z[i] : z[i]) + beta * p[i];
    }
}

static void TYPED(ilu_factor)(const ilu_factors *f, bool definite, int64_t places[]) {
    const double negligible = sizeof(REAL) == sizeof(float) ? 1e-5 : 1e-12;
    T *value = f->value;
    for (int64_t i = 0; i < f->order; i++) {
        int64_t first = f->start[i], end = f->start[i + 1], middle = f->diagonal[i];
        T original = value[middle];
        double largest = 0;
        for (int64_t at = first; at < end; at++) {
            places[f->column[at]] = at + 1;
            if (MAGNITUDE(value[at]) > largest) largest = MAGNITUDE(value[at]);
        }
        for (int64_t at = first; at < middle; at++) {
            int64_t k = f->column[at];
            T factor = value[at] = TIMES(value[at], value[f->diagonal[k]]);
            for (int64_t above = f->diagonal[k] + 1; above < f->start[k + 1]; above++) {
                int64_t place = places[f->column[above]];
                if (place) value[place - 1] -= TIMES(factor, value[above]);
            }
        }
        for (int64_t at = first; at < end; at++) places[f->column[at]] = 0;
        T pivot = value[middle];
        if (definite && (__real__ pivot < 0) != (__real__ original < 0)) pivot = original;
        if (MAGNITUDE(pivot) <= negligible * (original != 0 ? MAGNITUDE(original) : largest))
            pivot = original != 0 ? original : (T)(largest > 0 ? largest : 1);
        value[middle] = 1 / pivot;
    }
}

static void TYPED(ilu_solve)(const ilu_factors *factors, const void *input, void *output) {
    const ilu_factors f = *factors;
    const T *value = f.value, *x = input;
    T *y = output;
    for (int64_t i = 0; i < f.order; i++) {
        T sum = x[i];
        for (int64_t at = f.start[i]; at < f.diagonal[i]; at++)
            sum -= TIMES(value[at], y[f.column[at]]);
        y[i] = sum;
    }
    for (int64_t i = f.order - 1; i >= 0;
         i--) { /* the nearest column last: it has just been found */
        T sum = y[i];
        for (int64_t at = f.start[i + 1] - 1; at > f.diagonal[i]; at--)
            sum -= TIMES(value[at], y[f.column[at]]);
        y[i] = TIMES(sum, value[f.diagonal[i]]);
    }
}

static const vector_kernels TYPED(kernels) = {
    TYPED(dot),         TYPED(combine),      TYPED(multiply),   TYPED(invert),
    TYPED(cg_residual), TYPED(cg_direction), TYPED(ilu_factor), TYPED(ilu_solve)};

#undef SUM
#undef TIMES
#undef CONJUGATE
#undef SQUARE
#undef MAGNITUDE
#undef REAL
#undef T
#undef SUFFIX
