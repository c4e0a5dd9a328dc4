/* The adapters and entry points for HDF5 files. Loads are those of files.c, with a name. */
#include <stdlib.h>

#include "ga/api/files.h"
#include "ga/io/hdf5_file.h"
#include "ga/io/hdf5_save.h"
#include "gax-hdf5.h"

GRT_STATUS api_save_hdf5(face f, int count, const int handles[], const void *lo, const void *hi,
                         const char *path, const char *const names[]) {
    array *a;
    if (count < 1) return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the count of arrays is %d", count);
    GRT_TRY(api_require(handles, "the list of arrays"));
    GRT_TRY(array_find(handles[0], &a));
    grt_group *group = array_callers(a);
    saved_dataset *datasets = grt_new(count, sizeof *datasets);
    int status = api_require(names, "the list of names");
    for (int i = 0; i < count && !status; i++) {
        status = array_find(handles[i], &a);
        if (status) break;
        datasets[i] = (saved_dataset){.array = a, .name = names[i] ? names[i] : ""};
        status = api_patch_or_whole(f, a, lo, hi, &datasets[i].patch);
        if (!status && array_callers(a) != group)
            status = ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT, "its group isn't that of the other arrays");
    }
    status = io_save_hdf5(group, path, count, datasets, status);
    free(datasets);
    return status;
}

/* A null name would ask for a .npy file. An empty one is refused on all ranks. */
static io_name named(const char *path, const char *name) {
    return (io_name){path, name ? name : ""};
}

int GAX_Has_hdf5(void) { return !hdf5_load_library(); }

int GAX_Save_hdf5(int g, const char *path, const char *name) {
    return OBSERVED(api_save_hdf5(C64_FACE, 1, &g, NULL, NULL, path, &name));
}

int GAX_Save_hdf5_patch(int g, const int64_t lo[], const int64_t hi[], const char *path,
                        const char *name) {
    return OBSERVED(api_save_hdf5(C64_FACE, 1, &g, lo, hi, path, &name));
}

int GAX_Save_hdf5_arrays(int count, const int arrays[], const char *path,
                         const char *const names[]) {
    return OBSERVED(api_save_hdf5(C64_FACE, count, arrays, NULL, NULL, path, names));
}

int GAX_Load_hdf5(const char *path, const char *name, int *g) {
    return OBSERVED(api_load(C64_FACE, named(path, name), g));
}

int GAX_Load_hdf5_into(const char *path, const char *name, int g) {
    return OBSERVED(api_load_into(C64_FACE, named(path, name), NULL, g, NULL, NULL));
}

int GAX_Load_hdf5_patch(const char *path, const char *name, const int64_t file_lo[], int g,
                        const int64_t lo[], const int64_t hi[]) {
    return OBSERVED(api_load_into(C64_FACE, named(path, name), file_lo, g, lo, hi));
}

int GAX_Inquire_hdf5(int group, const char *path, const char *name, GAX_File_info *info) {
    return OBSERVED(api_inquire_file(group, named(path, name), info));
}
