/* The ladder term of coupled cluster, r(i,j,a,b) = 1/2 sum over c and d of (ac|bd) t(i,j,c,d), for
 * a molecule with the symmetry D2h.
 *
 * Each orbital belongs to one of eight irreducible representations, and a tensor's element is zero
 * unless the product of its four orbitals' representations is the symmetric one. With the orbitals
 * sorted by representation, and a tile for each, seven tiles in eight are absent. */
#include <math.h>

#include "example.h"

enum { IRREPS = 8, AXES = 4, TILES = IRREPS * IRREPS * IRREPS * IRREPS };

/* Where the orbitals of each representation start, and then their number. */
typedef struct {
    int64_t start[IRREPS + 1];
} orbitals;

static orbitals make_orbitals(const int count[IRREPS], long scale) {
    orbitals space = {{0}};
    for (int r = 0; r < IRREPS; r++) space.start[r + 1] = space.start[r] + count[r] * scale;
    return space;
}

static int irrep_of(const orbitals *space, int64_t orbital) {
    int r = 0;
    while (space->start[r + 1] <= orbital) r++;
    return r;
}

/* In D2h the product of representations is the exclusive or of their numbers. */
static bool is_allowed(int64_t tile) {
    int64_t product = 0;
    for (int d = 0; d < AXES; d++, tile /= IRREPS) product ^= tile % IRREPS;
    return product == 0;
}

/* Stands in for an integral or an amplitude. */
static double value_at(int64_t p, int64_t q, int64_t r, int64_t s) {
    uint64_t bits = scramble((uint64_t)(((p * 1024 + q) * 1024 + r) * 1024 + s));
    return (double)(bits % 2001) / 1000 - 1;
}

static int make_tensor(const char *name, const orbitals *const axis[AXES]) {
    static int present[TILES];
    int64_t dims[AXES], nblock[AXES], map[AXES * IRREPS];
    for (int d = 0; d < AXES; d++) {
        dims[d] = axis[d]->start[IRREPS];
        nblock[d] = IRREPS;
        for (int r = 0; r < IRREPS; r++) map[d * IRREPS + r] = axis[d]->start[r];
    }
    for (int n = 0; n < TILES; n++) present[n] = is_allowed(n);
    int g = 0;
    must(GAX_Create_tiled(GA_Pgroup_get_world(), C_DBL, AXES, dims,
                          &(GAX_Options){.name = name, .nblock = nblock, .map = map},
                          &(GAX_Tiling){.present = present}, &g));

    GAX_Tile t;
    for (must(GAX_First_tile(g, &t)); t.number >= 0; must(GAX_Next_tile(&t))) {
        double *element = t.data;
        for (int64_t p = t.lo[0]; p <= t.hi[0]; p++)
            for (int64_t q = t.lo[1]; q <= t.hi[1]; q++)
                for (int64_t r = t.lo[2]; r <= t.hi[2]; r++)
                    for (int64_t s = t.lo[3]; s <= t.hi[3]; s++) *element++ = value_at(p, q, r, s);
    }
    return g;
}

/* One element of an allowed tile of the result, by plain loops. */
static double ladder_at(const orbitals *virtuals, const int64_t at[AXES]) {
    int pair = irrep_of(virtuals, at[2]) ^ irrep_of(virtuals, at[3]);
    double sum = 0;
    for (int64_t c = 0; c < virtuals->start[IRREPS]; c++) {
        int r = pair ^ irrep_of(virtuals, c);
        for (int64_t d = virtuals->start[r]; d < virtuals->start[r + 1]; d++)
            sum += value_at(at[2], c, at[3], d) * value_at(at[0], at[1], c, d);
    }
    return sum / 2;
}

/* The result must have just the allowed tiles. The first and last element of each are checked. */
static long count_mistakes(int residual, const orbitals *virtuals) {
    static int owners[TILES];
    long mistakes = 0;
    must(GAX_Inquire_owners(residual, owners));
    for (int n = 0; n < TILES; n++) mistakes += (owners[n] != GAX_ABSENT) != is_allowed(n);
    GAX_Tile t;
    for (must(GAX_First_tile(residual, &t)); t.number >= 0; must(GAX_Next_tile(&t))) {
        const double *elements = t.data;
        int64_t count = 1;
        for (int d = 0; d < AXES; d++) count *= t.hi[d] - t.lo[d] + 1;
        mistakes += !(fabs(elements[0] - ladder_at(virtuals, t.lo)) < 1e-9);
        mistakes += !(fabs(elements[count - 1] - ladder_at(virtuals, t.hi)) < 1e-9);
    }
    return mistakes;
}

int main(int argc, char **argv) {
    long scale = start_example(&argc, &argv, "the molecule's size", 1, 12);
    const orbitals o = make_orbitals((int[]){6, 3, 1, 1, 1, 1, 5, 3}, scale);
    const orbitals v = make_orbitals((int[]){18, 14, 6, 4, 4, 6, 17, 15}, scale);
    int vvvv = make_tensor("vvvv", (const orbitals *[]){&v, &v, &v, &v});
    int t2 = make_tensor("t2", (const orbitals *[]){&o, &o, &v, &v});

    const char *ladder = "acbd,ijcd->ijab";
    const double half = 0.5, one = 1;
    int residual = 0;
    must(GAX_Create_for_contraction(ladder, vvvv, t2, "residual", &residual));
    double start = MPI_Wtime();
    must(GAX_Contract(ladder, &half, vvvv, t2, &one, residual));
    double seconds = MPI_Wtime() - start;

    int64_t tiles = 0, absent = 0;
    must(GAX_Count_tiles(residual, &tiles, &absent));
    if (GA_Nodeid() == 0)
        printf("%ld occupied and %ld virtual orbitals: %ld of %ld tiles present, in %.3f s\n",
               (long)o.start[IRREPS], (long)v.start[IRREPS], (long)(tiles - absent), (long)tiles,
               seconds);
    return end_example(count_mistakes(residual, &v), "the symmetry and plain loops");
}
