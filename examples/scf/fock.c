/* The functions are cut into tiles, and a task is all integrals (ij|kl) of four tiles. Tasks differ
 * widely in cost, so ranks draw them from a shared counter. A task gets six patches of the density,
 * and accumulates into six patches of the Fock matrix, whoever owns them. */
#include "fock.h"

#include <ga.h>
#include <math.h>
#include <stdlib.h>

#include "integrals.h"
#include "matrix.h"

enum { TILE = 5 };
static const double NEGLIGIBLE = 1e-11;

/* The pairs i >= j of two tiles. By Schwarz's inequality, |(ij|kl)| <= bound(ij) * bound(kl). */
typedef struct {
    int first_i, first_j, count;
    double largest_bound, bounds[TILE * TILE];
    pair pairs[TILE * TILE];
} tile_pair;

struct fock_builder {
    int n, counter;
    long count; /* only tiles that are near each other make a pair, so this grows like n */
    tile_pair **tile_pairs;
};

typedef struct {
    int lo[2], hi[2];
    double density[TILE][TILE], fock[TILE][TILE];
} patch;

static int tile_last(int first, int n) { return (first + TILE < n ? first + TILE : n) - 1; }

/* NULL where the tiles are too far apart to matter. */
static tile_pair *pair_tiles(const molecule *m, int first_i, int first_j) {
    tile_pair *t = allocate(1, sizeof *t);
    t->first_i = first_i;
    t->first_j = first_j;
    for (int i = first_i; i <= tile_last(first_i, m->count); i++) {
        for (int j = first_j; j <= tile_last(first_j, m->count) && j <= i; j++) {
            pair ij = integrals_pair(m, i, j);
            double bound = sqrt(integrals_repulsion(&ij, &ij));
            if (bound < NEGLIGIBLE) continue;
            t->pairs[t->count] = ij;
            t->bounds[t->count++] = bound;
            t->largest_bound = fmax(t->largest_bound, bound);
        }
    }
    if (t->count > 0) return t;
    free(t);
    return NULL;
}

fock_builder *fock_create(const molecule *m) {
    fock_builder *builder = allocate(1, sizeof *builder);
    size_t tiles = (size_t)(m->count + TILE - 1) / TILE;
    int single = 1;
    builder->n = m->count;
    builder->counter = NGA_Create(C_LONG, 1, &single, "next task", NULL);
    builder->tile_pairs = allocate(tiles * (tiles + 1) / 2, sizeof(tile_pair *));
    for (int i = 0; i < m->count; i += TILE) {
        for (int j = 0; j <= i; j += TILE) {
            tile_pair *t = pair_tiles(m, i, j);
            if (t) builder->tile_pairs[builder->count++] = t;
        }
    }
    return builder;
}

void fock_destroy(fock_builder *builder) {
    GA_Destroy(builder->counter);
    for (long t = 0; t < builder->count; t++) free(builder->tile_pairs[t]);
    free(builder->tile_pairs);
    free(builder);
}

enum { IJ, KL, IK, JL, IL, JK, PATCHES };

/* An integral couples elements (a, b) and (c, d): each one's density adds to the other's Fock. */
static void couple(patch *ab, int a, int b, patch *cd, int c, int d, double integral) {
    ab->fock[a][b] += integral * cd->density[c][d];
    cd->fock[c][d] += integral * ab->density[a][b];
}

/* Each integral is computed once, and stands for up to eight that are equal by symmetry. */
static void contract(const tile_pair *bra, const tile_pair *ket, patch p[PATCHES]) {
    for (int x = 0; x < bra->count; x++) {
        for (int y = 0; y < (bra == ket ? x + 1 : ket->count); y++) {
            if (bra->bounds[x] * ket->bounds[y] < NEGLIGIBLE) continue;
            const pair *ij = &bra->pairs[x], *kl = &ket->pairs[y];
            int copies = (ij->i == ij->j ? 1 : 2) * (kl->i == kl->j ? 1 : 2) * (ij == kl ? 1 : 2);
            double coulomb = 0.5 * copies * integrals_repulsion(ij, kl), exchange = -coulomb / 4;
            int i = ij->i % TILE, j = ij->j % TILE, k = kl->i % TILE, l = kl->j % TILE;
            couple(&p[IJ], i, j, &p[KL], k, l, coulomb);
            couple(&p[IK], i, k, &p[JL], j, l, exchange);
            couple(&p[IL], i, l, &p[JK], j, k, exchange);
        }
    }
}

static void run_task(const tile_pair *bra, const tile_pair *ket, int n, int density, int fock) {
    int i = bra->first_i, j = bra->first_j, k = ket->first_i, l = ket->first_j, ld = TILE;
    patch patches[PATCHES] = {[IJ].lo = {i, j}, [KL].lo = {k, l}, [IK].lo = {i, k},
                              [JL].lo = {j, l}, [IL].lo = {i, l}, [JK].lo = {j, k}};
    double one = 1;
    for (patch *p = patches; p < patches + PATCHES; p++) {
        p->hi[0] = tile_last(p->lo[0], n);
        p->hi[1] = tile_last(p->lo[1], n);
        NGA_Get(density, p->lo, p->hi, p->density, &ld);
    }
    contract(bra, ket, patches);
    for (patch *p = patches; p < patches + PATCHES; p++)
        NGA_Acc(fock, p->lo, p->hi, p->fock, &ld, &one);
}

static long draw_task(const fock_builder *builder) {
    int at = 0;
    return NGA_Read_inc(builder->counter, &at, 1);
}

void fock_build(const fock_builder *builder, int core, int density, int fock) {
    GA_Copy(core, fock);
    GA_Zero(builder->counter);
    /* Every rank counts through the same tasks, and runs those whose number it drew. */
    long task = 0, drawn = draw_task(builder);
    for (long x = 0; x < builder->count; x++) {
        for (long y = 0; y <= x; y++) {
            const tile_pair *bra = builder->tile_pairs[x], *ket = builder->tile_pairs[y];
            if (bra->largest_bound * ket->largest_bound < NEGLIGIBLE || task++ != drawn) continue;
            run_task(bra, ket, builder->n, density, fock);
            drawn = draw_task(builder);
        }
    }
    GA_Symmetrize(fock); /* shares each contribution between (a, b) and (b, a) */
}
