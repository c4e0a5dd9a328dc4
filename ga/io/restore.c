/* Reading checkpoints. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "ga/io/checkpoint.h"
#include "ga/io/convert.h"
#include "ga/io/folder.h"

typedef struct {
    grt_group *group;
    disk_path folder;
    bool found;
    manifest manifest;
} reader;

/* Free the manifest afterwards, also after a failure. */
static int read_manifest(reader *r, const char *path) {
    struct {
        disk_path folder;
        int64_t bytes;
        bool found;
    } head = {.folder.shown = text_shown(path)};
    struct stat facts;
    char *text = NULL;
    int status = 0;
    if (r->group->rank == 0 && !(*path && lstat(path, &facts) && errno == ENOENT)) {
        status = path_resolve(&head.folder, path);
        if (!status) status = folder_read_manifest(&head.folder, &text, &head.bytes);
        head.found = text;
    }
    status = io_share(r->group, status, &head, sizeof head);
    if (!status && head.found) {
        if (!text) text = grt_new(head.bytes + 1, 1);
        grt_broadcast(r->group, text, head.bytes, 0);
        status = manifest_parse(text, head.bytes, &r->manifest);
        if (status && !path_join(&r->folder, &head.folder, MANIFEST_NAME))
            path_blame(r->folder.shown.text);
    }
    free(text);
    r->folder = head.folder;
    r->found = head.found;
    return status;
}

static int locate(const reader *r, const manifest_entry *entry, disk_path *path) {
    return folder_file(path, &r->folder, r->manifest.generation, entry->file);
}

static int open_entry(const reader *r, const manifest_entry *entry, npy_file *file) {
    GRT_TRY(locate(r, entry, &file->path));
    int status = r->group->rank == 0 ? io_read_header(file) : 0;
    return io_share(r->group, status, file, sizeof *file);
}

/* ---- checking ---- */

static int sum_range(const disk_path *path, int64_t first, int64_t end, checksum *sum,
                     progress *p) {
    enum { STEP = 256 << 10 };
    disk_file file;
    if (first >= end) return 0;
    GRT_TRY(disk_open(&file, path, 0));
    char *data = grt_new(grt_min(STEP, end - first), 1);
    int status = 0;
    for (int64_t at = first; at < end && !status; at += STEP) {
        int64_t bytes = grt_min(STEP, end - at);
        status = disk_move(&file, at, data, bytes);
        checksum_add(sum, at, data, bytes);
        progress_report(p, at - first, end - first);
    }
    free(data);
    return disk_close(&file, status);
}

static int check_size(const disk_path *path, int64_t bytes) {
    struct stat facts;
    if (stat(path->real, &facts)) return SYSTEM_FAIL(path, "open");
    if (facts.st_size == bytes) return 0;
    return FILE_FAIL(path->shown.text,
                     "it is damaged: it has %" PRId64 " bytes, and was written with %" PRId64,
                     (int64_t)facts.st_size, bytes);
}

static int check_file(const reader *r, const manifest_entry *entry) {
    disk_path path;
    GRT_TRY(locate(r, entry, &path));
    GRT_TRY(grt_agree(r->group, r->group->rank == 0 ? check_size(&path, entry->bytes) : 0));

    progress p = {.task = "check", .subject = path.shown.text, .total = entry->bytes};
    checksum sum = {.file_bytes = entry->bytes};
    int64_t share = grt_round_up(grt_divide_up(entry->bytes, r->group->size), 4096);
    int64_t first = share * r->group->rank, end = grt_min(first + share, entry->bytes);
    GRT_TRY(grt_agree(r->group, sum_range(&path, first, end, &sum, &p)));
    progress_complete(&p);

    uint32_t shares = checksum_share(&sum);
    io_merge_checksums(r->group, &shares, 1);
    uint32_t found = checksum_finish(shares, entry->bytes);
    if (found == entry->checksum) return 0;
    return FILE_FAIL(path.shown.text,
                     "it is damaged: its checksum is %08" PRIx32 ", and was %08" PRIx32, found,
                     entry->checksum);
}

/* ---- restoring ---- */

static int check_contents(const reader *r, const checkpoint_set *set) {
    const char *folder = r->folder.shown.text;
    if (!r->found) return FILE_FAIL(folder, "there is no checkpoint there");
    if (set->state && set->state_bytes != r->manifest.state_bytes)
        return PATH_FAIL(folder, ARMCIX_ERR_ARGUMENT,
                         "its state has %" PRId64 " bytes, and %" PRId64 " were asked for",
                         r->manifest.state_bytes, set->state_bytes);
    for (int i = 0; i < set->count; i++)
        if (!manifest_find(&r->manifest, set->names[i]))
            return PATH_FAIL(folder, ARMCIX_ERR_ARGUMENT, "its checkpoint has no array \"%s\"",
                             text_shown(set->names[i]).text);
    return 0;
}

static int restore(reader *r, const checkpoint_set *set, npy_file files[]) {
    GRT_TRY(read_manifest(r, set->folder));
    GRT_TRY(grt_agree(r->group, check_contents(r, set)));
    for (int i = 0; i < set->count; i++) {
        const manifest_entry *entry = manifest_find(&r->manifest, set->names[i]);
        GRT_TRY(check_file(r, entry));
        GRT_TRY(open_entry(r, entry, &files[i]));
        int code = convert_exact_code(files[i].header.type, entry->type);
        GRT_TRY(grt_agree(r->group, io_prepare(C_FACE, &files[i], set->arrays[i], code)));
    }
    for (int i = 0; i < set->count; i++) {
        job j = io_load_job(C_FACE, &files[i], set->arrays[i]);
        GRT_TRY(io_run(&j));
    }
    if (set->state && r->manifest.state) memcpy(set->state, r->manifest.state, set->state_bytes);
    return 0;
}

int checkpoint_restore(const checkpoint_set *set, int status) {
    collective call;
    GRT_TRY(checkpoint_begin(&call, set, status));
    reader r = {.group = set->group};
    npy_file *files = grt_new(set->count + 1, sizeof *files);
    handle_stage *stages = grt_new(set->count + 1, sizeof *stages);
    for (int i = 0; i < set->count; i++) stages[i] = io_stage_of(set->arrays[i]);

    status = restore(&r, set, files);
    for (int i = 0; i < set->count && status; i++) io_unprepare(set->arrays[i], stages[i]);
    manifest_free(&r.manifest);
    free(stages);
    free(files);
    return collective_end(&call, status);
}

/* ---- inquiring ---- */

void checkpoint_free_info(GAX_Checkpoint_info *info) {
    if (!info) return;
    for (int i = 0; i < info->count; i++) free(info->names[i]);
    free(info->names);
    free(info->arrays);
    free(info->state);
    free(info);
}

/* Takes the names and the state from the manifest. */
static int describe(reader *r, GAX_Checkpoint_info *info) {
    manifest *m = &r->manifest;
    *info = (GAX_Checkpoint_info){.count = m->count,
                                  .names = grt_new(m->count + 1, sizeof *info->names),
                                  .arrays = grt_new(m->count + 1, sizeof *info->arrays),
                                  .state = m->state,
                                  .state_bytes = m->state_bytes};
    m->state = NULL;
    for (int i = 0; i < m->count; i++) {
        npy_file file;
        GRT_TRY(open_entry(r, &m->entries[i], &file));
        io_file_info(&file.header, m->entries[i].type, &info->arrays[i]);
        info->names[i] = m->entries[i].name;
        m->entries[i].name = NULL;
    }
    return 0;
}

int checkpoint_inquire(grt_group *group, const char *folder, GAX_Checkpoint_info **info,
                       int status) {
    collective call;
    GRT_TRY(io_begin(&call, group, folder, 0, status));
    reader r = {.group = group};
    status = read_manifest(&r, folder);
    GAX_Checkpoint_info *made = !status && r.found ? grt_new(1, sizeof *made) : NULL;
    if (made) status = describe(&r, made);
    if (status) checkpoint_free_info(made);
    *info = status ? NULL : made;
    manifest_free(&r.manifest);
    return collective_end(&call, status);
}
