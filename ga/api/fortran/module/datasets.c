/* The C side of hdf5.f90. */
#include <stdlib.h>
#include <string.h>

#include "ga/api/files.h"
#include "ga/api/fortran/module/arguments.h"

static const int64_t *given(const integers *list) {
    return list->count == ABSENT ? NULL : list->value;
}

static GRT_STATUS check_corners(int handle, const integers *lo, const integers *hi,
                                const integers *file_lo) {
    array *a;
    GRT_TRY(array_find(handle, &a));
    GRT_TRY(check_integers(lo, "lo", a->layout.ndim));
    GRT_TRY(check_integers(hi, "hi", a->layout.ndim));
    return file_lo ? check_integers(file_lo, "file_lo", a->layout.ndim) : 0;
}

/* Each name takes `width` characters, with blanks at its end. */
int garray_save_datasets(int count, const int arrays[], const integers *lo, const integers *hi,
                         const char *path, int name_count, int width, const char *padded) {
    int first = count ? arrays[0] : 0, status = check_corners(first, lo, hi, NULL);
    if (name_count != count)
        status =
            GRT_FAIL(ARMCIX_ERR_ARGUMENT, "there are %d names for %d arrays", name_count, count);
    GRT_TRY(module_leave(__func__, fail_together(first, status)));

    const char **names = grt_new(count, sizeof *names);
    char *texts = grt_new(count, width + 1), *text = texts;
    for (int i = 0; i < count; i++, padded += width, text += width + 1) {
        int length = width;
        while (length && padded[length - 1] == ' ') length--;
        names[i] = memcpy(text, padded, length);
    }
    status = MODULE(api_save_hdf5(MODULE_FACE, count, arrays, given(lo), given(hi), path, names));
    free(texts);
    free(names);
    return status;
}

int garray_load_dataset(int *a, const integers *lo, const integers *hi, const char *path,
                        const char *name, const integers *file_lo) {
    io_name source = {path, name};
    if (!*a && !given(lo) && !given(hi) && !given(file_lo))
        return MODULE(api_load(MODULE_FACE, source, a));
    GRT_TRY(module_leave(__func__, fail_together(*a, check_corners(*a, lo, hi, file_lo))));
    return MODULE(api_load_into(MODULE_FACE, source, given(file_lo), *a, given(lo), given(hi)));
}
