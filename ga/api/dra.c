/* The adapters of Disk Resident Arrays. */
#include <inttypes.h>
#include <stdio.h>

#include "dra.h"
#include "ga/api/files.h"
#include "ga/core/library.h"
#include "ga/io/disk_array.h"

int api_dra_tolerate(const char *call, int status) {
    grt_group *group;
    if (status != ARMCIX_ERR_FILE) {
        api_insist(call, status);
        return 0;
    }
    if (!group_default(&group) && group->rank == 0) grt_report(call);
    return -1;
}

GRT_STATUS api_dra_init(double max_memory) {
    GRT_TRY(library_check_running());
    bool bounded = max_memory >= 0 && max_memory < CHUNK_BYTES;
    dra_config.buffer_bytes = bounded ? grt_max((int64_t)max_memory, DISK_PAGE_BYTES) : 0;
    return 0;
}

GRT_STATUS api_dra_terminate(void) { return dra_close_all(); }

static GRT_STATUS read_shape(face f, int64_t ndim, const void *dims, box *shape) {
    if (ndim < 1 || ndim > MAX_AXES)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the number of axes is %" PRId64 ", not from 1 to %d",
                        ndim, MAX_AXES);
    GRT_TRY(api_require(dims, "dims"));
    shape->ndim = (int)ndim;
    face_read_axes(f, shape->ndim, dims, 0, shape->hi);
    for (int d = 0; d < ndim; d++)
        if (shape->hi[d] < 0)
            return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "an extent is %" PRId64 ", and must be 0 or more",
                            shape->hi[d]);
    return 0;
}

GRT_STATUS api_dra_create(face f, int64_t type_code, int64_t ndim, const void *dims,
                          const char *name, const char *filename, int64_t mode, const void *reqdims,
                          int *d_a) {
    element_type type;
    box shape = {0};
    int64_t typical[MAX_AXES] = {0};
    if (d_a) *d_a = 0;
    int status = api_require(d_a, "the place for the handle");
    if (!status) status = element_type_find((int)type_code, &type);
    if (!status) status = read_shape(f, ndim, dims, &shape);
    if (reqdims) face_read_axes(f, shape.ndim, reqdims, 0, typical);
    return dra_create(&type, &shape, typical, name, filename, mode, status, d_a);
}

GRT_STATUS api_dra_open(const char *filename, int64_t mode, int *d_a) {
    if (d_a) *d_a = 0;
    return dra_open(filename, mode, api_require(d_a, "the place for the handle"), d_a);
}

GRT_STATUS api_dra_close(int64_t d_a, bool delete_file) {
    disk_array *d;
    GRT_TRY(dra_find(d_a, &d));
    return dra_close(d, delete_file);
}

GRT_STATUS api_dra_inquire(face f, int64_t d_a, dra_facts *facts, void *dims) {
    disk_array *d;
    GRT_TRY(dra_find(d_a, &d));
    *facts = (dra_facts){d->type, d->shape.ndim, d->file.header.name, d->filename};
    return dims ? face_write_axes(f, d->shape.ndim, d->shape.hi, 0, dims) : 0;
}

static GRT_STATUS read_section(api_section given, const disk_array *d, box *section) {
    face f = given.face;
    *section = d->shape;
    if (!given.lo && !given.hi) return 0;
    GRT_TRY(api_require(given.lo && given.hi, "a corner of the section"));
    face_read_axes(f, section->ndim, given.lo, f.base, section->lo);
    face_read_axes(f, section->ndim, given.hi, f.base - 1, section->hi);
    for (int axis = 0; axis < section->ndim; axis++)
        if (section->hi[axis] == section->lo[axis]) { /* it is empty, wherever it lies */
            *section = (box){.ndim = section->ndim};
            return 0;
        }
    for (int axis = 0; axis < section->ndim; axis++)
        if (section->lo[axis] < 0 || section->hi[axis] < section->lo[axis] ||
            section->hi[axis] > d->shape.hi[axis])
            return PATH_FAIL(d->filename, ARMCIX_ERR_INDEX, "the section %s isn't within %s",
                             face_box_text(f, section).text, face_box_text(f, &d->shape).text);
    return 0;
}

static GRT_STATUS start(dra_transfer t, api_section global, api_section disk, int *request) {
    array *a;
    disk_array *d;
    GRT_TRY(array_find(global.handle, &a));
    GRT_TRY(dra_find(disk.handle, &d));
    t.array = a, t.disk = d;
    int status = api_require(request, "the place for the request");
    if (!status) status = api_patch_or_whole(global.face, a, global.lo, global.hi, &t.patch);
    if (!status) status = read_section(disk, d, &t.section);
    return dra_start(global.face, &t, status, request);
}

GRT_STATUS api_dra_write(bool transposed, api_section global, api_section disk, int *request) {
    return start((dra_transfer){.writing = true, .transposed = transposed}, global, disk, request);
}

GRT_STATUS api_dra_read(bool transposed, api_section global, api_section disk, int *request) {
    return start((dra_transfer){.transposed = transposed}, global, disk, request);
}

GRT_STATUS api_dra_wait(int64_t request) { return dra_complete(request, NULL); }

GRT_STATUS api_dra_probe(int64_t request, int *state) {
    bool done;
    GRT_TRY(api_require(state, "the place for the answer"));
    GRT_TRY(dra_complete(request, &done));
    *state = done ? ELIO_DONE : ELIO_PENDING;
    return 0;
}

GRT_STATUS api_dra_print(face f, int64_t d_a) {
    disk_array *d;
    grt_group *group;
    GRT_TRY(dra_find(d_a, &d));
    GRT_TRY(group_default(&group));
    if (group->rank != 0) return 0;
    const npy_header *header = &d->file.header;
    printf("Disk array \"%s\": %s of %s, open for %s\n", text_shown(header->name).text,
           face_shape_text(f, &d->shape).text, npy_type_name(header->type).text,
           !d->writable  ? "reading"
           : d->readable ? "reading and writing"
                         : "writing");
    printf("  in \"%s\", %s, with the %s axis fastest\n", d->file.path.shown.text,
           grt_describe_size((double)header->file_bytes).text,
           header->fortran_order == f.reversed ? "first" : "last");
    if (d->parts.label.count)
        printf("  in %d parts, on disks that aren't shared\n", d->parts.label.count);
    fflush(stdout);
    return 0;
}
