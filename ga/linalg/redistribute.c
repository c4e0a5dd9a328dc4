/* Moving dense matrices from and to arrays. Each rank gets and puts its own blocks. */
#include <math.h>
#include <string.h>

#include "ga/linalg/dense.h"

/* Yields the tiles of a part that this rank holds, one column of blocks after another. A triangle
 * is taken in whole blocks. Blocks that follow each other in the matrix make one tile. */
typedef struct {
    const bridge *bridge;
    const matrix *matrix;
    dense_part part;
    bool off_diagonal;   /* leave out the diagonal's blocks */
    int64_t column, row; /* local, of the next tile */
    tile tile;
} tile_walk;

static bool next_tile(tile_walk *walk) {
    const bridge *b = walk->bridge;
    const int64_t *extent = walk->matrix->extent;
    for (; bridge_working(b); walk->column += b->block, walk->row = 0) {
        int64_t left = dense_global_index(b, COLUMNS, walk->column), right = left + b->block;
        if (left >= extent[COLUMNS]) break;
        int64_t top = walk->part != LOWER_PART ? 0 : walk->off_diagonal ? right : left;
        int64_t bottom = walk->part != UPPER_PART ? extent[ROWS]
                         : walk->off_diagonal     ? left
                                                  : right;
        walk->row = grt_max(walk->row, dense_local_index(b, ROWS, top));
        top = dense_global_index(b, ROWS, walk->row);
        if (b->shape[ROWS] > 1) bottom = grt_min(bottom, top + b->block);
        bottom = grt_min(bottom, extent[ROWS]);
        if (top >= bottom) continue;
        walk->tile = (tile){{top, left}, {bottom, grt_min(right, extent[COLUMNS])}};
        walk->row += bottom - top;
        return true;
    }
    return false;
}

static char *tile_address(const bridge *b, const dense *d, const tile *t) {
    return dense_address(b, d, t->lo[ROWS], t->lo[COLUMNS]);
}

static void move_tiles(const dense *d, grt_verb verb, tile_walk walk) {
    grt_request request = {0};
    while (next_tile(&walk))
        matrix_transfer(walk.matrix, verb, &walk.tile, tile_address(walk.bridge, d, &walk.tile),
                        (int64_t[]){1, d->ld}, &request);
    grt_wait(request);
}

void dense_load(bridge *b, const dense *d, const matrix *m, dense_part part) {
    move_tiles(d, GRT_GET, (tile_walk){.bridge = b, .matrix = m, .part = part});
    dense_check_finite(b, d, m, part);
}

void dense_store(bridge *b, const dense *d, const matrix *m) {
    if (m->array && bridge_ready(b) && !d->borrowed)
        move_tiles(d, GRT_PUT, (tile_walk){.bridge = b, .matrix = m});
}

/* Fills the other half of each block on the diagonal. */
static void mirror_diagonal_blocks(const bridge *b, const dense *d, dense_part part) {
    int64_t along = (part == LOWER_PART ? 1 : d->ld) * b->size;
    int64_t across = (part == LOWER_PART ? d->ld : 1) * b->size;
    for (int64_t i = 0; i < d->extent[ROWS]; i++) {
        char *diagonal = dense_element(b, d, i, i);
        int64_t rest = grt_min(b->block - i % b->block, d->extent[ROWS] - i);
        for (int64_t j = 1; diagonal && j < rest; j++)
            number_write(b->type, diagonal + j * across,
                         conj(number_read(b->type, diagonal + j * along)));
    }
}

void dense_store_hermitian(bridge *b, const dense *d, dense_part part, const matrix *m) {
    if (!bridge_ready(b)) return;
    mirror_diagonal_blocks(b, d, part);
    move_tiles(d, GRT_PUT, (tile_walk){.bridge = b, .matrix = m, .part = part});
    dense_conjugate(b, d);
    matrix turned = matrix_transposed(*m);
    move_tiles(d, GRT_PUT,
               (tile_walk){.bridge = b, .matrix = &turned, .part = part, .off_diagonal = true});
}

static bool nearly_equal(const bridge *b, const char *x, const char *y, int64_t count) {
    if (memcmp(x, y, count * b->size) == 0) return true;
    for (int64_t at = 0; at < count * b->size; at += b->size) {
        double complex one = number_read(b->type, x + at), other = number_read(b->type, y + at);
        if (!(cabs(one - other) <= 8 * type_epsilon(b->type) * cabs(one))) return false;
    }
    return true;
}

bool dense_mirrors(bridge *b, const dense *lower, const matrix *m) {
    matrix turned = matrix_transposed(*m);
    int64_t ld = b->shape[ROWS] > 1 ? b->block : lower->ld;
    char *image = bridge_allocate(b, ld * b->block, b->size);
    bool alike = true;
    tile_walk walk = {.bridge = b, .matrix = m, .part = LOWER_PART};
    while (alike && next_tile(&walk)) {
        const tile *t = &walk.tile;
        int64_t rows = tile_extent(t, ROWS);
        matrix_move(&turned, GRT_GET, t, image, ld);
        for (int64_t j = 0; j < tile_extent(t, COLUMNS); j++) {
            char *column = image + j * ld * b->size;
            numbers_conjugate(b->type, column, rows);
            alike &=
                nearly_equal(b, tile_address(b, lower, t) + j * lower->ld * b->size, column, rows);
        }
    }
    return !bridge_largest(b, !alike);
}
