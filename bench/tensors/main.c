/* Times GAX_Contract on the cases of cases.txt, whose path is the first argument. */
#include <ga.h>
#include <gax.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "product.h"
#include "timing.h"

enum { A, B, C, OPERANDS, LETTERS = 128, BLAS_ORDER = 1200 };

typedef struct {
    char name[64], formula[64], letters[OPERANDS][GA_MAX_DIM + 1];
    int64_t extent[LETTERS], tile; /* `tile` is 0 for dense arrays */
    bool has_b;
    int g[OPERANDS];
} tensor_case;

static void must(int status) {
    if (status) GA_Error(GAX_Error_message(), status);
}

static bool read_case(char *line, tensor_case *c) {
    *c = (tensor_case){0};
    if (line[0] == '#' || sscanf(line, "%63s %63s", c->name, c->formula) != 2) return false;
    c->has_b = strchr(c->formula, ',');
    if (c->has_b)
        sscanf(c->formula, "%7[a-z],%7[a-z]->%7[a-z]", c->letters[A], c->letters[B], c->letters[C]);
    else
        sscanf(c->formula, "%7[a-z]->%7[a-z]", c->letters[A], c->letters[C]);
    for (char *sign = strchr(line, '='); sign; sign = strchr(sign + 1, '=')) {
        int64_t value = strtol(sign + 1, NULL, 10);
        if (strncmp(sign - strlen("tiles"), "tiles", strlen("tiles")) == 0)
            c->tile = value;
        else
            for (char *letter = sign - 1; *letter != ' '; letter--) c->extent[(int)*letter] = value;
    }
    return true;
}

/* ---- the inputs are functions of their indices, so that any sum can be checked ---- */

static uint32_t scramble(int64_t number, int operand) {
    uint64_t x = ((uint64_t)number * 2 + (uint64_t)operand + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)((x ^ x >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 32);
}

/* Of the element, or of the tile, at some values of the indices. */
static int64_t number_at(const tensor_case *c, int operand, const int64_t at[], int64_t tile) {
    int64_t number = 0;
    for (const char *l = c->letters[operand]; *l; l++)
        number = number * (c->extent[(int)*l] / tile) + at[(int)*l] / tile;
    return number;
}

static bool is_present(int64_t tile, int operand) { return scramble(tile, operand) % 10 == 0; }

static bool is_stored(const tensor_case *c, int operand, const int64_t at[]) {
    return !c->tile || is_present(number_at(c, operand, at, c->tile), operand);
}

static double element_at(const tensor_case *c, int operand, const int64_t at[]) {
    if (operand == B && !c->has_b) return 1;
    return is_stored(c, operand, at) ? scramble(number_at(c, operand, at, 1), operand) % 7 - 3.0
                                     : 0;
}

static bool advance(const tensor_case *c, const char *letters, int64_t step, int64_t at[]) {
    for (; *letters; at[(int)*letters++] = 0)
        if ((at[(int)*letters] += step) < c->extent[(int)*letters]) return true;
    return false;
}

static void fill_block(const tensor_case *c, int operand, const int64_t lo[], const int64_t hi[],
                       double *data) {
    const char *letters = c->letters[operand];
    int last = (int)strlen(letters) - 1;
    int64_t at[LETTERS] = {0};
    for (int d = 0; d <= last; d++) at[(int)letters[d]] = lo[d];
    for (int d = 0; d >= 0;) {
        int64_t first = number_at(c, operand, at, 1);
        for (int64_t i = 0; i <= hi[last] - lo[last]; i++)
            *data++ = scramble(first + i, operand) % 7 - 3.0;
        for (d = last - 1; d >= 0 && ++at[(int)letters[d]] > hi[d]; d--)
            at[(int)letters[d]] = lo[d];
    }
}

static int create(const tensor_case *c, int operand) {
    int64_t dims[GA_MAX_DIM] = {1}, block[GA_MAX_DIM], lo[GA_MAX_DIM], hi[GA_MAX_DIM], tiles = 1;
    int ndim = 0, g = 0;
    for (const char *l = c->letters[operand]; *l; l++, ndim++) {
        dims[ndim] = c->extent[(int)*l];
        block[ndim] = c->tile;
        if (c->tile) tiles *= dims[ndim] / c->tile;
    }
    if (!c->tile) {
        g = NGA_Create64(C_DBL, ndim ? ndim : 1, dims, "tensor", NULL);
        if (operand == C) return g;
        double *data = NULL;
        NGA_Distribution64(g, GA_Nodeid(), lo, hi);
        NGA_Access64(g, lo, hi, &data, block);
        fill_block(c, operand, lo, hi, data);
    } else if (operand == C) {
        must(GAX_Create_for_contraction(c->formula, c->g[A], c->g[B], "result", &g));
    } else {
        int *present = bench_alloc((size_t)tiles, sizeof *present);
        for (int64_t n = 0; n < tiles; n++) present[n] = is_present(n, operand);
        must(GAX_Create_tiled(GA_Pgroup_get_world(), C_DBL, ndim, dims,
                              &(GAX_Options){.block = block}, &(GAX_Tiling){.present = present},
                              &g));
        free(present);
        GAX_Tile t;
        for (GAX_First_tile(g, &t); t.number >= 0; GAX_Next_tile(&t))
            fill_block(c, operand, t.lo, t.hi, t.data);
    }
    return g;
}

static void list_letters(const tensor_case *c, bool only_summed, char letters[]) {
    for (int l = 0; l < LETTERS; l++)
        if (c->extent[l] && !(only_summed && strchr(c->letters[C], l))) *letters++ = (char)l;
    *letters = 0;
}

static bool is_right(const tensor_case *c) {
    char summed[LETTERS];
    list_letters(c, true, summed);
    bool right = true;
    for (int sample = 0; sample < (c->letters[C][0] ? 12 : 1); sample++) {
        int64_t at[LETTERS] = {0}, index[GA_MAX_DIM] = {0}, ld[] = {1, 1, 1, 1, 1, 1};
        for (int d = 0; c->letters[C][d]; d++)
            index[d] = at[(int)c->letters[C][d]] =
                scramble(sample * 8 + d, GA_Nodeid()) % c->extent[(int)c->letters[C][d]];
        double got, sum = 0;
        do sum += element_at(c, A, at) * element_at(c, B, at);
        while (advance(c, summed, 1, at));
        NGA_Get64(c->g[C], index, index, &got, ld);
        right &= got == sum;
    }
    return right;
}

/* Of present tiles. */
static double count_terms(const tensor_case *c) {
    char all[LETTERS];
    int64_t at[LETTERS] = {0};
    list_letters(c, false, all);
    double volume = 1, count = 0;
    for (const char *l = all; *l; l++) volume *= (double)(c->tile ? c->tile : c->extent[(int)*l]);
    do count += is_stored(c, A, at) && is_stored(c, B, at);
    while (c->tile && advance(c, all, c->tile, at));
    return count * volume;
}

/* ---- timing ---- */

static void contract(void *context) {
    const tensor_case *c = context;
    must(GAX_Contract(c->formula, NULL, c->g[A], c->g[B], NULL, c->g[C]));
}

static void copy(void *context) { GA_Copy(((int *)context)[0], ((int *)context)[1]); }

static void multiply_privately(void *context) {
    const size_t area = (size_t)BLAS_ORDER * BLAS_ORDER;
    double *all = context;
    bench_blas_product(BLAS_ORDER, BLAS_ORDER, BLAS_ORDER, all, all + area, all + 2 * area);
}

/* With all ranks at work. */
static double blas_seconds_for(double terms) {
    static double seconds;
    if (seconds == 0) {
        const size_t count = (size_t)3 * BLAS_ORDER * BLAS_ORDER;
        double *all = bench_alloc(count, sizeof *all);
        for (size_t i = 0; i < count; i++) all[i] = (double)(i % 7);
        seconds = bench_measure(multiply_privately, all, BENCH_ALL).seconds;
        free(all);
    }
    return seconds * terms / pow(BLAS_ORDER, 3) / GA_Nnodes();
}

static void run_case(tensor_case *c) {
    for (int t = A; t < OPERANDS; t++)
        if (t != B || c->has_b) c->g[t] = create(c, t);
    double seconds = bench_measure(contract, c, BENCH_ALL).seconds;
    bench_report(seconds, is_right(c), "%s", c->name);
    if (c->tile || strncmp(c->name, "large.", strlen("large.")) == 0)
        bench_report(blas_seconds_for(count_terms(c)), true, "%s@blas", c->name);
    if (!c->has_b && strlen(c->letters[A]) == strlen(c->letters[C])) {
        int pair[] = {c->g[A], GA_Duplicate(c->g[A], "copy")};
        bench_report(bench_measure(copy, pair, BENCH_ALL).seconds, true, "%s@copy", c->name);
        GA_Destroy(pair[1]);
    }
    for (int t = A; t < OPERANDS; t++)
        if (c->g[t]) GA_Destroy(c->g[t]);
}

int main(int argc, char **argv) {
    FILE *cases = argc > 1 ? fopen(argv[1], "r") : NULL;
    if (!cases) {
        fprintf(stderr, "usage: %s cases.txt [CASE...]\n", argv[0]);
        return 2;
    }
    bench_start(argc - 1, argv + 1);
    char line[256];
    tensor_case c;
    bool between_hosts = GA_Cluster_nnodes() > 1;
    while (fgets(line, sizeof line, cases)) {
        if (!read_case(line, &c) || !bench_wanted("%s", c.name)) continue;
        if (!between_hosts || c.tile || strncmp(c.name, "large.", strlen("large.")) == 0)
            run_case(&c);
    }
    fclose(cases);
    return bench_finish();
}
