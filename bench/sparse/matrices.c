/* Symmetric positive definite matrices of three kinds. */
#include <ga.h>
#include <math.h>
#include <stdlib.h>

#include "sparse.h"
#include "timing.h"

static uint64_t scramble(uint64_t x) {
    x = (x + 1) * UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return x ^ x >> 29;
}

static double uniform(uint64_t key) { return (double)(scramble(key) >> 11) * 0x1p-53; }

static int64_t share_start(int64_t count, int rank) {
    return (count * rank + GA_Nnodes() - 1) / GA_Nnodes();
}

static matrix_input input_of_order(int64_t order) {
    int64_t first = share_start(order, GA_Nodeid());
    return (matrix_input){
        .order = order, .first = first, .own = share_start(order, GA_Nodeid() + 1) - first};
}

void input_free(matrix_input *input) {
    free(input->rows);
    free(input->columns);
    free(input->values);
}

matrix_input stencil(int64_t side, bool corners, bool varies) {
    matrix_input m = input_of_order(side * side * side);
    int64_t at = 0, most = m.own * (corners ? 27 : 7);
    m.form = BY_ROWS;
    m.count = m.own;
    m.rows = bench_alloc(m.own + 1, sizeof *m.rows);
    m.columns = bench_alloc(most, sizeof *m.columns);
    m.values = bench_alloc(most, sizeof *m.values);
    for (int64_t i = m.first; i < m.first + m.own; m.rows[++i - m.first] = at) {
        int64_t diagonal = 0, place[] = {i % side, i / side % side, i / side / side};
        double sum = 0;
        for (int k = 0; k < 27; k++) {
            int step[] = {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1},
                distance = abs(step[0]) + abs(step[1]) + abs(step[2]);
            if (!corners && distance > 1) continue;
            int64_t j = i + step[0] + side * (step[1] + side * step[2]);
            double weight = varies ? 0.5 + uniform(i * j + i + j) : 1;
            bool inside = true;
            for (int d = 0; d < 3; d++)
                inside &= place[d] + step[d] >= 0 && place[d] + step[d] < side;
            if (distance) sum += weight;
            if (!distance) diagonal = at;
            if (!inside) continue;
            m.columns[at] = j;
            m.values[at++] = -weight;
        }
        m.values[diagonal] = sum;
    }
    return m;
}

/* Bricks of 8 cubed nodes follow one another, and each has a random order within. */
static int64_t *number_nodes(int64_t side) {
    enum { BRICK = 8, VOLUME = BRICK * BRICK * BRICK };
    int64_t *number = bench_alloc(side * side * side, sizeof *number), bricks = side / BRICK;
    for (int64_t b = 0; b < bricks * bricks * bricks; b++) {
        int order[VOLUME] = {0};
        for (int k = 0; k < VOLUME; k++) {
            int other = (int)(scramble(b * VOLUME + k) % (k + 1));
            order[k] = order[other];
            order[other] = k;
        }
        for (int k = 0; k < VOLUME; k++) {
            int64_t x = b % bricks * BRICK + k % BRICK,
                    y = b / bricks % bricks * BRICK + k / BRICK % BRICK;
            int64_t z = b / bricks / bricks * BRICK + k / BRICK / BRICK;
            number[x + side * (y + side * z)] = b * VOLUME + order[k];
        }
    }
    return number;
}

/* Five in each cube, mirrored from one cube to the next, so a node has 6 or 18 neighbours. */
matrix_input tetrahedra(int64_t side, int unknowns_of_node) {
    static const int corners[5][4] = {
        {0, 3, 5, 6}, {1, 0, 3, 5}, {2, 0, 3, 6}, {4, 0, 5, 6}, {7, 3, 5, 6}};
    int d = unknowns_of_node, n = 4 * d;
    matrix_input m = input_of_order(side * side * side * d);
    int64_t cells = side - 1, cubes = cells * cells * cells, *number = number_nodes(side);
    int64_t first = share_start(cubes, GA_Nodeid());
    m.form = BY_ELEMENTS;
    m.unknowns = n;
    m.count = 5 * (share_start(cubes, GA_Nodeid() + 1) - first);
    m.rows = bench_alloc(m.count * n, sizeof *m.rows);
    m.values = bench_alloc(m.count, sizeof *m.values);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            m.stiffness[i * n + j] = (i / d == j / d ? 3.001 : -1) * (i % d == j % d ? 1 : 0.3);
    for (int64_t e = 0; e < m.count; e++) {
        int64_t cube = first + e / 5, x = cube % cells, y = cube / cells % cells,
                z = cube / cells / cells;
        m.values[e] = 0.5 + uniform(5 * first + e);
        for (int i = 0; i < n; i++) {
            int c = corners[e % 5][i / d] ^ (int)((x + y + z) % 2);
            m.rows[e * n + i] =
                number[x + c % 2 + side * (y + c / 2 % 2 + side * (z + c / 4))] * d + i % d;
        }
    }
    free(number);
    return m;
}

/* Chung and Lu's model, with degrees that fall off by the power 2.5, and hubs anywhere. */
matrix_input power_law_graph(int64_t vertices, int64_t edges) {
    const int64_t prime = 2654435761;
    matrix_input m = input_of_order(vertices);
    int64_t first = share_start(edges, GA_Nodeid()),
            own = share_start(edges, GA_Nodeid() + 1) - first;
    double *degrees = bench_alloc(vertices, sizeof *degrees);
    m.form = BY_COORDINATES;
    m.rows = bench_alloc(2 * own + m.own, sizeof *m.rows);
    m.columns = bench_alloc(2 * own + m.own, sizeof *m.columns);
    m.values = bench_alloc(2 * own + m.own, sizeof *m.values);
    for (int64_t e = first; e < first + own; e++) {
        int64_t ends[2];
        for (int k = 0; k < 2; k++)
            ends[k] = (int64_t)(pow(uniform(3 * e + k), 3) * (double)vertices) * prime % vertices;
        for (int k = 0; k < 2; k++, m.count++) {
            m.rows[m.count] = ends[k];
            m.columns[m.count] = ends[!k];
            degrees[ends[k]] -= m.values[m.count] = -0.5 - uniform(3 * e + 2);
        }
    }
    GA_Dgop(degrees, (int)vertices, "+");
    for (int64_t i = m.first; i < m.first + m.own; i++, m.count++) {
        m.rows[m.count] = m.columns[m.count] = i;
        m.values[m.count] = degrees[i] + 0.001;
    }
    free(degrees);
    return m;
}
