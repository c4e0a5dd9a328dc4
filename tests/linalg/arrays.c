/* Trials, and arrays of every layout. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "tests/linalg/model.h"

int trial_type = C_DBL, trial_group, trial_grid_ranks, sweep_rounds = 1;

static int arrays[64], array_count;
static bool always_scalapack;

void suite_set_up(void) {
    unsetenv("GA_CROSSOVER");
    /* malloc then sets every bit, so a routine that reads an unset element finds NaN. */
    mallopt(M_PERTURB, 0x100);
    GA_Initialize();
}

void suite_tear_down(void) {
    trial_end();
    GA_Terminate();
}

void trial_end(void) {
    while (array_count) GA_Destroy(arrays[--array_count]);
    free_trial_memory();
}

void trial_start(int number) {
    trial_end();
    trial_type = (int[]){C_DBL, C_DCPL, C_FLOAT, C_SCPL}[number % 4];
    trial_group = GA_Pgroup_get_default();
}

void use_scalapack(bool always) {
    trial_end();
    if (always == always_scalapack) return;
    always_scalapack = always;
    GA_Terminate();
    setenv("GA_CROSSOVER", always ? "0" : "", 1);
    GA_Initialize();
}

void sweep(void (*trial)(int order)) {
    /* ScaLAPACK's blocks are 4 at the small orders. LAPACK's matrices move in strips of 64. */
    static const int orders[2][8] = {{1, 2, 3, 7, 13, 63, 64, 67}, {1, 2, 3, 4, 5, 9, 17, 37}};
    for (int half = 0; half < (test_size > 1 ? 2 : 1); half++) {
        if (half) use_scalapack(!always_scalapack);
        int first_type = pick(0, 3);
        for (int i = 0; i < 8 * sweep_rounds; i++) {
            trial_start(first_type + i + i / 8);
            int order = i < 32 ? orders[always_scalapack][i % 8] : pick(1, i % 3 ? 12 : 150);
            test_context("trial %d, type %d, order %d, with %s", i, trial_type, order,
                         always_scalapack ? "ScaLAPACK" : "LAPACK");
            trial(order);
        }
    }
    trial_end();
}

/* ---- making arrays ---- */

static void pick_grid(int ndim, int ranks, int grid[]) {
    for (int d = 0; d < ndim; d++) grid[d] = 1;
    for (int factor = 2; ranks > 1; factor++)
        for (; ranks % factor == 0; ranks /= factor) grid[pick(0, ndim - 1)] *= factor;
}

/* Some of the blocks are empty. */
static void set_irregular(int g, int ndim, const int dims[], int ranks) {
    int grid[GA_MAX_DIM], *map = trial_memory((ranks + ndim) * sizeof *map), *next = map;
    pick_grid(ndim, pick(1, ranks), grid);
    for (int d = 0; d < ndim; d++)
        for (int block = 0, start = 0; block < grid[d]; block++, start = pick(start, dims[d]))
            *next++ = start;
    GA_Set_irreg_distr(g, map, grid);
}

static int new_handle(int ndim, const int dims[]) {
    int g = GA_Create_handle();
    GA_Set_data(g, ndim, dims, trial_type);
    GA_Set_pgroup(g, trial_group);
    char name[] = {(char)('A' + array_count), 0};
    GA_Set_array_name(g, name);
    CHECK(array_count < 64);
    return arrays[array_count++] = g;
}

/* Replaces the newest handle. */
static int describe_as_table(int g, int ndim, const int dims[], const int block[],
                             const int widths[]) {
    int64_t wide[3][GA_MAX_DIM];
    for (int d = 0; d < ndim; d++)
        wide[0][d] = dims[d], wide[1][d] = block[d], wide[2][d] = widths[d];
    GAX_Options options = {.name = GA_Inquire_name(g), .block = wide[1], .ghosts = wide[2]};
    int *table = &arrays[array_count - 1];
    CHECK(!GAX_Describe_tiled(trial_group, trial_type, ndim, wide[0], &options, NULL, table));
    GA_Destroy(g);
    return *table;
}

int array_shaped(int ndim, const int dims[], test_layout layout) {
    int g = new_handle(ndim, dims), ranks = GA_Pgroup_nnodes(trial_group);
    int block[GA_MAX_DIM], grid[GA_MAX_DIM], widths[GA_MAX_DIM];
    for (int d = 0; d < ndim; d++) {
        block[d] = pick(1 + dims[d] / 16, 2 + dims[d] / 2);
        widths[d] = dims[d] ? pick(0, 1) : 0;
    }
    if (trial_group == GA_Pgroup_get_mirror()) { /* nodes may differ in size, but must draw alike */
        layout = REGULAR;
        ranks = 1;
    }
    if (trial_grid_ranks && ndim == 2) {
        layout = SCALAPACK;
        ranks = trial_grid_ranks;
        block[0] = block[1] = 16;
    }
    pick_grid(ndim, ranks, grid);
    int last = pick(0, ranks - 1);
    switch (layout) {
    case IRREGULAR: set_irregular(g, ndim, dims, ranks); break;
    case CYCLIC: GA_Set_block_cyclic(g, block); break;
    case SCALAPACK: GA_Set_block_cyclic_proc_grid(g, block, grid); break;
    case TILED: GA_Set_tiled_proc_grid(g, block, grid); break;
    case RESTRICTED: GA_Set_restricted(g, (int[]){last, 0}, last ? pick(1, 2) : 1); break;
    case GHOSTS: GA_Set_ghosts(g, widths); break;
    case TABLE: g = describe_as_table(g, ndim, dims, block, widths); break;
    default: break;
    }
    CHECK(GA_Allocate(g));
    return g;
}

int array_laid_out(model m, test_layout layout) {
    int g = array_shaped(2, (int[]){m.rows, m.columns}, layout);
    write_array(g, m);
    return g;
}

int array_in_blocks(model m, int block, int grid_rows) {
    int g = new_handle(2, (int[]){m.rows, m.columns});
    int grid[] = {grid_rows, GA_Pgroup_nnodes(trial_group) / grid_rows};
    GA_Set_block_cyclic_proc_grid(g, (int[]){block, block}, grid);
    CHECK(GA_Allocate(g));
    write_array(g, m);
    return g;
}

int array_of(model m) { return array_laid_out(m, pick(0, LAYOUT_COUNT - 1)); }

int array_for(int rows, int columns) {
    model m = zeros(rows, columns);
    for (int i = 0; i < rows * columns; i++) m.at[i] = NAN;
    return array_of(m);
}

int vector_of(model column) {
    int g = array_shaped(1, &column.rows, pick(0, LAYOUT_COUNT - 1));
    write_array(g, column);
    return g;
}

/* ---- elements ---- */

static size_t element_size(void) {
    return trial_type == C_DCPL ? 16 : trial_type == C_FLOAT || trial_type == C_INT ? 4 : 8;
}

static void set_element(void *element, double complex value) {
    switch (trial_type) {
    case C_INT: *(int *)element = (int)creal(value); break;
    case C_LONG: *(long *)element = (long)creal(value); break;
    case C_FLOAT: *(float *)element = (float)creal(value); break;
    case C_DBL: *(double *)element = creal(value); break;
    case C_SCPL: *(float complex *)element = (float complex)value; break;
    default: *(double complex *)element = value;
    }
}

void *element_of(double complex value) {
    void *element = trial_memory(element_size());
    set_element(element, value);
    return element;
}

double complex element_value(const void *element) {
    switch (trial_type) {
    case C_INT: return *(const int *)element;
    case C_LONG: return (double)*(const long *)element;
    case C_FLOAT: return *(const float *)element;
    case C_DBL: return *(const double *)element;
    case C_SCPL: return *(const float complex *)element;
    default: return *(const double complex *)element;
    }
}

double *doubles_from(const void *reals, int count) {
    double *values = trial_memory(count * sizeof *values);
    bool single = trial_type == C_FLOAT || trial_type == C_SCPL;
    for (int i = 0; i < count; i++)
        values[i] = single ? ((const float *)reals)[i] : ((const double *)reals)[i];
    return values;
}

typedef struct {
    int lo[GA_MAX_DIM], hi[GA_MAX_DIM], dims[GA_MAX_DIM + 1], rows, columns, count;
    char *elements;
} whole_array;

static whole_array whole_of(int g) {
    whole_array whole = {.columns = 1};
    int type, ndim;
    NGA_Inquire(g, &type, &ndim, whole.dims);
    for (int d = 0; d < ndim; d++) whole.hi[d] = whole.dims[d] - 1;
    for (int d = 1; d < ndim; d++) whole.columns *= whole.dims[d];
    whole.rows = whole.dims[0];
    whole.count = whole.rows * whole.columns;
    whole.elements = trial_memory(whole.count * element_size());
    return whole;
}

static void sync_group_of(int g) {
    GA_Pgroup_sync(GA_Is_mirrored(g) ? GA_Pgroup_get_world() : GA_Get_pgroup(g));
}

void write_array(int g, model m) {
    whole_array whole = whole_of(g);
    CHECK_EQ(whole.count, m.rows * m.columns);
    if (whole.count && GA_Pgroup_nodeid(GA_Get_pgroup(g)) == 0) {
        for (int i = 0; i < whole.count; i++)
            set_element(whole.elements + i * element_size(), m.at[i]);
        NGA_Put(g, whole.lo, whole.hi, whole.elements, whole.dims + 1);
    }
    sync_group_of(g);
}

/* No sync comes first: the call under test is to have ended with one. */
model read_array(int g) {
    whole_array whole = whole_of(g);
    model m = zeros(whole.rows, whole.columns);
    if (whole.count) NGA_Get(g, whole.lo, whole.hi, whole.elements, whole.dims + 1);
    for (int i = 0; i < whole.count; i++)
        m.at[i] = element_value(whole.elements + i * element_size());
    sync_group_of(g);
    return m;
}
