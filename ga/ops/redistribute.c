#include "ga/ops/redistribute.h"

#include <stdlib.h>

#include "ga/core/ghosts.h"
#include "ga/core/groups.h"
#include "ga/ops/bulk.h"
#include "ga/ops/progress.h"

enum { STEP_BYTES = 16 << 20 };

/* Fetches a piece of `to` that this rank owns, in steps along its slowest axis. */
static void fetch_piece(const array *to, const array *from, const piece *p, progress *report,
                        int64_t *done) {
    int last = p->box.ndim - 1;
    int64_t size = to->type.size, layer = box_volume(&p->box) / box_extent(&p->box, last);
    int64_t step = grt_max(1, STEP_BYTES / size / layer);
    buffer local = buffer_of_piece(to, p);
    for (box part = p->box; part.lo[last] < p->box.hi[last]; part.lo[last] += step) {
        part.hi[last] = grt_min(p->box.hi[last], part.lo[last] + step);
        bulk_transfer(from, GRT_GET, &part, &local, to->segment->bytes);
        local.data += step * local.stride[last];
        *done += box_volume(&part);
        progress_report(report, *done, layout_stored(&to->layout, to->group->rank));
    }
}

static void copy_over(const array *to, const array *from) {
    box whole = layout_whole(&to->layout);
    progress report = {"redistribute", from->name, box_volume(&whole) * to->type.size, 0};
    int64_t done = 0;
    piece_walk walk;
    for (pieces_begin_owned(&walk, &to->layout, &whole, to->group->rank); pieces_next(&walk);)
        fetch_piece(to, from, &walk.piece, &report, &done);
    progress_complete(&report);
}

/* `spare` has the new layout, and is left with the old one. */
static int take_place(array *a, array *spare) {
    copy_over(spare, a);
    group_sync(array_callers(a), 0);
    array_swap_contents(a, spare);
    return layout_has_ghosts(&a->layout) ? ghosts_update(a) : 0;
}

int ops_move_arrays(face f, int count, array *const arrays[], layout layouts[]) {
    array **spares = grt_new(count, sizeof(array *));
    int status = 0, made = 0;
    for (int i = 0; i < count; i++) {
        const array *a = arrays[i];
        if (status)
            layout_free(&layouts[i]);
        else
            status = array_create_unfilled(a, &layouts[i], a->name, f, &spares[i]);
        made += !status;
    }
    for (int i = 0; i < made; i++) {
        if (!status) status = take_place(arrays[i], spares[i]);
        array_destroy(spares[i]);
    }
    free(spares);
    return status;
}

static int check_model(face f, const array *a, const array *model) {
    if (!model->layout.ndim)
        return ARRAY_FAIL(a, ARMCIX_ERR_STATE, "the model has no shape: call NGA_Set_data on it");
    box ours = layout_whole(&a->layout), theirs = layout_whole(&model->layout);
    bool same = ours.ndim == theirs.ndim;
    for (int d = 0; same && d < ours.ndim; d++) same = ours.hi[d] == theirs.hi[d];
    if (!same)
        return ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT, "its shape is %s, and the model's is %s",
                          face_shape_text(f, &ours).text, face_shape_text(f, &theirs).text);
    if (model->group_handle == a->group_handle) return 0;
    return ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT, "its group is %d, and the model's is %d",
                      a->group_handle, model->group_handle);
}

int ops_redistribute(face f, array *a, const array *model, int status) {
    collective call;
    layout target;
    GRT_TRY(collective_begin(&call, array_callers(a), status ? status : check_model(f, a, model)));
    layout_copy(&target, &model->layout);
    return collective_end(&call, ops_move_arrays(f, 1, &a, &target));
}
