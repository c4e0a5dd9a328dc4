#include "tests/operations/matrix.h"

#include <stdlib.h>
#include <string.h>

void suite_set_up(void) { GA_Initialize(); }

void suite_tear_down(void) { GA_Terminate(); }

static size_t bytes_of(const matrix *m) {
    return (size_t)m->dims[0] * (size_t)m->dims[1] * m->size;
}

static window whole(const matrix *m) { return (window){{0, 0}, {m->dims[0] - 1, m->dims[1] - 1}}; }

static void draw_layout(const matrix *m, int ranks) {
    int skip = 2 - m->ndim, block[2] = {draw(5, 150), draw(5, 150)}, grid[2] = {1, ranks};
    int kind = draw(0, 4), by_rows[2] = {-1, m->dims[1]};
    if (kind == 1 && m->ndim == 2) GA_Set_chunk(m->g, by_rows);
    if (kind == 2) GA_Set_block_cyclic(m->g, block);
    if (kind == 3) GA_Set_block_cyclic_proc_grid(m->g, block, grid + skip);
    if (kind == 4) GA_Set_ghosts(m->g, (int[]){1, 2});
}

matrix matrix_create(int group, int type, size_t size, int rows, int columns) {
    matrix m = {GA_Create_handle(), rows ? 2 : 1, {rows ? rows : 1, columns}, size, NULL};
    GA_Set_data(m.g, m.ndim, m.dims + 2 - m.ndim, type);
    GA_Set_pgroup(m.g, group);
    /* Nodes may differ in size, so no one grid fits a mirrored array. */
    if (group != GA_Pgroup_get_mirror()) draw_layout(&m, GA_Pgroup_nnodes(group));
    CHECK(GA_Allocate(m.g));

    size_t words = bytes_of(&m) / sizeof(uint64_t) + 1;
    m.model = malloc(words * sizeof(uint64_t));
    CHECK(m.model);
    for (size_t i = 0; i < words; i++) {
        uint64_t bits = test_random_bits(&test_shared_rng);
        if (type == C_DBL)
            ((double *)m.model)[i] = (double)(bits % 1024) - 512;
        else
            ((uint64_t *)m.model)[i] = bits;
    }
    matrix_write(&m);
    return m;
}

matrix doubles(int rows, int columns) {
    return matrix_create(GA_Pgroup_get_world(), C_DBL, sizeof(double), rows, columns);
}

void matrix_write(const matrix *m) {
    window all = whole(m);
    int group = GA_Get_pgroup(m->g);
    if (GA_Pgroup_nodeid(group) == 0) NGA_Put(PATCH(*m, all), m->model, &m->dims[1]);
    GA_Pgroup_sync(group);
}

void matrix_finish(matrix *m) {
    window all = whole(m);
    if (GA_Pgroup_nodeid(GA_Get_pgroup(m->g)) == 0) {
        char *actual = malloc(bytes_of(m));
        CHECK(actual);
        NGA_Get(PATCH(*m, all), actual, &m->dims[1]);
        for (size_t at = 0; at < bytes_of(m); at += m->size)
            CHECK_MSG(!memcmp(actual + at, (char *)m->model + at, m->size),
                      "element %zu of %d x %d is wrong", at / m->size, m->dims[0], m->dims[1]);
        free(actual);
    }
    GA_Destroy(m->g);
    free(m->model);
}

window draw_window(const matrix *m, int rows, int columns) {
    int top = draw(0, m->dims[0] - rows), left = draw(0, m->dims[1] - columns);
    return (window){{top, left}, {top + rows - 1, left + columns - 1}};
}

void *element(const matrix *m, const window *w, long k, bool transposed) {
    long rows = w->hi[0] - w->lo[0] + 1, columns = w->hi[1] - w->lo[1] + 1;
    long i = w->lo[0] + (transposed ? k % rows : k / columns);
    long j = w->lo[1] + (transposed ? k / rows : k % columns);
    return (char *)m->model + (size_t)(i * m->dims[1] + j) * m->size;
}
