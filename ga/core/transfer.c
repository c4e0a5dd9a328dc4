#include "ga/core/transfer.h"

#include "ga/core/read_cache.h"
#include "ga/core/tallies.h"

buffer buffer_of_piece(const array *a, const piece *p) {
    buffer b = {.data = array_piece_address(a, p)};
    for (int d = 0; d < p->box.ndim; d++) b.stride[d] = p->stride[d] * a->type.size;
    return b;
}

buffer buffer_within(const buffer *b, const box *whole, const box *part) {
    buffer inner = *b;
    for (int d = 0; d < whole->ndim; d++) inner.data += (part->lo[d] - whole->lo[d]) * b->stride[d];
    return inner;
}

void buffer_copy(const buffer *to, const buffer *from, const box *patch, int64_t element_size) {
    grt_shape shape = {.row = element_size, .levels = patch->ndim};
    for (int d = 0; d < patch->ndim; d++)
        shape.level[d] = (grt_level){box_extent(patch, d), to->stride[d], from->stride[d]};
    grt_copy_shape(to->data, from->data, &shape);
}

int transfer_check(const array *a, grt_verb verb) {
    if (verb != GRT_GET) GRT_TRY(array_check_writable(a));
    if (verb == GRT_ACCUMULATE && a->type.number == GRT_OPAQUE)
        return ARRAY_FAIL(a, ARMCIX_ERR_TYPE, "its elements are of %s, which can't be accumulated",
                          a->type.name);
    return 0;
}

grt_action transfer_action(const array *a, const transfer *t) {
    const void *scale = t->scale;
    if (t->verb == GRT_ACCUMULATE && !scale) scale = grt_types[a->type.number].one;
    if (t->verb != GRT_GET && a->cached) read_cache_expire();
    return (grt_action){t->verb, t->flags, a->type.number, scale};
}

/* ---- cutting a transfer into parts ---- */

typedef struct {
    const array *array;
    const transfer *how;
    const box *patch;
    const buffer *local;
    part_mover *move;
    void *context;
} task;

/* Moves the elements of a piece that the transfer takes. `shift` leads from the piece's indices to
 * the patch's. */
static void move_piece(const task *job, const piece *p, const int64_t shift[]) {
    const transfer *t = job->how;
    int64_t size = job->array->type.size, offset = p->offset;
    char *local = job->local->data;
    grt_shape shape;
    shape.row = t->field_size ? t->field_size : size;
    shape.levels = p->box.ndim;
    for (int d = 0; d < p->box.ndim; d++) {
        int64_t first = p->box.lo[d] + shift[d] - job->patch->lo[d], count = box_extent(&p->box, d);
        int64_t stride = p->stride[d];
        if (t->skip) {
            int64_t skip = grt_min(t->skip[d], box_extent(job->patch, d)), from = first;
            first = grt_divide_up(from, skip);
            count = grt_divide_up(from + count, skip) - first;
            if (!count) return;
            offset += (first * skip - from) * stride;
            stride *= skip;
        }
        local += first * job->local->stride[d];
        shape.level[d] = (grt_level){count, job->local->stride[d], stride * size};
    }
    job->move(job->context,
              (grt_place){job->array->segment, p->rank, offset * size + t->field_offset}, local,
              &shape);
}

static void move_box(const task *job, const box *within, const int64_t shift[]) {
    piece_walk walk;
    for (pieces_begin(&walk, &job->array->layout, within); pieces_next(&walk);)
        move_piece(job, &walk.piece, shift);
}

static int64_t period_of(int64_t index, int64_t extent) {
    return index / extent - (index % extent < 0);
}

/* Takes each copy of the array that the patch meets, where the array tiles all of space. */
static void move_periodic(const task *job) {
    box whole = layout_whole(&job->array->layout), periods = {.ndim = whole.ndim};
    int64_t period[MAX_AXES] = {0}, shift[MAX_AXES] = {0};
    if (!box_volume(job->patch)) return;
    for (int d = 0; d < whole.ndim; d++) {
        period[d] = periods.lo[d] = period_of(job->patch->lo[d], whole.hi[d]);
        periods.hi[d] = period_of(job->patch->hi[d] - 1, whole.hi[d]) + 1;
    }
    do {
        box within = *job->patch;
        for (int d = 0; d < whole.ndim; d++) {
            shift[d] = period[d] * whole.hi[d];
            within.lo[d] -= shift[d];
            within.hi[d] -= shift[d];
        }
        box_clip(&within, &whole);
        move_box(job, &within, shift);
    } while (box_advance(&periods, period));
}

void transfer_each_part(const array *a, const transfer *t, const box *patch, const buffer *local,
                        part_mover *move, void *context) {
    static const int64_t unshifted[MAX_AXES];
    task job = {a, t, patch, local, move, context};
    if (t->periodic)
        move_periodic(&job);
    else
        move_box(&job, patch, unshifted);
}

/* ---- starting ---- */

void transfer_start_part(void *context, grt_place remote, char *local, grt_shape *shape) {
    transfer_progress *sent = context;
    int64_t bytes = shape->row;
    for (int l = 0; l < shape->levels; l++) bytes *= shape->level[l].count;
    sent->bytes += bytes;
    if (remote.segment->node_rank[remote.rank] < 0) sent->bytes_off_node += bytes;
    grt_start_strided(&sent->action, remote, local, shape, sent->request);
}

void transfer_start(const array *a, const transfer *t, const box *patch, const buffer *local,
                    grt_request *request) {
    transfer_progress sent = {.action = transfer_action(a, t), .request = request};
    transfer_each_part(a, t, patch, local, transfer_start_part, &sent);
    tally_count(a, (tally_kind)t->verb, sent.bytes, sent.bytes_off_node);
}

void transfer_now(const array *a, grt_verb verb, const box *patch, const buffer *local) {
    grt_request request = {0};
    transfer_start(a, &(transfer){.verb = verb, .flags = GRT_BLOCKING}, patch, local, &request);
    grt_wait(request);
}

int transfer_read_increment(const array *a, const int64_t index[], int64_t increment,
                            int64_t *old) {
    grt_type number = a->type.number;
    GRT_TRY(array_check_writable(a));
    if (number != GRT_INT32 && number != GRT_INT64)
        return ARRAY_FAIL(a, ARMCIX_ERR_TYPE,
                          "its elements are of %s; allowed: C_INT, C_LONG and C_LONGLONG",
                          a->type.name);
    if (number == GRT_INT32 && increment != (int32_t)increment)
        return ARRAY_FAIL(
            a, ARMCIX_ERR_ARGUMENT,
            "the increment %lld does not fit its 32-bit elements; use an array of C_LONG",
            (long long)increment);
    if (a->cached) read_cache_expire();
    int64_t offset;
    int rank = layout_locate(&a->layout, index, &offset);
    *old = grt_fetch_add(array_place(a, rank, offset), number, increment, 0);
    tally_count(a, TALLY_READ_INCREMENT, a->type.size,
                a->group->node_rank[rank] < 0 ? a->type.size : 0);
    return 0;
}
