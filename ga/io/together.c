#include "ga/io/together.h"

#include <string.h>

#include "ga/core/absent.h"

GRT_STATUS io_compare(grt_group *group, const char *path, uint32_t digest, int status) {
    if (!status && !path) status = GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the path is a null pointer");
    int64_t text = path ? checksum_of(path, (int64_t)strlen(path)) : 0;
    int64_t range[] = {text, -text, digest, -(int64_t)digest};
    status = grt_agree_max(group, status, range, GRT_COUNT_OF(range));
    if (!status && path && (range[0] != -range[1] || range[2] != -range[3]))
        status = PATH_FAIL(path, ARMCIX_ERR_ARGUMENT, "other ranks gave %s",
                           range[0] != -range[1] ? "another path" : "other arguments with it");
    return status;
}

GRT_STATUS io_begin(collective *call, grt_group *group, const char *path, uint32_t digest,
                    int status) {
    GRT_TRY(grt_check_collective());
    return collective_begin(call, group, io_compare(group, path, digest, status));
}

GRT_STATUS io_end(collective *call, int status) {
    return collective_end(call, grt_agree(call->group, status));
}

GRT_STATUS io_share(grt_group *group, int status, void *data, int64_t bytes) {
    GRT_TRY(grt_agree(group, status));
    grt_broadcast(group, data, bytes, 0);
    return 0;
}

static void combine_checksums(void *into, const void *from, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((uint32_t *)into)[i] ^= ((const uint32_t *)from)[i];
}

void io_merge_checksums(grt_group *group, uint32_t shares[], int count) {
    enum { PER_RECORD = GRT_RECORD_BYTES / sizeof *shares };
    for (int first = 0; first < count; first += PER_RECORD) {
        int64_t now = grt_min(PER_RECORD, count - first);
        grt_reduce_record(group, shares + first, now * (int64_t)sizeof *shares, combine_checksums,
                          now);
    }
}

GRT_STATUS io_check_fits(face f, const file_transfer *t) {
    if (t->flags & DISK_WRITE || !patch_meets_absent(&t->array->layout, &t->patch)) return 0;
    file_transfer check = *t;
    check.only_checks = true;
    check.by_owner = false;
    check.face = f;
    return grt_agree(array_callers(t->array), file_transfer_run(&check, NULL));
}

GRT_STATUS io_run(file_transfer *t) {
    progress p = file_transfer_progress(t);
    GRT_TRY(group_sync(array_callers(t->array), file_transfer_run(t, &p)));
    progress_complete(&p);
    return 0;
}
