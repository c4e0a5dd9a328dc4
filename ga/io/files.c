#include "ga/io/files.h"

#include <stdlib.h>
#include <string.h>

#include "ga/io/convert.h"
#include "ga/io/draft.h"

/* ---- agreeing ---- */

int io_begin(collective *call, grt_group *group, const char *path, uint32_t digest, int status) {
    if (!status && !path) status = GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the path is a null pointer");
    int64_t text = path ? checksum_of(path, (int64_t)strlen(path)) : 0;
    int64_t range[] = {text, -text, digest, -(int64_t)digest};
    status = grt_agree_max(group, status, range, GRT_COUNT_OF(range));
    if (!status && path && (range[0] != -range[1] || range[2] != -range[3]))
        status = PATH_FAIL(path, ARMCIX_ERR_ARGUMENT, "other ranks gave %s",
                           range[0] != -range[1] ? "another path" : "other arguments with it");
    return collective_begin(call, group, status);
}

int io_end(collective *call, int status) {
    return collective_end(call, grt_agree(call->group, status));
}

int io_share(grt_group *group, int status, void *data, int64_t bytes) {
    GRT_TRY(grt_agree(group, status));
    grt_broadcast(group, data, bytes, 0);
    return 0;
}

static void combine_checksums(void *into, const void *from, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((uint32_t *)into)[i] ^= ((const uint32_t *)from)[i];
}

void io_merge_checksums(grt_group *group, uint32_t shares[], int count) {
    enum { BATCH = GRT_RECORD_BYTES / sizeof *shares };
    for (int first = 0; first < count; first += BATCH) {
        int64_t batch = grt_min(BATCH, count - first);
        grt_reduce_record(group, shares + first, batch * (int64_t)sizeof *shares, combine_checksums,
                          batch);
    }
}

int io_run(job *j) {
    progress p = job_progress(j);
    GRT_TRY(group_sync(array_callers(j->array), job_run(j, &p)));
    progress_complete(&p);
    return 0;
}

/* ---- headers ---- */

int io_read_header(npy_file *file) {
    char *start;
    struct stat facts;
    int status = disk_read_start(&file->path, NPY_HEADER_LIMIT, &start, &facts);
    if (!status) {
        file->inode = facts.st_ino;
        status = npy_parse(start, grt_min(facts.st_size, NPY_HEADER_LIMIT), facts.st_size,
                           &file->header);
        if (status) path_blame(file->path.shown.text);
    }
    free(start);
    return status;
}

static int open_together(grt_group *group, const char *path, npy_file *file) {
    int status = 0;
    if (group->rank == 0) status = path_resolve(&file->path, path);
    if (group->rank == 0 && !status) status = io_read_header(file);
    return io_share(group, status, file, sizeof *file);
}

int io_describe(face f, const element_type *type, const box *patch, npy_header *header) {
    npy_text text;
    header->type = convert_stored_type(type);
    header->fortran_order = !f.reversed && patch->ndim > 1;
    header->shape = (box){.ndim = patch->ndim};
    for (int d = 0; d < patch->ndim; d++) header->shape.hi[d] = box_extent(patch, d);
    return npy_format(header, &text);
}

void io_file_info(const npy_header *header, int noted_code, GAX_File_info *info) {
    box written = job_orient(&header->shape, !header->fortran_order);
    *info = (GAX_File_info){.type = convert_exact_code(header->type, noted_code),
                            .ndim = header->scalar ? 0 : written.ndim};
    for (int d = 0; d < info->ndim; d++) info->dims[d] = written.hi[d];
}

int io_inquire(grt_group *group, const char *path, GAX_File_info *info, int status) {
    collective call;
    npy_file file;
    GRT_TRY(io_begin(&call, group, path, 0, status));
    status = open_together(group, path, &file);
    if (!status) io_file_info(&file.header, file.header.code, info);
    return collective_end(&call, status);
}

static uint32_t digest_of(const box *b, const int64_t start[]) {
    int64_t corners[3][MAX_AXES] = {{0}};
    for (int d = 0; d < b->ndim; d++)
        corners[0][d] = b->lo[d], corners[1][d] = b->hi[d], corners[2][d] = start ? start[d] : -1;
    return checksum_of(corners, sizeof corners);
}

/* ---- saving ---- */

static int open_draft(draft *d, const char *path, int64_t bytes) {
    disk_path target;
    GRT_TRY(path_resolve(&target, path));
    if (path[strlen(path) - 1] == '/') return FILE_FAIL(path, "it is the path of a folder");
    GRT_TRY(draft_open(d, &target));
    int status = disk_resize(&d->path, d->descriptor, bytes, true);
    return status ? draft_close(d, status, false) : 0;
}

static int save(face f, const array *a, const box *patch, const char *path) {
    grt_group *group = array_callers(a);
    npy_file file = {0};
    draft d = {0};
    GRT_TRY(io_describe(f, &a->type, patch, &file.header));
    int status = group->rank == 0 ? open_draft(&d, path, file.header.file_bytes) : 0;
    GRT_TRY(io_share(group, status, &d.path, sizeof d.path));

    file.path = d.path;
    status = io_run(&(job){.file = &file,
                           .section = file.header.shape,
                           .array = a,
                           .patch = *patch,
                           .flags = DISK_WRITE | DISK_DURABLE});
    return group->rank == 0 ? draft_close(&d, status, true) : status;
}

int io_save(face f, const array *a, const box *patch, const char *path, int status) {
    collective call;
    GRT_TRY(io_begin(&call, array_callers(a), path, status ? 0 : digest_of(patch, NULL), status));
    return io_end(&call, save(f, a, patch, path));
}

/* ---- loading ---- */

int io_check_type(const npy_file *file, const array *a) {
    if (convert_is_exact(file->header.type, &a->type)) return 0;
    return PATH_FAIL(file->path.shown.text, ARMCIX_ERR_TYPE,
                     "it holds %s, and array \"%s\" of %s can't hold every such value",
                     npy_type_name(file->header.type).text, text_shown(a->name).text, a->type.name);
}

job io_load_job(face f, const npy_file *file, const array *a) {
    return (job){.file = file,
                 .section = file->header.shape,
                 .array = a,
                 .patch = layout_whole(&a->layout),
                 .transposed = file->header.fortran_order == f.reversed && a->layout.ndim > 1};
}

/* The file's shape, by the axes of an array that the face would give it. */
static box shape_seen(face f, const npy_header *header) {
    return job_orient(&header->shape, header->fortran_order == f.reversed);
}

static int check_shape(face f, const npy_file *file, const array *a, const box *patch) {
    box shape = shape_seen(f, &file->header);
    bool same = shape.ndim == patch->ndim;
    for (int d = 0; same && d < shape.ndim; d++) same = shape.hi[d] == box_extent(patch, d);
    if (same) return 0;
    return PATH_FAIL(file->path.shown.text, ARMCIX_ERR_ARGUMENT,
                     "its shape is %s, but %s of array \"%s\" are to be filled",
                     face_shape_text(f, &shape).text, face_shape_text(f, patch).text,
                     text_shown(a->name).text);
}

/* Of all that was set, only a restriction to some ranks needs no shape. */
static void replace_layout(array *a, layout fresh) {
    layout_restrict(&fresh, a->layout.ranks, a->layout.listed);
    layout_free(&a->layout);
    a->layout = fresh;
}

static int describe_like_file(face f, const npy_file *file, array *a, int code) {
    if (!code)
        return PATH_FAIL(file->path.shown.text, ARMCIX_ERR_TYPE,
                         "it holds raw bytes (%s); load them into an array of a registered type",
                         npy_type_name(file->header.type).text);
    GRT_TRY(element_type_find(code, &a->type));
    box shape = shape_seen(f, &file->header);
    layout shaped;
    layout_init(&shaped, shape.ndim, shape.hi);
    replace_layout(a, shaped);
    return 0;
}

int io_prepare(face f, const npy_file *file, array *a, int code) {
    if (!a->layout.ndim) GRT_TRY(describe_like_file(f, file, a, code));
    box whole = layout_whole(&a->layout);
    int status = io_check_type(file, a);
    if (!status) status = check_shape(f, file, a, &whole);
    if (!status) status = array_check_writable(a);
    return a->segment ? status : array_allocate(a, status, f);
}

handle_stage io_stage_of(const array *a) {
    return a->segment ? HANDLE_ALLOCATED : a->layout.ndim ? HANDLE_DESCRIBED : HANDLE_BARE;
}

void io_unprepare(array *a, handle_stage stage) {
    if (stage != HANDLE_ALLOCATED) array_deallocate(a);
    if (stage == HANDLE_BARE) replace_layout(a, (layout){0});
}

/* Ranks open the file by its name, so a save by another job could give some of them a new one. */
static int load(job *j) {
    struct stat facts;
    const disk_path *path = &j->file->path;
    GRT_TRY(io_run(j));
    grt_group *group = array_callers(j->array);
    bool replaced = !group->rank && !stat(path->real, &facts) && facts.st_ino != j->file->inode;
    return grt_agree(group,
                     replaced ? FILE_FAIL(path->shown.text, "it was replaced as it was read") : 0);
}

static int load_whole(face f, grt_group *group, const char *path, array *a, bool classic_type) {
    npy_file file;
    GRT_TRY(open_together(group, path, &file));
    npy_type type = file.header.type;
    int code =
        classic_type ? convert_classic_code(type) : convert_exact_code(type, file.header.code);
    GRT_TRY(grt_agree(group, io_prepare(f, &file, a, code)));
    job j = io_load_job(f, &file, a);
    return load(&j);
}

int io_load(face f, const char *path, array *a, bool classic_type, int status) {
    collective call;
    grt_group *group = array_callers(a);
    handle_stage stage = io_stage_of(a);
    GRT_TRY(io_begin(&call, group, path, 0, status));
    status = load_whole(f, group, path, a, classic_type);
    if (status) io_unprepare(a, stage);
    return collective_end(&call, status);
}

static int find_section(face f, const int64_t start[], job *j) {
    const npy_file *file = j->file;
    if (!start) return check_shape(f, file, j->array, &j->patch);
    box shape = shape_seen(f, &file->header), part = j->patch;
    bool inside = shape.ndim == part.ndim;
    for (int d = 0; inside && d < part.ndim; d++)
        inside = start[d] >= 0 && start[d] <= shape.hi[d] - box_extent(&part, d);
    if (!inside)
        return PATH_FAIL(file->path.shown.text, ARMCIX_ERR_INDEX,
                         "its shape is %s, so it has no part of %s that starts at %s",
                         face_shape_text(f, &shape).text, face_shape_text(f, &part).text,
                         face_index_text(f, part.ndim, start).text);
    for (int d = 0; d < part.ndim; d++)
        part.lo[d] = start[d], part.hi[d] = start[d] + box_extent(&j->patch, d);
    j->section = job_orient(&part, j->transposed);
    return 0;
}

static int load_patch(face f, const char *path, const int64_t start[], const array *a,
                      const box *patch) {
    npy_file file;
    GRT_TRY(open_together(array_callers(a), path, &file));
    job j = io_load_job(f, &file, a);
    j.patch = *patch;
    GRT_TRY(io_check_type(&file, a));
    GRT_TRY(find_section(f, start, &j));
    return load(&j);
}

int io_load_patch(face f, const char *path, const int64_t start[], const array *a, const box *patch,
                  int status) {
    collective call;
    if (!status) status = array_check_writable(a);
    GRT_TRY(io_begin(&call, array_callers(a), path, status ? 0 : digest_of(patch, start), status));
    return collective_end(&call, load_patch(f, path, start, a, patch));
}
