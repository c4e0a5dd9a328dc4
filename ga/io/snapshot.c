#include "ga/io/snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "ga/core/bulk.h"
#include "ga/io/convert.h"

static void get_elements(const array *a, int64_t first, int64_t end, char *data) {
    box whole = layout_whole(&a->layout), parts[RANGE_BOXES];
    int count = box_split_range(&whole, first, end, parts);
    bulk copy;
    bulk_begin(&copy, a, GRT_GET, (end - first) * a->type.size);
    for (int i = 0; i < count; i++) {
        buffer packed = packed_buffer(data, &parts[i], a->type.size);
        bulk_add(&copy, &parts[i], &packed);
        data += box_volume(&parts[i]) * a->type.size;
    }
    bulk_finish(&copy);
}

/* A page may start within an element of a registered type. */
static void get_bytes(const array *a, int64_t first, int64_t end, char *data) {
    int64_t size = a->type.size;
    for (int64_t bytes; first < end; first += bytes, data += bytes) {
        int64_t number = first / size, skipped = first % size;
        if (!skipped && end - first >= size) {
            get_elements(a, number, end / size, data);
            bytes = (end / size - number) * size;
            continue;
        }
        char *element = grt_new(size, 1);
        get_elements(a, number, number + 1, element);
        bytes = grt_min(size - skipped, end - first);
        memcpy(data, element + skipped, bytes);
        free(element);
    }
}

static layout cut_at_pages(int64_t start, int64_t bytes, int ranks) {
    int64_t share = grt_round_up(grt_divide_up(start + bytes, ranks), DISK_PAGE_BYTES);
    int64_t *cuts = grt_new(ranks, sizeof *cuts);
    for (int rank = 1; rank < ranks; rank++) cuts[rank] = grt_min(rank * share - start, bytes);
    layout l;
    layout_init(&l, 1, &bytes);
    l.kind = LAYOUT_IRREGULAR;
    layout_set_cuts(&l, 0, ranks, cuts);
    free(cuts);
    return l;
}

GRT_STATUS snapshot_take(file_transfer *t, array **copy) {
    const array *a = t->array;
    layout pages =
        cut_at_pages(t->dataset.start, box_volume(&t->patch) * a->type.size, a->group->size);
    array model = {.group_handle = a->group_handle};
    int status = element_type_find(GAX_UINT8, &model.type);
    GRT_TRY(status ? status : array_create_unfilled(&model, &pages, "snapshot", C_FACE, copy));

    piece own;
    layout_block_numbered(&(*copy)->layout, a->group->rank, &own);
    get_bytes(a, own.box.lo[0], own.box.hi[0], grt_own_block((*copy)->segment));

    t->array = *copy;
    t->patch = t->section = t->dataset.shape = layout_whole(&(*copy)->layout);
    t->dataset.type = convert_stored_type(&(*copy)->type);
    t->by_owner = true;
    t->chunks = CHUNKS_ON_NODE;
    return 0;
}
