/* The table of disk arrays. */
#include "ga/io/disk_array.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "dra.h"
#include "ga/core/library.h"
#include "ga/io/convert.h"
#include "ga/io/draft.h"

enum { FIRST_HANDLE = -5000, SHORT_RUN_BYTES = 1024 };

dra_settings dra_config;
static disk_array *open_arrays;

static disk_array *lookup(int64_t handle) {
    disk_array *d = open_arrays;
    while (d && d->handle != handle) d = d->next;
    return d;
}

int dra_find(int64_t handle, disk_array **d) {
    *d = lookup(handle);
    return *d ? 0 : GRT_FAIL(ARMCIX_ERR_HANDLE, "%" PRId64 " is not an open disk array", handle);
}

static void forget(disk_array *d) {
    disk_array **link = &open_arrays;
    while (*link && *link != d) link = &(*link)->next;
    *link = d->next;
    close(d->descriptor);
    free(d->filename);
    free(d);
}

int dra_close_all(void) {
    int status = dra_complete_all(NULL);
    while (open_arrays) forget(open_arrays);
    dra_config = (dra_settings){0};
    return status;
}

/* A write that failed unseen must not end as a success. */
static void close_at_stop(void) {
    if (dra_close_all()) grt_die("GA_Terminate");
}

/* Ends the call that found `file` on the first rank. Every rank holds the file from now on, so that
 * transfers never reach another that takes its name. */
static int enlist(collective *call, int status, npy_file *file, const char *filename, int64_t mode,
                  int *handle) {
    int descriptor = -1;
    status = io_share(call->group, status, file, sizeof *file);
    if (!status)
        status = disk_hold(&file->path, mode == DRA_R ? 0 : DISK_WRITE, &descriptor, &file->inode);
    status = io_end(call, status);
    if (status) {
        if (descriptor >= 0) close(descriptor);
        return status;
    }
    library_at_stop(close_at_stop);
    disk_array *d = grt_new(1, sizeof *d);
    *d = (disk_array){.handle = FIRST_HANDLE,
                      .readable = mode != DRA_W,
                      .writable = mode != DRA_R,
                      .type = convert_exact_code(file->header.type, file->header.code),
                      .shape = job_orient(&file->header.shape, file->header.fortran_order),
                      .filename = grt_clone(filename, strlen(filename) + 1, 1),
                      .file = *file,
                      .place = file->path,
                      .descriptor = descriptor,
                      .next = open_arrays};
    path_of_descriptor(d->file.path.real, descriptor);
    while (lookup(d->handle)) d->handle--;
    open_arrays = d;
    *handle = d->handle;
    return 0;
}

/* Only the first rank's path counts: programs put each rank's number or folder in theirs. */
static int begin(collective *call, const char *filename, int64_t mode, int status) {
    grt_group *group;
    GRT_TRY(group_default(&group));
    if (!status && !filename) status = GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the path is a null pointer");
    if (!status && mode != DRA_R && mode != DRA_W && mode != DRA_RW)
        status = GRT_FAIL(ARMCIX_ERR_ARGUMENT,
                          "the mode is %" PRId64 ", and must be DRA_R, DRA_W or DRA_RW", mode);
    return collective_begin(call, group, status);
}

/* ---- creating ---- */

/* Contiguous elements of a typical section, if the file has the axes in this order. */
static int64_t typical_run(const box *shape, const int64_t typical[], bool reversed) {
    int64_t run = 1;
    for (int d = 0; d < shape->ndim; d++) {
        int axis = reversed ? shape->ndim - 1 - d : d;
        bool whole = typical[axis] <= 0 || typical[axis] >= shape->hi[axis];
        run *= whole ? shape->hi[axis] : typical[axis];
        if (!whole || !run) break;
    }
    return run;
}

/* A program that moves columns gets a file in Fortran's order. */
static int describe(const element_type *type, const box *shape, const int64_t typical[],
                    const char *name, npy_header *header) {
    if (strlen(name) > GAX_MAX_NAME_BYTES)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the name \"%s\" is longer than %d bytes",
                        text_shown(name).text, GAX_MAX_NAME_BYTES);
    memcpy(header->name, name, strlen(name) + 1);
    header->code = type->code;
    GRT_TRY(io_describe(C_FACE, type, shape, header));

    int64_t run = typical_run(shape, typical, false);
    if (run * type->size >= SHORT_RUN_BYTES || typical_run(shape, typical, true) <= 8 * run)
        return 0;
    box reversed = job_orient(shape, true);
    return io_describe(FORTRAN_FACE, type, &reversed, header);
}

/* The file is sparse: programs often ask for far more than they write. */
static int create_file(npy_file *file, const char *filename) {
    draft d;
    npy_text text;
    GRT_TRY(npy_format(&file->header, &text));
    GRT_TRY(path_resolve(&file->path, filename));
    GRT_TRY(draft_open(&d, &file->path));
    int status = draft_write(&d, text.bytes, file->header.data_start, false);
    if (!status) status = disk_resize(&d.path, d.descriptor, file->header.file_bytes, false);
    return draft_close(&d, status, false);
}

int dra_create(const element_type *type, const box *shape, const int64_t typical[],
               const char *name, const char *filename, int64_t mode, int status, int *handle) {
    collective call;
    npy_file file = {0};
    if (!status) status = describe(type, shape, typical, name ? name : "", &file.header);
    GRT_TRY(begin(&call, filename, mode, status));
    status = call.group->rank == 0 ? create_file(&file, filename) : 0;
    return enlist(&call, status, &file, filename, mode, handle);
}

/* ---- opening and closing ---- */

static int read_header(npy_file *file, const char *filename, int64_t mode) {
    GRT_TRY(path_resolve(&file->path, filename));
    if (io_read_header(file)) return ARMCIX_ERR_FILE;
    if (mode != DRA_R && file->header.type.swapped)
        return FILE_FAIL(filename, "its byte order isn't this machine's, so it can only be read");
    return 0;
}

int dra_open(const char *filename, int64_t mode, int status, int *handle) {
    collective call;
    npy_file file = {0};
    GRT_TRY(begin(&call, filename, mode, status));
    status = call.group->rank == 0 ? read_header(&file, filename, mode) : 0;
    return enlist(&call, status, &file, filename, mode, handle);
}

static int remove_file(const disk_array *d) {
    if (!path_names(d->place.real, d->descriptor)) return 0;
    return unlink(d->place.real) ? SYSTEM_FAIL(&d->place, "remove") : 0;
}

int dra_close(disk_array *d, bool delete_file) {
    collective call;
    grt_group *group;
    GRT_TRY(group_default(&group));
    GRT_TRY(collective_begin(&call, group, dra_complete_all(d)));
    int status = delete_file && group->rank == 0 ? remove_file(d) : 0;
    forget(d);
    return io_end(&call, status);
}
