#include "integrals.h"

#include <math.h>

static const double COEFFICIENTS[PRIMITIVES] = {0.15432897, 0.53532814, 0.44463454};
static const double EXPONENTS[][PRIMITIVES] = {
    [1] = {3.42525091, 0.62391373, 0.16885540}, /* hydrogen */
    [2] = {6.36242139, 1.15892300, 0.31364979}, /* helium */
};
static const double FAINT_CHARGE = 1e-13;

/* The Boys function F0(t) is the integral of exp(-t u^2) for u from 0 to 1. Below BOYS_END it is
 * summed from a table of Taylor series, to about 1e-13, much faster than by erf(). */
enum { BOYS_END = 30, BOYS_STEPS = 16, BOYS_TERMS = 7 };
static double boys_table[BOYS_END * BOYS_STEPS][BOYS_TERMS];

static double boys_by_series(int order, double t) {
    double term = 1.0 / (2 * order + 1), sum = 0;
    for (int k = order + 1; term > 1e-17 * sum; k++) {
        sum += term;
        term *= 2 * t / (2 * k + 1);
    }
    return exp(-t) * sum;
}

/* The nth derivative of F0 is (-1)^n Fn. */
void integrals_start(void) {
    for (int step = 0; step < BOYS_END * BOYS_STEPS; step++) {
        double factor = 1;
        for (int n = 0; n < BOYS_TERMS; n++) {
            boys_table[step][n] = factor * boys_by_series(n, (step + 0.5) / BOYS_STEPS);
            factor /= -(n + 1);
        }
    }
}

/* The Coulomb energy of two unit clouds whose widths add up to `width`. A nucleus has width 0. */
static inline double coulomb(double width, double r_squared) {
    if (r_squared >= (BOYS_END - 1) * width) return 1 / sqrt(r_squared); /* as for two points */
    double exponent = 1 / width, t = exponent * r_squared;
    int step = (int)(t * BOYS_STEPS);
    double offset = t - (step + 0.5) / BOYS_STEPS, boys = 0;
    for (int n = BOYS_TERMS - 1; n >= 0; n--) boys = boys * offset + boys_table[step][n];
    return M_2_SQRTPI * sqrt(exponent) * boys;
}

pair integrals_pair(const molecule *m, int i, int j) {
    const atom *left = &m->atoms[i], *right = &m->atoms[j];
    double r_squared = distance_squared(left->position, right->position);
    pair ij = {.i = i, .j = j};
    for (int p = 0; p < PRIMITIVES; p++) {
        for (int q = 0; q < PRIMITIVES; q++) {
            double a = EXPONENTS[left->charge][p], b = EXPONENTS[right->charge][q];
            double width = 1 / (a + b), reduced = a * b * width, norm = 4 * reduced * width;
            double charge = COEFFICIENTS[p] * COEFFICIENTS[q] * exp(-reduced * r_squared);
            if (charge < FAINT_CHARGE) continue;
            cloud *c = &ij.clouds[ij.count++];
            c->charge = charge * pow(norm, 0.75);
            c->width = width;
            c->kinetic = reduced * (3 - 2 * reduced * r_squared);
            for (int axis = 0; axis < 3; axis++)
                c->center[axis] = (a * left->position[axis] + b * right->position[axis]) * width;
        }
    }
    return ij;
}

double integrals_overlap(const pair *ij) {
    double sum = 0;
    for (int p = 0; p < ij->count; p++) sum += ij->clouds[p].charge;
    return sum;
}

double integrals_core(const pair *ij, const molecule *m) {
    double sum = 0;
    for (const cloud *c = ij->clouds; c < ij->clouds + ij->count; c++) {
        double energy = c->kinetic;
        for (const atom *a = m->atoms; a < m->atoms + m->count; a++)
            energy -= a->charge * coulomb(c->width, distance_squared(c->center, a->position));
        sum += c->charge * energy;
    }
    return sum;
}

double integrals_repulsion(const pair *ij, const pair *kl) {
    double sum = 0;
    for (const cloud *a = ij->clouds; a < ij->clouds + ij->count; a++) {
        double potential = 0;
        for (const cloud *b = kl->clouds; b < kl->clouds + kl->count; b++)
            potential +=
                b->charge * coulomb(a->width + b->width, distance_squared(a->center, b->center));
        sum += a->charge * potential;
    }
    return sum;
}
