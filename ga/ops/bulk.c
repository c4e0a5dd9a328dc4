#include "ga/ops/bulk.h"

#include "armci/kernels/stream.h"
#include "ga/ops/cell.h"

enum { CACHED_BYTES = 8 << 20 };

static void copy(const cell_work *work, const buffer *to, const buffer *from, const box *part) {
    cell c = {.at = {to->data, from->data}, .loops = part->ndim};
    bool reversed = to->stride[0] > to->stride[part->ndim - 1]; /* rows are the output's */
    for (int l = 0; l < part->ndim; l++) {
        int d = reversed ? part->ndim - 1 - l : l;
        c.loop[l] = (cell_loop){box_extent(part, d), {to->stride[d], from->stride[d]}, 0};
    }
    cell_run(work, &c);
}

void bulk_transfer(const array *a, grt_verb verb, const box *patch, const buffer *local,
                   int64_t total_bytes) {
    const cell_work work = {
        .size = a->type.size, .operands = 2, .writes = true, .streams = total_bytes > CACHED_BYTES};
    const transfer remote = {.verb = verb, .flags = GRT_BLOCKING};
    grt_request request = {0};
    piece_walk walk;
    for (pieces_begin(&walk, &a->layout, patch); pieces_next(&walk);) {
        const box *part = &walk.piece.box;
        buffer ours = buffer_within(local, patch, part), theirs = buffer_of_piece(a, &walk.piece);
        if (!theirs.data)
            transfer_start(a, &remote, part, &ours, &request);
        else
            copy(&work, verb == GRT_GET ? &ours : &theirs, verb == GRT_GET ? &theirs : &ours, part);
    }
    if (work.streams) grt_stream_finish();
    grt_wait(request);
}
