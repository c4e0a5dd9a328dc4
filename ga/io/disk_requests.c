/* Transfers between arrays and disk arrays. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "dra.h"
#include "ga/io/background.h"
#include "ga/io/convert.h"
#include "ga/io/disk_array.h"

/* A transfer this small takes about as long as handing it to the thread. */
enum { AT_ONCE_BYTES = 256 << 10 };

typedef struct request {
    int number;
    const disk_array *disk;
    background_job work;
    array view;      /* outlives the array, should that be destroyed or redistributed */
    storage *memory; /* and so does this */
    struct request *next;
} request;

static request *pending; /* oldest first */
static int last_number;

static int check_transfer(face f, const dra_transfer *t) {
    const disk_array *d = t->disk;
    const char *path = d->file.path.shown.text;
    if (!(t->writing ? d->writable : d->readable))
        return PATH_FAIL(path, ARMCIX_ERR_STATE, "it was opened for %s alone",
                         t->writing ? "reading" : "writing");
    if (t->writing && convert_widens(d->file.header.type, &t->array->type))
        return PATH_FAIL(path, ARMCIX_ERR_TYPE, "it holds %s, and array \"%s\" holds %s",
                         npy_type_name(d->file.header.type).text, text_shown(t->array->name).text,
                         t->array->type.name);
    GRT_TRY(io_check_type(&d->file, t->array));
    if (!t->writing) GRT_TRY(array_check_writable(t->array));

    box patch = job_orient(&t->patch, t->transposed);
    bool same = patch.ndim == t->section.ndim;
    for (int axis = 0; same && axis < patch.ndim; axis++)
        same = box_extent(&patch, axis) == box_extent(&t->section, axis);
    if (same) return 0;
    return PATH_FAIL(path, ARMCIX_ERR_ARGUMENT,
                     "its section is %s, but that of array \"%s\" is %s%s",
                     face_shape_text(f, &t->section).text, text_shown(t->array->name).text,
                     face_shape_text(f, &patch).text, t->transposed ? " once transposed" : "");
}

static job plan(const dra_transfer *t) {
    bool stored_reversed = t->disk->file.header.fortran_order;
    return (job){.file = &t->disk->file,
                 .section = job_orient(&t->section, stored_reversed),
                 .array = t->array,
                 .patch = t->patch,
                 .transposed = t->transposed != stored_reversed && t->patch.ndim > 1,
                 .flags = DISK_NO_MPI | (t->writing ? DISK_WRITE : 0),
                 .buffer_bytes = dra_config.buffer_bytes,
                 .movers = dra_config.movers};
}

static bool overlap(box a, const box *b) { return box_clip(&a, b); }

static bool conflict(const job *a, const job *b) {
    bool same_file = a->file->inode == b->file->inode;
    return ((a->flags | b->flags) & DISK_WRITE && same_file && overlap(a->section, &b->section)) ||
           (!(a->flags & b->flags & DISK_WRITE) && a->array->segment == b->array->segment &&
            overlap(a->patch, &b->patch));
}

/* Another rank may have had these elements in the earlier job, so this comes before the sync. */
static int await_conflicts(const job *j) {
    for (request *r = pending; r; r = r->next)
        if (conflict(&r->work.job, j)) GRT_TRY(background_finish(&r->work));
    return 0;
}

static void enlist(const dra_transfer *t) {
    request *r = grt_new(1, sizeof *r), **link = &pending;
    const array *a = t->array;
    r->number = last_number;
    r->disk = t->disk;
    r->view =
        (array){.segment = a->segment, .type = a->type, .mirrored = a->mirrored, .group = a->group};
    layout_copy(&r->view.layout, &a->layout);
    r->memory = storage_retain(a);
    r->work.job = plan(t);
    r->work.job.array = &r->view;
    while (*link) link = &(*link)->next;
    *link = r;
    background_start(&r->work);
}

static void announce(face f, const dra_transfer *t) {
    printf("DRA request %d: %s of array \"%s\" %s %s of \"%s\"%s\n", last_number,
           face_box_text(f, &t->patch).text, text_shown(t->array->name).text,
           t->writing ? "to" : "from", face_box_text(f, &t->section).text,
           t->disk->file.path.shown.text, t->transposed ? ", transposed" : "");
    fflush(stdout);
}

int dra_start(face f, const dra_transfer *t, int status, int *number) {
    collective call;
    grt_group *group = array_callers(t->array);
    if (!status) status = check_transfer(f, t);
    if (status) return collective_begin(&call, group, status);
    job j = plan(t);
    GRT_TRY(collective_begin(&call, group, await_conflicts(&j)));

    *number = last_number = last_number % INT32_MAX + 1;
    if (dra_config.verbose && group->rank == 0) announce(f, t);
    if (box_volume(&t->patch) * t->array->type.size <= AT_ONCE_BYTES) {
        status = io_run(&j);
        collective_end_synced(&call);
        return status;
    }
    enlist(t);
    collective_end_synced(&call);
    return 0;
}

static int retire(request **link) {
    request *r = *link;
    int status = group_sync(array_callers(&r->view), background_finish(&r->work));
    *link = r->next;
    storage_release(r->memory);
    layout_free(&r->view.layout);
    free(r);
    return status;
}

int dra_complete(int64_t number, bool *done) {
    request **link = &pending;
    while (*link && (*link)->number != number) link = &(*link)->next;
    if (done) *done = true;
    if (!*link) {
        if (number == DRA_REQ_INVALID || (number >= 0 && number <= last_number)) return 0;
        return GRT_FAIL(ARMCIX_ERR_HANDLE, "%" PRId64 " is not a request", number);
    }
    if (done) {
        int64_t working = !background_is_done(&(*link)->work);
        grt_agree_max(array_callers(&(*link)->view), 0, &working, 1);
        *done = !working;
        if (working) return 0;
    }
    return retire(link);
}

int dra_complete_all(const disk_array *d) {
    int status = 0;
    for (request **link = &pending; *link;) {
        if (d && (*link)->disk != d) {
            link = &(*link)->next;
            continue;
        }
        int outcome = retire(link);
        if (outcome) status = outcome;
    }
    return status;
}
