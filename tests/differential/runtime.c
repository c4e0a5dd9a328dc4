/* Groups, reductions, type codes, and the values that calls return. */
#include <stddef.h>

#include "tests/differential/transcript.h"

static void say_group(const char *what, int group) {
    say("%s: rank %d of %d\n", what, GA_Pgroup_nodeid(group), GA_Pgroup_nnodes(group));
    if (GA_Pgroup_nodeid(group) >= 0) SAY(GA_Pgroup_absolute_id(group, 0));
}

static void say_groups(void) {
    int world = GA_Pgroup_get_world();
    int ranks = GA_Nnodes();
    SAY(world);
    SAY(GA_Pgroup_get_mirror());
    SAY(GA_Pgroup_get_default());
    say_group("created", GA_Pgroup_create(INTS(ranks - 1, 0), ranks > 1 ? 2 : 1));
    for (int parts = 1; parts <= ranks; parts++) say_group("split", GA_Pgroup_split(world, parts));
    say_group("by color", GA_Pgroup_split_irreg(world, (GA_Nodeid() + 1) % 2));
}

static void say_reductions(void) {
    static char *const operators[] = {"+", "*", "max", "min", "absmax", "absmin", "or"};
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
        int x[] = {GA_Nodeid() + 1, 1 - 3 * GA_Nodeid(), -2};
        GA_Igop(x, 3, operators[i]);
        say_ints(operators[i], x, 3);
    }
}

static void say_types(void) {
    static const int codes[] = {C_CHAR,   C_INT,     C_LONGLONG, C_SCPL,    MT_F_BYTE,
                                MT_F_INT, MT_F_REAL, MT_F_DBL,   MT_F_SCPL, MT_F_DCPL};
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++) {
        size_t before = GA_Inquire_memory();
        int g_a = NGA_Create(codes[i], 1, INTS(24), "typed", NULL);
        int type = 0;
        NGA_Inquire(g_a, &type, INTS(0), INTS(0));
        say("type %d becomes %d, in %zu bytes\n", codes[i], type, GA_Inquire_memory() - before);
        GA_Destroy(g_a);
    }
    int type = NGA_Register_type(12);
    SAY(type);
    SAY(NGA_Deregister_type(type));
    SAY(NGA_Deregister_type(C_INT));
}

static void say_returns(void) {
    int g_a = NGA_Create(C_DBL, 1, INTS(120), "a", NULL);
    int g_b = GA_Create_handle();
    GA_Set_data(g_b, 1, INTS(60), C_DBL);
    SAY(GA_Valid_handle(g_b));
    SAY(GA_Overlay(g_b, numbered(g_a, 0)));
    say_array("overlay", g_b);
    SAY(GA_Compare_distr(g_a, g_b));
    GA_Destroy(g_b);
    SAY(GA_Get_pgroup(g_a));
    SAY(GA_Deallocate(g_a));
    SAY(GA_Valid_handle(g_a));
    SAY(GA_Allocate(g_a));
    SAY(GA_Valid_handle(g_a));
    GA_Destroy(g_a);
    SAY(GA_Create_mutexes(0));
    SAY(GA_Create_mutexes(3));
    SAY(GA_Destroy_mutexes());
    SAY(GA_Memory_limited());
    SAY(GA_Uses_ma());
}

/* Arguments at and past the edges, which programs pass and GA takes. */
static void say_edges(void) {
    int g_a = numbered(NGA_Create(C_DBL, 2, INTS(ROWS, COLUMNS), "a", NULL), 0), lo[2], hi[2];
    SAY(GA_Cluster_nprocs(-1) == GA_Cluster_nprocs(GA_Cluster_nodeid()));
    for (int rank = -1; rank <= GA_Nnodes(); rank += GA_Nnodes() + 1) {
        NGA_Distribution(g_a, rank, lo, hi);
        say_ints("no such rank", INTS(lo[0], lo[1], hi[0], hi[1]), 4);
    }
    double row[3];
    NGA_NbGet(g_a, INTS(1, 2), INTS(1, 4), row, INTS(3), NULL);
    say_doubles("without a request", row, 3);
    NGA_Zero_patch(g_a, INTS(4, 0), INTS(1, 5));
    say_array("backwards", g_a);
    GA_Destroy(g_a);

    int g_b = GA_Create_handle(), blocks[2], sizes[2];
    GA_Set_data(g_b, 2, INTS(ROWS, COLUMNS), C_DBL);
    GA_Set_block_cyclic(g_b, INTS(2, 4));
    SAY(GA_Total_blocks(g_b));
    GA_Get_block_info(g_b, blocks, sizes);
    say_ints("before allocation", INTS(blocks[0], blocks[1], sizes[0], sizes[1]), 4);
    GA_Set_property(g_b, "read_cache");
    SAY(GA_Allocate(g_b));
    GA_Destroy(g_b);
}

void transcribe_runtime(void) {
    say("== runtime\n");
    say_reductions();
    say_types();
    say_returns();
    say_edges();
    say_groups();
}
