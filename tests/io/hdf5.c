/* HDF5 files. check_with_h5py.py holds them to h5py's, and has the compressed ones. */
#include "tests/io/support.h"

#define NEEDS_HDF5()                                                                               \
    if (!GAX_Has_hdf5()) SKIP("needs a build with HDF5")

static void check_dataset_holds(const char *path, const char *name, const model *m) {
    int g = handle_random(m);
    CHECK_OK(GAX_Load_hdf5_into(path, name, g));
    CHECK_HOLDS(g, m);
    GA_Destroy(g);
}

TEST(hdf5_round_trip_of_several_arrays) {
    NEEDS_HDF5();
    const char *names[] = {"a", "run/1/b", "run/c"};
    for (int trial = 0; trial < 4; trial++) {
        test_context("trial %d", trial);
        model m[3];
        int g[3];
        for (int i = 0; i < 3; i++)
            m[i] = model_random(i == trial ? 200000 : 300), g[i] = array_random(&m[i]);
        CHECK_OK(GAX_Save_hdf5_arrays(3, g, "a.h5", names));
        for (int i = 0; i < 3; i++) {
            check_dataset_holds("a.h5", names[i], &m[i]);
            GA_Destroy(g[i]);
            free(m[i].bytes);
        }
    }
}

TEST(hdf5_moves_patches) {
    NEEDS_HDF5();
    for (int trial = 0; trial < 6; trial++) {
        test_context("trial %d", trial);
        model m = model_random(trial % 4 ? 300 : 100000);
        patch saved = patch_random(&m, NULL);
        model in_file = model_part(&m, &saved);
        int g = array_random(&m);
        CHECK_OK(GAX_Save_hdf5_patch(g, saved.lo, saved.hi, "p.h5", "p"));
        patch read = patch_random(&in_file, NULL);
        model part = model_part(&in_file, &read);
        patch filled = patch_random(&m, &part);
        CHECK_OK(GAX_Load_hdf5_patch("p.h5", "p", read.lo, g, filled.lo, filled.hi));
        model_paste(&m, filled.lo, &part);
        CHECK_HOLDS(g, &m);
        GA_Destroy(g);
        free(part.bytes), free(in_file.bytes), free(m.bytes);
    }
}

TEST(hdf5_failures_keep_the_old_file) {
    NEEDS_HDF5();
    model m = model_of(C_DBL, 2, (int64_t[]){300, 70});
    int g = array_random(&m), loaded, narrow = NGA_Create(C_INT, 2, (int[]){300, 70}, "n", NULL);
    CHECK_OK(GAX_Save_hdf5(g, "kept.h5", "a"));
    CHECK_OK(GAX_Save(g, "plain.npy"));
    GA_Zero(g);
    CHECK_FAILS(GAX_Save_hdf5_arrays(2, (int[]){g, g}, "kept.h5", (const char *[]){"b", "b"}),
                GAX_ERR_FILE, "can't make the dataset \"b\"");
    CHECK_FAILS(GAX_Save_hdf5(g, "kept.h5", test_rank ? "b" : NULL), GAX_ERR_ARGUMENT, "name");
    CHECK_FAILS(GAX_Save_hdf5(g, "missing/a.h5", "a"), GAX_ERR_FILE, "doesn't exist");
    CHECK_FAILS(GAX_Load_hdf5("kept.h5", "b", &loaded), GAX_ERR_FILE, "no such dataset");
    CHECK_FAILS(GAX_Load_hdf5("plain.npy", "a", &loaded), GAX_ERR_FILE, "as an HDF5 file");
    CHECK_FAILS(GAX_Load_hdf5("kept.h5", NULL, &loaded), GAX_ERR_ARGUMENT, "name");
    CHECK_FAILS(GAX_Load_hdf5_into("kept.h5", "a", narrow), GAX_ERR_TYPE, "float64");
    if (test_size > 1)
        CHECK_FAILS(GAX_Load_hdf5("kept.h5", test_rank ? "b" : "a", &loaded), GAX_ERR_ARGUMENT,
                    "other arguments");
    check_dataset_holds("kept.h5", "a", &m);
    CHECK_EQ(file_count(".garray-*"), 0);
    GA_Destroy(narrow), GA_Destroy(g);
    free(m.bytes);
}

/* Loads all of a dataset, and then all but its first index on each axis. */
static int copy_dataset(const char *path, const char *out) {
    GAX_File_info info;
    int status = GAX_Inquire_hdf5(GA_Pgroup_get_world(), path, "x", &info);
    if (status) return status;
    model shape = {.type = info.type, .ndim = info.ndim ? info.ndim : 1, .count = 1};
    patch inner = {0};
    for (int d = 0; d < shape.ndim; d++) {
        shape.count *= shape.dims[d] = info.ndim ? info.dims[d] : 1;
        inner.lo[d] = shape.dims[d] > 1, inner.hi[d] = shape.dims[d] - 1;
    }
    int g[] = {handle_random(&shape), handle_random(&shape)};
    CHECK(NGA_Allocate(g[1]));
    GA_Zero(g[1]);
    status = GAX_Load_hdf5_into(path, "x", g[0]);
    if (!status && shape.count)
        status = GAX_Load_hdf5_patch(path, "x", inner.lo, g[1], inner.lo, inner.hi);
    if (!status) CHECK_OK(GAX_Save_hdf5_arrays(2, g, out, (const char *[]){"whole", "inner"}));
    GA_Destroy(g[1]), GA_Destroy(g[0]);
    return status;
}

/* For check_with_h5py.py. The arrays of NUMBER.h5, or the message, go to NUMBER.out. */
TEST_ON_REQUEST(copy_numbered_hdf5_files) {
    NEEDS_HDF5();
    int count = file_count("*.h5");
    for (int number = 0; number < count; number++) {
        char path[32], out[32];
        snprintf(path, sizeof path, "%d.h5", number);
        snprintf(out, sizeof out, "%d.out", number);
        if (copy_dataset(path, out))
            file_write(out, GAX_Error_message(), (int64_t)strlen(GAX_Error_message()));
    }
}
