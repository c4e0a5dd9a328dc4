/* Taking elements by their indices. The owners of the output fetch them. */
#include <stdlib.h>

#include "ga/core/points.h"
#include "ga/core/view_transfer.h"
#include "ga/ops/indexing.h"

enum {
    BATCH = 8192,            /* of element numbers */
    BATCH_BYTES = 256 << 10, /* of their elements */
    LONG_ROW = 48            /* elements that are worth a transfer of their own */
};

typedef struct {
    indexing indexing;
    const view *from;
    int64_t *numbers;
    char *values; /* for an output with gaps */
    int status;
} taking;

/* Numbers `columns` elements of each of `rows` rows of a plane, from row j and column i. */
static void number_tile(taking *t, const plane *p, int64_t j, int64_t rows, int64_t i,
                        int64_t columns) {
    plane tile = *p;
    for (int k = 1; k <= t->indexing.count; k++)
        tile.at[k] = plane_row(p, k, j) + i * p->inner.stride[k];
    tile.position += j * p->outer.pace + i * p->inner.pace;
    tile.at[0] = (char *)t->numbers;
    tile.inner.count = columns;
    tile.inner.stride[0] = sizeof *t->numbers;
    tile.outer.count = rows;
    tile.outer.stride[0] = columns * (int64_t)sizeof *t->numbers;
    if (columns == 1) {
        tile.inner = tile.outer;
        tile.outer.count = 1;
    }
    indexing_number(&tile, &t->indexing);
}

/* The entries of a plane are items of `bytes`, each one or several elements. */
static void gather_items(taking *t, const plane *p, int64_t bytes) {
    int64_t most = grt_max(1, grt_min(BATCH, BATCH_BYTES / bytes));
    int64_t width = grt_min(p->inner.count, most), height = most / width;
    const transfer get = {.verb = GRT_GET, .field_offset = t->from->part, .field_size = bytes};
    for (int64_t j = 0; j < p->outer.count; j += height)
        for (int64_t i = 0; i < p->inner.count && !t->status; i += width) {
            int64_t rows = grt_min(height, p->outer.count - j);
            int64_t columns = grt_min(width, p->inner.count - i);
            char *out = plane_row(p, 0, j) + i * p->inner.stride[0];
            grt_shape shape = {bytes,
                               2,
                               {{columns, p->inner.stride[0], bytes},
                                {rows, p->outer.stride[0], columns * bytes}}};
            grt_shape_simplify(&shape);
            number_tile(t, p, j, rows, i, columns);
            t->status = points_transfer(
                t->from->array, &get, &(point_list){.count = rows * columns, .numbers = t->numbers},
                shape.levels ? t->values : out);
            if (shape.levels) grt_copy_shape(out, t->values, &shape);
        }
}

static void transfer_rows(taking *t, const plane *p) {
    view row = *t->from;
    row.loops = 1;
    row.extent[0] = p->inner.count;
    row.stride[0] = p->inner.pace;
    const box all = view_range(&row);
    for (int64_t first = 0; first < p->outer.count; first += BATCH) {
        int64_t rows = grt_min(BATCH, p->outer.count - first);
        grt_request request = {0};
        number_tile(t, p, first, rows, 0, 1);
        for (int64_t j = 0; j < rows; j++) {
            row.offset = t->numbers[j];
            view_transfer(&row, &(transfer){.verb = GRT_GET, .flags = GRT_BLOCKING}, &all,
                          &(buffer){plane_row(p, 0, first + j), {p->inner.stride[0]}}, &request);
        }
        grt_wait(request);
    }
}

static void take_plane(const plane *p, void *context) {
    taking *t = context;
    int64_t size = t->from->type.size, count = p->inner.count;
    bool in_rows = count > 1; /* the indices stay the same along each */
    for (int k = 1; k <= t->indexing.count; k++) in_rows &= !p->inner.stride[k];
    if (in_rows && count >= LONG_ROW) {
        transfer_rows(t, p);
    } else if (in_rows && p->inner.pace == 1 && p->inner.stride[0] == size &&
               size == t->from->array->type.size && count * size <= BATCH_BYTES &&
               indexing_runs_are_whole(&t->indexing, p->position, count, &p->outer.pace, 1)) {
        plane rows = *p;
        rows.inner = p->outer;
        rows.outer.count = 1;
        gather_items(t, &rows, count * size);
    } else {
        gather_items(t, p, size);
    }
}

int ops_take(plan *p, int ndim) {
    p->reorders = true;
    GRT_TRY(plan_begin(p, 0));
    taking t = {.from = &p->operand[1]};
    indexing *x = &t.indexing;
    int status = indexing_begin(x, p, t.from, &p->operand[0], ndim);
    int64_t count = view_count(&p->operand[0]), size = t.from->type.size;
    if (status || !count) return plan_end(p, status);

    t.numbers = grt_new((size_t)grt_min(count, BATCH), sizeof *t.numbers);
    t.values = grt_new((size_t)grt_min(count * size, grt_max(size, BATCH_BYTES)), 1);
    x->operand[0] = p->operand[0];
    plan step = plan_step(p, 1, 1 + x->count, x->operand);
    step.positional = true;
    plane_work work = {take_plane, &t, step.count, .pace = x->pace};
    plan_visit(&step, &(visitor){.work = run_planes, .context = &work});
    free(t.numbers);
    free(t.values);
    return plan_end(p, t.status);
}
