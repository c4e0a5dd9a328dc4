/* The arrays, elements and patches that the cases work on. */
#include <fnmatch.h>

#include "calls.h"

static const shape SHAPES[] = {
    {"1d.element", 1, {500000}, {1}, MOST_PLACES},
    {"1d.small", 1, {500000}, {24}, MOST_PLACES},
    {"1d.large", 1, {500000}, {60000}, 4},
    {"2d.element", 2, {700, 750}, {1, 1}, MOST_PLACES},
    {"2d.small", 2, {700, 750}, {5, 7}, MOST_PLACES},
    {"2d.medium", 2, {700, 750}, {40, 50}, 8},
    {"2d.large", 2, {700, 750}, {230, 270}, 4},
    {"2d.row", 2, {700, 750}, {1, 600}, 8},
    {"2d.column", 2, {700, 750}, {300, 1}, 4},
    {"3d.element", 3, {72, 80, 90}, {1, 1, 1}, MOST_PLACES},
    {"3d.small", 3, {72, 80, 90}, {3, 4, 5}, 16},
    {"3d.large", 3, {72, 80, 90}, {20, 26, 44}, 4},
    {"4d.element", 4, {24, 26, 28, 30}, {1, 1, 1, 1}, MOST_PLACES},
    {"4d.small", 4, {24, 26, 28, 30}, {2, 3, 3, 4}, 16},
    {"4d.large", 4, {24, 26, 28, 30}, {7, 8, 10, 18}, 4},
    /* Calls that need a square patch. */
    {"block.small", 2, {700, 750}, {12, 12}, 4},
    {"block.large", 2, {700, 750}, {200, 200}, 4},
    /* Calls that take a whole array. */
    {"vector.small", 1, {500}, {500}, 1},
    {"vector.large", 1, {200000}, {200000}, 1},
    {"matrix.small", 2, {24, 24}, {24, 24}, 1},
    {"matrix.large", 2, {300, 300}, {300, 300}, 1},
    {"array3.small", 3, {8, 9, 10}, {8, 9, 10}, 1},
    {"array3.large", 3, {40, 50, 60}, {40, 50, 60}, 1},
    {"array4.small", 4, {5, 6, 7, 8}, {5, 6, 7, 8}, 1},
    {"array4.large", 4, {16, 18, 20, 22}, {16, 18, 20, 22}, 1},
};

const shape *next_shape(const shape *previous, const char *call, const char *pattern) {
    for (const shape *s = previous ? previous + 1 : SHAPES; s < SHAPES + BENCH_COUNT(SHAPES); s++)
        if (fnmatch(pattern, s->name, 0) == 0 && bench_wanted("%s.%s", call, s->name)) return s;
    return NULL;
}

void store(int type, void *buffer, long i, double value) {
    switch (type) {
    case C_INT: ((int *)buffer)[i] = (int)value; break;
    case C_LONG: ((long *)buffer)[i] = (long)value; break;
    case C_FLOAT: ((float *)buffer)[i] = (float)value; break;
    case C_DCPL: ((DoubleComplex *)buffer)[i] = (DoubleComplex){value, 0}; break;
    default: ((double *)buffer)[i] = value;
    }
}

double load(int type, const void *buffer, long i) {
    switch (type) {
    case C_INT: return ((const int *)buffer)[i];
    case C_LONG: return (double)((const long *)buffer)[i];
    case C_FLOAT: return ((const float *)buffer)[i];
    case C_DCPL: return ((const DoubleComplex *)buffer)[i].real;
    default: return ((const double *)buffer)[i];
    }
}

long product(const int *factors, int count) {
    long result = 1;
    for (int i = 0; i < count; i++) result *= factors[i];
    return result;
}

int random_below(int limit, uint64_t seed) {
    for (int round = 0; round < 3; round++) seed = (seed ^ seed >> 31) * 0x9e3779b97f4a7c15U + 1;
    return (int)((seed >> 32) % (uint64_t)limit);
}

patch random_patch(const shape *s, int step, bool wraps, uint64_t seed) {
    patch p = {0};
    for (int axis = 0; axis < s->ndim; axis++) {
        int span = (s->extents[axis] - 1) * step, reversed = s->ndim - 1 - axis;
        int lo =
            random_below(s->dims[axis] - (wraps ? 0 : span), seed * MOST_AXES + (uint64_t)axis);
        p.lo64[axis] = p.lo[axis] = lo;
        p.hi64[axis] = p.hi[axis] = lo + span;
        if (axis > 0) p.ld64[axis - 1] = p.ld[axis - 1] = s->extents[axis];
        p.flo[reversed] = lo + 1;
        p.fhi[reversed] = lo + span + 1;
        p.fld[reversed] = s->extents[axis];
    }
    return p;
}

/* Bands along the first axis, each wider than the one before. */
static void cut_unevenly(int array, const shape *s) {
    int ranks = GA_Nnodes(), blocks[MOST_AXES] = {ranks, 1, 1, 1};
    int *map = bench_alloc((size_t)ranks + MOST_AXES, sizeof *map);
    for (long rank = 0; rank < ranks; rank++)
        map[rank] = (int)(s->dims[0] * rank * (rank + 1) / ranks / (ranks + 1));
    GA_Set_irreg_distr(array, map, blocks);
    free(map);
}

int create_array(const shape *s, int type, layout how) {
    int array = GA_Create_handle(), last = GA_Nnodes() - 1;
    int block[MOST_AXES] = {16, 16, 16, 16}, grid[MOST_AXES] = {GA_Nnodes(), 1, 1, 1};
    GA_Set_data(array, s->ndim, (int *)s->dims, type);
    switch (how) {
    case REGULAR: break;
    case IRREGULAR: cut_unevenly(array, s); break;
    case CYCLIC: GA_Set_block_cyclic(array, block); break;
    case SCALAPACK: GA_Set_block_cyclic_proc_grid(array, block, grid); break;
    case TILED: GA_Set_tiled_proc_grid(array, block, grid); break;
    case RESTRICTED: GA_Set_restricted(array, &last, 1); break;
    case MIRRORED: GA_Set_pgroup(array, GA_Pgroup_get_mirror()); break;
    case GHOSTS: GA_Set_ghosts(array, (int[MOST_AXES]){1, 1, 1, 1}); break;
    }
    if (!GA_Allocate(array)) GA_Error("no memory for an array", 1);
    return array;
}
