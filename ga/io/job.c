#include "ga/io/job.h"

#include <stdlib.h>

#include "ga/core/bulk.h"
#include "ga/io/convert.h"

enum {
    LEAST_SHARE_BYTES = 64 << 10, /* less isn't worth another rank's opening the file */
    LONG_READ_BYTES = 16 << 10,   /* a system call for each costs less than a second copy */
    LONG_WRITE_BYTES = 1 << 20,   /* ranks that write shorter runs side by side share pages */
    READ_THROUGH_BYTES = 2 << 10, /* a gap that is cheaper to read than to skip */
    TRANSPOSED_ROW = 64,          /* elements along the array's fastest axis, in a chunk */
    TRANSPOSED_THINNING = 4
};

/* A job while it runs. Boxes and strides are by the file's axes, and strides are in bytes. */
typedef struct {
    job *job;
    progress *progress;
    disk_file file;
    bool writing, opened;
    bool converts; /* the file's bytes are not the array's */
    int64_t file_stride[MAX_AXES];
    int64_t chunk_limit; /* in elements */
    char *stored, *widened;
} mover;

box job_orient(const box *b, bool transposed) {
    box turned = *b;
    for (int d = 0; d < b->ndim && transposed; d++) {
        turned.lo[d] = b->lo[b->ndim - 1 - d];
        turned.hi[d] = b->hi[b->ndim - 1 - d];
    }
    return turned;
}

/* The part of `to` that matches a part of `from`. */
static box counterpart(const box *part, const box *from, const box *to, bool transposed) {
    box moved = job_orient(part, transposed), origin = job_orient(from, transposed);
    for (int d = 0; d < moved.ndim; d++) {
        moved.lo[d] += to->lo[d] - origin.lo[d];
        moved.hi[d] += to->lo[d] - origin.lo[d];
    }
    return moved;
}

progress job_progress(const job *j) {
    return (progress){.task = j->flags & DISK_WRITE ? "save" : "load",
                      .subject = j->file->path.shown.text,
                      .total = box_volume(&j->section) * j->file->header.type.size};
}

/* ---- the file's side ---- */

static int move_bytes(mover *m, int64_t offset, char *data, int64_t bytes) {
    job *j = m->job;
    if (!m->opened) GRT_TRY(disk_open(&m->file, &j->file->path, j->flags));
    m->opened = true;
    GRT_TRY(disk_move(&m->file, offset, data, bytes));
    if (j->summed) checksum_add(&j->sum, offset, data, bytes);
    return 0;
}

/* Moves a chunk in as few runs as both sides allow. With `through`, memory has the file's distance
 * between rows, and what lies between them is read too. */
static int move_runs(mover *m, const box *chunk, char *data, const int64_t stride[], bool through) {
    box starts = *chunk;
    int64_t run = m->file_stride[0], index[MAX_AXES];
    for (int d = 0; d < chunk->ndim; d++) {
        bool joins = stride[d] == m->file_stride[d] && (stride[d] == run || (through && d == 1));
        if (!joins && box_extent(chunk, d) > 1) break;
        run += (box_extent(chunk, d) - 1) * stride[d];
        starts.hi[d] = starts.lo[d] + 1;
    }
    for (int d = 0; d < chunk->ndim; d++) index[d] = chunk->lo[d];
    do {
        int64_t in_file = m->job->file->header.data_start, in_memory = 0;
        for (int d = 0; d < chunk->ndim; d++) {
            in_file += index[d] * m->file_stride[d];
            in_memory += (index[d] - chunk->lo[d]) * stride[d];
        }
        GRT_TRY(move_bytes(m, in_file, data + in_memory, run));
    } while (box_advance(&starts, index));
    return 0;
}

/* ---- the array's side ---- */

/* Copies between a patch and a buffer, whose strides count elements. */
static void exchange(const mover *m, const box *patch, char *data, const int64_t steps[]) {
    const array *a = m->job->array;
    buffer whole = {data, {0}};
    for (int d = 0; d < patch->ndim; d++)
        whole.stride[d] = steps[m->job->transposed ? patch->ndim - 1 - d : d] * a->type.size;
    bulk copy;
    bulk_begin(&copy, a, m->writing ? GRT_GET : GRT_PUT,
               m->writing ? 0 : m->job->share * a->type.size);
    bulk_add(&copy, patch, &whole);
    bulk_finish(&copy);
}

/* Whether a patch can go to or from the file as it lies, in runs that are worth a call each. */
static bool lies_ready(const mover *m, const box *patch) {
    const array *a = m->job->array;
    int64_t long_row = (m->writing ? LONG_WRITE_BYTES : LONG_READ_BYTES) / a->type.size;
    bool ready = !m->converts && !m->job->transposed;
    piece_walk walk;
    for (pieces_begin(&walk, &a->layout, patch); ready && pieces_next(&walk);) {
        const piece *p = &walk.piece;
        int64_t row = box_extent(&p->box, 0);
        bool alone = box_volume(&p->box) == box_volume(patch);
        bool packed = patch->ndim == 1 || p->stride[1] == row;
        ready = array_piece_address(a, p) && ((alone && packed) || row >= long_row);
    }
    return ready;
}

static int move_in_place(mover *m, const box *patch) {
    const job *j = m->job;
    piece_walk walk;
    for (pieces_begin(&walk, &j->array->layout, patch); pieces_next(&walk);) {
        box part = counterpart(&walk.piece.box, &j->patch, &j->section, false);
        buffer memory = buffer_of_piece(j->array, &walk.piece);
        GRT_TRY(move_runs(m, &part, memory.data, memory.stride, false));
    }
    return 0;
}

/* ---- chunks ---- */

static int get_buffers(mover *m) {
    const job *j = m->job;
    bool widens = convert_widens(j->file->header.type, &j->array->type);
    int64_t bytes = grt_round_up(m->chunk_limit * j->array->type.size, GRT_CACHE_LINE);
    m->stored = aligned_alloc(GRT_CACHE_LINE, widens ? 2 * bytes : bytes);
    if (!m->stored) return GRT_FAIL(ARMCIX_ERR_MEMORY, "there is no memory for a file's buffer");
    m->widened = widens ? m->stored + bytes : m->stored;
    return 0;
}

static int move_chunk(mover *m, const box *chunk, bool through) {
    const job *j = m->job;
    npy_type type = j->file->header.type;
    box patch = counterpart(chunk, &j->section, &j->patch, j->transposed), room = *chunk;
    int64_t stride[MAX_AXES], steps[MAX_AXES];
    if (!through && lies_ready(m, &patch)) return move_in_place(m, &patch);

    if (!m->stored) GRT_TRY(get_buffers(m));
    if (through) room.hi[0] = room.lo[0] + j->file->header.shape.hi[0];
    box_packed_strides(&room, 1, steps);
    box_packed_strides(&room, type.size, stride);
    if (m->writing) exchange(m, &patch, m->stored, steps);
    GRT_TRY(move_runs(m, chunk, m->stored, stride, through));
    if (m->writing) return 0;

    if (type.swapped) convert_swap(type, m->stored, box_volume(&room));
    if (m->widened != m->stored)
        convert_widen(&j->array->type, m->widened, type, m->stored, box_volume(&room));
    exchange(m, &patch, m->widened, steps);
    return 0;
}

/* Chooses the extents of chunks, long on the file's fastest axes. Returns their number. */
static int64_t choose_chunks(const mover *m, const box *region, bool through, int64_t extent[]) {
    int last = region->ndim - 1;
    int64_t room = m->chunk_limit, kept = 1, count = 1;
    if (m->job->transposed && !through && last > 0)
        kept = grt_min(room, grt_min(box_extent(region, last), TRANSPOSED_ROW));
    room /= kept;
    for (int d = 0; d < region->ndim; d++) {
        /* Thin chunks let one rank transpose while another has the file's lock. */
        if (d == last && kept > 1) room = kept * grt_max(1, room / TRANSPOSED_THINNING);
        int64_t parts = grt_divide_up(box_extent(region, d), room);
        extent[d] = grt_divide_up(box_extent(region, d), parts);
        room /= through && d == 0 ? m->job->file->header.shape.hi[0] : extent[d];
        count *= grt_divide_up(box_extent(region, d), extent[d]);
    }
    return count;
}

static bool reads_through(const mover *m, const box *region) {
    int64_t row = m->job->file->header.shape.hi[0], gap = row - box_extent(region, 0);
    return !m->writing && region->ndim > 1 && gap > 0 && row <= m->chunk_limit / 2 &&
           gap * m->file_stride[0] <= READ_THROUGH_BYTES;
}

/* Moves one of `parts` equal runs of a region's chunks. */
static int move_region(mover *m, const box *region, int part, int parts) {
    job *j = m->job;
    bool through = reads_through(m, region);
    int64_t extent[MAX_AXES] = {0}, count = choose_chunks(m, region, through, extent);
    int64_t first = count / parts * part + grt_min(part, count % parts);
    int64_t end = first + count / parts + (part < count % parts);
    for (int64_t number = first; number < end; number++) {
        box chunk = *region;
        int64_t rest = number;
        for (int d = 0; d < chunk.ndim; d++) {
            int64_t across = grt_divide_up(box_extent(region, d), extent[d]);
            chunk.lo[d] += rest % across * extent[d];
            chunk.hi[d] = grt_min(chunk.hi[d], chunk.lo[d] + extent[d]);
            rest /= across;
        }
        GRT_TRY(move_chunk(m, &chunk, through));
        j->done += box_volume(&chunk);
        if (m->progress) progress_report(m->progress, j->done, j->share);
    }
    return 0;
}

/* ---- shares ---- */

/* Ranks share a section by the file's order, which makes the longest runs. Across nodes, each takes
 * its own blocks instead if their runs are long anyway, or if it can't use the network. */
static bool goes_by_owner(const mover *m) {
    const job *j = m->job;
    const layout *l = &j->array->layout;
    const grt_group *group = j->array->group;
    if (group->nodes == 1) return false;
    if (j->flags & DISK_NO_MPI) return true;
    box whole = layout_whole(l);
    if (j->transposed || box_volume(&j->patch) < box_volume(&whole)) return false;
    if (l->kind == LAYOUT_IRREGULAR || l->slots < group->size) return false;

    int64_t run = j->array->type.size;
    for (int d = 0; d < l->ndim; d++) {
        run *= l->axis[d].extent / l->axis[d].blocks;
        if (l->axis[d].blocks > 1 || box_extent(&j->section, d) < j->file->header.shape.hi[d])
            break;
    }
    return run >= (m->writing ? LONG_WRITE_BYTES : LONG_READ_BYTES);
}

static int move_own_pieces(mover *m) {
    job *j = m->job;
    const array *a = j->array;
    piece_walk walk;
    int64_t share = 0;
    for (pieces_begin_owned(&walk, &a->layout, &j->patch, a->group->rank); pieces_next(&walk);)
        share += box_volume(&walk.piece.box);
    j->share = share;
    for (pieces_begin_owned(&walk, &a->layout, &j->patch, a->group->rank); pieces_next(&walk);) {
        box region = counterpart(&walk.piece.box, &j->patch, &j->section, j->transposed);
        GRT_TRY(move_region(m, &region, 0, 1));
    }
    return 0;
}

static int move_share(mover *m) {
    job *j = m->job;
    const grt_group *group = j->array->group;
    int64_t size = j->array->type.size, volume = box_volume(&j->section);
    int movers = j->movers ? (int)grt_min(j->movers, group->size) : group->size;
    int64_t share = grt_max(grt_divide_up(volume, movers), LEAST_SHARE_BYTES / size);
    int64_t buffer_bytes = j->buffer_bytes ? j->buffer_bytes : JOB_BUFFER_BYTES;
    m->chunk_limit = grt_max(1, grt_min(share, buffer_bytes / size));

    if (!volume) return 0;
    if (goes_by_owner(m)) return move_own_pieces(m);
    j->share = share;
    box section = j->section;
    return group->rank < movers ? move_region(m, &section, group->rank, movers) : 0;
}

static int write_header(mover *m) {
    npy_header header = m->job->file->header;
    npy_text text;
    GRT_TRY(npy_format(&header, &text));
    return move_bytes(m, 0, text.bytes, header.data_start);
}

int job_run(job *j, progress *p) {
    const npy_header *header = &j->file->header;
    mover m = {.job = j, .progress = p, .writing = j->flags & DISK_WRITE};
    m.converts = header->type.swapped || convert_widens(header->type, &j->array->type);
    box_packed_strides(&header->shape, header->type.size, m.file_stride);
    j->sum = (checksum){.file_bytes = header->file_bytes};

    /* Of a mirrored array, every copy is filled, and the first is saved. */
    if (m.writing && j->array->mirrored && grt_job.node_of[grt_job.rank] != 0) return 0;
    int status = j->flags & DISK_DURABLE && j->array->group->rank == 0 ? write_header(&m) : 0;
    if (!status) status = move_share(&m);
    free(m.stored);
    return m.opened ? disk_close(&m.file, status) : status;
}
