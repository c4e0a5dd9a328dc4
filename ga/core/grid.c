#include "ga/core/grid.h"

#include <stdlib.h>

int largest_prime_factor(int number) {
    for (int factor = 2; factor <= number / factor;)
        if (number % factor)
            factor++;
        else
            number /= factor;
    return number;
}

/* The axis to cut `factor` times finer: one that leaves the fewest ranks without a block, and among
 * those the one with the longest blocks. A tie goes to the slowest axis, whose faces are contiguous
 * in memory. */
static int best_axis(const layout *l, const int64_t units[], const int64_t parts[], int factor) {
    int best = 0;
    double best_gain = 0, best_length = 0;
    for (int d = 0; d < l->ndim; d++) {
        double gain = (double)grt_min(parts[d] * factor, units[d]) / (double)parts[d];
        double length = (double)l->axis[d].extent / (double)parts[d];
        if (gain < best_gain || (gain == best_gain && length < best_length)) continue;
        best = d;
        best_gain = gain;
        best_length = length;
    }
    return best;
}

/* A search among a few cuts is faster than the formula. With more, the table would grow with the
 * number of ranks. */
static void cut_evenly(layout_axis *axis, int64_t units, int64_t parts) {
    enum { MOST_LISTED = 4 };
    int64_t chunk = grt_max(axis->chunk, 1);
    free(axis->cuts);
    axis->cuts = NULL;
    axis->blocks = parts;
    axis->step = units / parts * chunk;
    axis->long_blocks = units % parts;
    if (parts > MOST_LISTED) {
        axis->long_end = axis_cut(axis, axis->long_blocks);
        axis->by_long_step = divider_of(axis->step + chunk);
        return;
    }
    int64_t *cuts = grt_new(parts + 1, sizeof *cuts);
    for (int64_t k = 0; k <= parts; k++) cuts[k] = axis_cut(axis, k);
    axis->cuts = cuts;
}

void grid_cut_regular(layout *l, int ranks) {
    int64_t units[MAX_AXES] = {0}, parts[MAX_AXES] = {0}; /* chunks, and blocks, on each axis */
    for (int d = 0; d < l->ndim; d++) {
        units[d] = grt_max(1, grt_divide_up(l->axis[d].extent, grt_max(l->axis[d].chunk, 1)));
        parts[d] = 1;
    }
    for (int factor; ranks > 1; ranks /= factor) {
        factor = largest_prime_factor(ranks);
        int d = best_axis(l, units, parts, factor);
        parts[d] = grt_min(parts[d] * factor, units[d]);
    }
    for (int d = 0; d < l->ndim; d++) cut_evenly(&l->axis[d], units[d], parts[d]);
}
