/* Who owns what, how blocks are numbered, and the order of elements in memory. */
#include <stdbool.h>
#include <stddef.h>

#include "tests/differential/transcript.h"

static void say_distribution(int g_a) {
    int ndim = GA_Ndim(g_a);
    int nblock[3];
    GA_Nblock(g_a, nblock);
    say_ints("blocks", nblock, ndim);
    int blocks = GA_Total_blocks(g_a);
    for (int id = 0; id < (blocks < 0 ? GA_Nnodes() : blocks); id++) {
        int bounds[6];
        NGA_Distribution(g_a, id, bounds, bounds + ndim);
        say_ints("lo and hi", bounds, 2 * ndim);
    }
}

static void say_default_layout(int ndim, int dims[], int chunk[]) {
    say_ints("== default layout of", dims, ndim);
    int g_a = NGA_Create(C_INT, ndim, dims, "default", chunk);
    say_distribution(g_a);
    GA_Destroy(g_a);
}

/* The two libraries choose different grids where several are equally good. */
static void say_default_layouts(void) {
    static const int lengths[] = {1, 2, 5, 12, 13, 101};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
        say_default_layout(1, INTS(lengths[i]), NULL);
    for (int chunk = 2; chunk < 30; chunk += 3) say_default_layout(1, INTS(23), &chunk);
    if (GA_Nnodes() == 4) say_default_layout(2, INTS(100, 100), NULL);
    say_default_layout(2, INTS(1, 9), NULL);
    say_default_layout(2, INTS(100, 60), INTS(100, -1));
    say_default_layout(2, INTS(100, 60), INTS(-1, 60));
}

static void say_locations(int g_a) {
    int owners[ROWS * COLUMNS];
    for (int k = 0; k < ROWS * COLUMNS; k++)
        owners[k] = NGA_Locate(g_a, INTS(k / COLUMNS, k % COLUMNS));
    say_ints("owners", owners, ROWS * COLUMNS);
    int *lo = INTS(1, 2);
    int *hi = INTS(5, 9);
    int map[4 * ROWS * COLUMNS];
    int pieces = NGA_Locate_region(g_a, lo, hi, map, owners);
    say_ints("pieces", map, 4 * pieces);
    say_ints("their owners", owners, pieces);
    SAY(NGA_Locate_nnodes(g_a, lo, hi));
    SAY(NGA_Locate_num_blocks(g_a, lo, hi));
    if (GA_Total_blocks(g_a) < 0) SAY(NGA_Locate(g_a, INTS(ROWS, 0)));
}

static void say_grid(int g_a) {
    int list[2];
    GA_Get_proc_grid(g_a, list);
    say_ints("grid", list, 2);
    NGA_Proc_topology(g_a, GA_Nodeid(), list);
    say_ints("topology", list, 2);
    if (!GA_Uses_proc_grid(g_a)) return;
    GA_Get_proc_index(g_a, GA_Nodeid(), list);
    say_ints("index", list, 2);
}

static void say_memory(int g_a) {
    double *first = NULL;
    int length = 0;
    if (GA_Total_blocks(g_a) >= 0) {
        NGA_Access_block_segment(g_a, GA_Nodeid(), &first, &length);
    } else {
        int lo[2];
        int hi[2];
        NGA_Distribution(g_a, GA_Nodeid(), lo, hi);
        if (lo[0] >= 0) NGA_Access(g_a, lo, hi, &first, &length);
        length *= hi[0] - lo[0] + 1;
    }
    say_doubles("memory", first, length);
}

static int describe(void) {
    int g_a = GA_Create_handle();
    GA_Set_data(g_a, 2, INTS(ROWS, COLUMNS), C_DBL);
    return g_a;
}

static void say_layout(const char *name, int g_a, bool on_grid) {
    say("== %s\n", name);
    SAY(GA_Allocate(g_a));
    numbered(g_a, 0);
    SAY(GA_Total_blocks(g_a));
    SAY(GA_Uses_proc_grid(g_a));
    say_distribution(g_a);
    say_locations(g_a);
    if (on_grid) say_grid(g_a);
    say_memory(g_a);
    GA_Destroy(g_a);
}

void transcribe_layouts(void) {
    say_default_layouts();
    int ranks = GA_Nnodes();
    int *grid = ranks % 2 ? INTS(ranks, 1) : INTS(2, ranks / 2);

    int g_a = describe();
    int map[ROWS + COLUMNS];
    for (int i = 0; i < grid[0]; i++) map[i] = 2 * i;
    for (int j = 0; j < grid[1]; j++) map[grid[0] + j] = 3 * j;
    GA_Set_irreg_distr(g_a, map, grid);
    say_layout("irregular", g_a, true);

    g_a = describe();
    GA_Set_block_cyclic(g_a, INTS(2, 3));
    say_layout("cyclic", g_a, false);

    g_a = describe();
    GA_Set_block_cyclic_proc_grid(g_a, INTS(2, 3), grid);
    say_layout("cyclic on a grid", g_a, true);

    g_a = describe();
    GA_Set_tiled_proc_grid(g_a, INTS(2, 3), grid);
    say_layout("tiled", g_a, true);

    g_a = describe();
    GA_Set_tiled_irreg_proc_grid(g_a, INTS(0, 1, 4, 0, 2, 3, 7, 9), INTS(3, 5), grid);
    say_layout("irregular tiles", g_a, true);

    g_a = describe();
    GA_Set_chunk(g_a, INTS(-1, COLUMNS));
    GA_Set_restricted(g_a, INTS(ranks - 1, 0), ranks > 1 ? 2 : 1);
    say_layout("restricted", g_a, false);
}
