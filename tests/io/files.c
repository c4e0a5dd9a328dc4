/* Saving and loading. check_with_numpy.py holds the format to NumPy's. */
#include <errno.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "tests/io/faults.h"
#include "tests/io/support.h"

#define DOUBLES(shape) "{'descr': '<f8', 'fortran_order': False, 'shape': " shape "}"

static void check_file_holds(const char *path, const model *m) {
    int64_t bytes = 0, data_bytes = m->count * m->size;
    char *found = file_read(path, &bytes);
    CHECK(found && bytes > data_bytes);
    CHECK_EQ((bytes - data_bytes) % 64, 0);
    CHECK(!memcmp(found + bytes - data_bytes, m->bytes, data_bytes));
    free(found);
    GA_Sync();
}

static void round_trip(model m) {
    int from = array_random(&m), to = handle_random(&m);
    CHECK_OK(GAX_Save(from, "a.npy"));
    check_file_holds("a.npy", &m);
    if (pick(0, 1)) CHECK(NGA_Allocate(to));
    CHECK_OK(GAX_Load_into("a.npy", to));
    CHECK_HOLDS(to, &m);
    GA_Destroy(to);
    GA_Destroy(from);
    free(m.bytes);
}

TEST(files_round_trip_between_layouts) {
    for (int trial = 0; trial < 24; trial++) {
        test_context("trial %d", trial);
        round_trip(model_random(trial % 6 ? 300 : 400000));
    }
}

/* Long rows go straight between the file and the blocks, around any ghost cells. */
TEST(files_with_long_rows) {
    for (int trial = 0; trial < 3; trial++)
        round_trip(model_of(C_DCPL, 2, (int64_t[]){pick(2, 9), trial ? pick(5000, 9000) : 140001}));
}

TEST(files_move_patches) {
    for (int trial = 0; trial < 16; trial++) {
        test_context("trial %d", trial);
        model m = model_random(trial % 4 ? 300 : 200000);
        patch saved = patch_random(&m, NULL);
        model in_file = model_part(&m, &saved);
        int g = array_random(&m);
        CHECK_OK(GAX_Save_patch(g, saved.lo, saved.hi, "p.npy"));
        check_file_holds("p.npy", &in_file);

        patch read = patch_random(&in_file, trial % 3 ? NULL : &in_file);
        model part = model_part(&in_file, &read);
        patch filled = patch_random(&m, &part);
        CHECK_OK(GAX_Load_patch("p.npy", trial % 3 ? read.lo : NULL, g, filled.lo, filled.hi));
        model_paste(&m, filled.lo, &part);
        CHECK_HOLDS(g, &m);
        GA_Destroy(g);
        free(part.bytes), free(in_file.bytes), free(m.bytes);
    }
}

TEST(files_in_fortran_order_fill_patches) {
    model m = model_of(C_DBL, 3, (int64_t[]){70, 5, 601}), stored = model_transposed(&m);
    file_write_npy("f.npy", "{'descr': '<f8', 'fortran_order': True, 'shape': (70, 5, 601)}",
                   stored.bytes, m.count * m.size);
    for (int trial = 0; trial < 4; trial++) {
        patch p = patch_random(&m, trial ? NULL : &m);
        model part = model_part(&m, &p);
        int g = handle_random(&part);
        CHECK(NGA_Allocate(g));
        CHECK_OK(GAX_Load_patch("f.npy", p.lo, g, NULL, NULL));
        CHECK_HOLDS(g, &part);
        GA_Destroy(g);
        free(part.bytes);
    }
    free(stored.bytes), free(m.bytes);
}

TEST(files_on_groups_and_mirrored) {
    model m = model_of(C_INT, 2, (int64_t[]){9, 14});
    int half = GA_Pgroup_split_irreg(GA_Pgroup_get_world(), test_rank % 2);
    int g = NGA_Create_config64(C_INT, 2, m.dims, "half", NULL, half), bare = NGA_Create_handle();
    array_put(g, &m);
    CHECK_OK(GAX_Save(g, "both.npy")); /* the two groups race for one name */
    GA_Sync();
    NGA_Set_pgroup(bare, half);
    CHECK_OK(GAX_Load_into("both.npy", bare));
    CHECK_EQ(GA_Get_pgroup(bare), half);
    CHECK_HOLDS(bare, &m);

    int mirror = NGA_Create_config64(C_INT, 2, m.dims, "mirror", NULL, GA_Pgroup_get_mirror());
    CHECK_OK(GAX_Load_into("both.npy", mirror));
    CHECK_HOLDS(mirror, &m);
    CHECK_OK(GAX_Save(mirror, "mirror.npy"));
    check_file_holds("mirror.npy", &m);
    int request;
    CHECK_OK(GAX_Checkpoint_start("mirror", 1, NULL, &mirror, NULL, 0, &request));
    GA_Zero(mirror);
    CHECK_OK(GAX_Checkpoint_wait(&request));
    CHECK_OK(GAX_Restore("mirror", 1, NULL, &mirror, NULL, 0));
    CHECK_HOLDS(mirror, &m);
    GA_Destroy(mirror), GA_Destroy(bare), GA_Destroy(g);
    GA_Pgroup_destroy(half);
    free(m.bytes);
}

TEST(files_of_a_registered_type) {
    int type = NGA_Register_type(8), made;
    model m = model_of(type, 1, (int64_t[]){11});
    int g = array_random(&m), h = handle_random(&m);
    CHECK_OK(GAX_Save(g, "raw.npy"));
    CHECK_FAILS(GAX_Load("raw.npy", &made), GAX_ERR_TYPE, "raw bytes (V8)");
    CHECK_OK(GAX_Load_into("raw.npy", h));
    CHECK_HOLDS(h, &m);
    GA_Destroy(h), GA_Destroy(g);
    NGA_Deregister_type(type);
    free(m.bytes);
}

/* Pages start within these elements, so two ranks each write a part of one. */
TEST(files_of_elements_that_straddle_pages) {
    int sizes[] = {12, 1001, 70001}, request;
    for (int i = 0; i < 3; i++) {
        int type = NGA_Register_type(sizes[i]);
        model m = model_of(GAX_UINT8, 1, (int64_t[]){21L * (60000 / sizes[i] + 1) * sizes[i]});
        m = (model){type, sizes[i], 2, {21, 60000 / sizes[i] + 1}, m.count / sizes[i], m.bytes};
        int g = array_random(&m);
        CHECK_OK(GAX_Save(g, "odd.npy"));
        check_file_holds("odd.npy", &m);
        CHECK_OK(GAX_Checkpoint_start("odd", 1, NULL, &g, NULL, 0, &request));
        CHECK_OK(GAX_Checkpoint_wait(&request));
        GA_Zero(g);
        CHECK_OK(GAX_Restore("odd", 1, NULL, &g, NULL, 0));
        CHECK_HOLDS(g, &m);
        GA_Destroy(g);
        NGA_Deregister_type(type);
        free(m.bytes);
    }
}

TEST(files_take_any_name) {
    char longest[256] = "";
    const char *names[] = {"ufs:a.npy", "12:30 $(x) %s%n 'é'.npy", "-", memset(longest, 'x', 255)};
    model m = model_of(C_DBL, 1, (int64_t[]){7});
    int g = array_random(&m), loaded;
    for (int i = 0; i < 4; i++) {
        CHECK_OK(GAX_Save(g, names[i]));
        check_file_holds(names[i], &m);
        CHECK_OK(GAX_Load(names[i], &loaded));
        CHECK_HOLDS(loaded, &m);
        GA_Destroy(loaded);
    }
    GA_Destroy(g);
    free(m.bytes);
}

TEST(files_keep_links_and_modes) {
    struct stat facts;
    model m = model_of(C_DBL, 1, (int64_t[]){7});
    int g = array_random(&m);
    file_write("private.npy", "old", 3);
    if (test_rank == 0) CHECK(!chmod("private.npy", 0640) && !symlink("private.npy", "link.npy"));
    CHECK_OK(GAX_Save(g, "link.npy"));
    check_file_holds("private.npy", &m);
    CHECK(!lstat("link.npy", &facts) && S_ISLNK(facts.st_mode));
    CHECK(!stat("private.npy", &facts) && (facts.st_mode & 0777) == 0640);
    GA_Destroy(g);
    free(m.bytes);
}

/* As Linux stores it: user 4321 may write, and the file's own group may do nothing. */
static const struct {
    uint32_t version;
    struct {
        uint16_t tag, rights;
        uint32_t id;
    } entries[5];
} one_friend = {2, {{1, 6, ~0U}, {2, 6, 4321}, {4, 0, ~0U}, {16, 6, ~0U}, {32, 0, ~0U}}};

TEST(files_keep_access_lists) {
    const char *list = "system.posix_acl_access", *inherited = "system.posix_acl_default";
    char found[sizeof one_friend];
    int g = NGA_Create64(C_DBL, 1, (int64_t[]){7}, "secret", NULL);
    if (test_rank == 0) CHECK(!mkdir("team", 0777));
    file_write("shared.npy", "old", 3);
    file_write("team/mine.npy", "old", 3);
    bool has_lists = test_rank == 0 && !setxattr("shared.npy", list, &one_friend, sizeof found, 0);
    if (has_lists) CHECK(!setxattr("team", inherited, &one_friend, sizeof found, 0));
    CHECK_OK(GAX_Save(g, "shared.npy"));
    CHECK_OK(GAX_Save(g, "team/mine.npy"));
    if (has_lists) {
        CHECK_EQ(getxattr("shared.npy", list, found, sizeof found), sizeof found);
        CHECK(!memcmp(found, &one_friend, sizeof found));
        CHECK(getxattr("team/mine.npy", list, found, sizeof found) < 0);
    }
    GA_Destroy(g);
}

TEST(files_survive_a_full_disk_at_every_step) {
    model old = model_of(C_DBL, 1, (int64_t[]){5}), m = model_of(C_DBL, 2, (int64_t[]){300, 401});
    int before = array_random(&old), g = array_random(&m), failures = 0;
    int to_last = test_size > 1 ? test_size - 1 : 1;
    for (int victim = 0; victim < test_size; victim += to_last) {
        CHECK_OK(GAX_Save(before, "full.npy"));
        for (int calls = 0;; calls++) {
            if (test_rank == victim) fault_after(calls, FAULT_FULL_DISK);
            int status = GAX_Save(g, "full.npy");
            if (!fault_struck()) break;
            failures++;
            CHECK_FAILS(status, GAX_ERR_FILE, "No space left on device");
            CHECK_CONTAINS(GAX_Error_message(), "\"full.npy\"");
            CHECK_EQ(ARMCIX_Error_errno(), ENOSPC);
            check_file_holds("full.npy",
                             strstr(GAX_Error_message(), "sync the folder") ? &m : &old);
            CHECK_EQ(file_count(".garray-*"), 0);
        }
    }
    CHECK(failures >= 5);
    GA_Destroy(g), GA_Destroy(before);
    free(m.bytes), free(old.bytes);
}

static void check_refused(const char *path, int status, const char *cause) {
    int g = 1;
    size_t memory = GA_Inquire_memory();
    CHECK_FAILS(GAX_Load(path, &g), status, cause);
    CHECK_CONTAINS(GAX_Error_message(), path);
    CHECK_EQ(g, 0);
    CHECK_EQ(GA_Inquire_memory(), memory);
}

TEST(files_that_are_unfit_are_named) {
    static const double data[6];
    file_write_npy("short.npy", DOUBLES("(7,)"), data, sizeof data);
    check_refused("short.npy", GAX_ERR_FILE, "truncated");
    file_write_npy("huge.npy", DOUBLES("(4294967296, 4294967296)"), data, sizeof data);
    check_refused("huge.npy", GAX_ERR_FILE, "overflows");
    CHECK_EQ(ARMCIX_Error_errno(), 0);
    check_refused("missing.npy", GAX_ERR_FILE, "No such file");
    CHECK_EQ(ARMCIX_Error_errno(), ENOENT);
    check_refused("no/such.npy", GAX_ERR_FILE, "its folder \"no\" doesn't exist");
    CHECK_EQ(ARMCIX_Error_errno(), ENOENT);
    check_refused(".", GAX_ERR_FILE, "it is a folder");
    CHECK_EQ(ARMCIX_Error_errno(), EISDIR);
    check_refused("", GAX_ERR_FILE, "the path is empty");
    if (test_rank == 0) CHECK(!mkfifo("pipe", 0600));
    check_refused("pipe", GAX_ERR_FILE, "not a regular file");
}

TEST(files_check_their_arguments) {
    int64_t dims[] = {2, 3}, lo[] = {0, 0}, hi[] = {1, 1}, beyond[] = {0, 2};
    int g = NGA_Create64(C_DBL, 2, dims, "wide", NULL);
    int narrow = NGA_Create64(C_FLOAT, 2, dims, "narrow", NULL), bare = NGA_Create_handle();
    CHECK_FAILS(GAX_Save(g, "no/such.npy"), GAX_ERR_FILE, "its folder \"no\" doesn't exist");
    CHECK_FAILS(GAX_Save(g, "."), GAX_ERR_FILE, "Is a directory");
    CHECK_FAILS(GAX_Save(g, "new/"), GAX_ERR_FILE, "path of a folder");
    CHECK_FAILS(GAX_Save(g, test_rank ? "a.npy" : NULL), GAX_ERR_ARGUMENT, "null pointer");
    CHECK_EQ(GAX_Save(12345, "a.npy"), GAX_ERR_HANDLE);
    CHECK_EQ(GAX_Save_patch(g, lo, dims, "a.npy"), GAX_ERR_INDEX);
    if (test_size > 1) {
        CHECK_FAILS(GAX_Save(g, test_rank ? "a.npy" : "b.npy"), GAX_ERR_ARGUMENT, "another path");
        CHECK_FAILS(GAX_Save_patch(g, lo, test_rank ? lo : hi, "a.npy"), GAX_ERR_ARGUMENT,
                    "other arguments");
    }
    CHECK_OK(GAX_Save(g, "a.npy"));
    CHECK_FAILS(GAX_Load_into("a.npy", narrow), GAX_ERR_TYPE,
                "it holds float64, and array \"narrow");
    CHECK_FAILS(GAX_Load_patch("a.npy", NULL, g, lo, hi), GAX_ERR_ARGUMENT, "2 x 3, but 2 x 2");
    CHECK_FAILS(GAX_Load_patch("a.npy", beyond, g, lo, hi), GAX_ERR_INDEX, "starts at [0, 2]");
    NGA_Set_data64(bare, 1, dims, C_DBL);
    CHECK_FAILS(GAX_Load_into("a.npy", bare), GAX_ERR_ARGUMENT, "2 x 3, but 2 of");
    CHECK(!GA_Valid_handle(bare));
    GA_Set_property(g, "read_only");
    CHECK_FAILS(GAX_Load_into("a.npy", g), GAX_ERR_STATE, "read");
    GA_Destroy(bare), GA_Destroy(narrow), GA_Destroy(g);
}

typedef struct {
    const char *task;
    int calls;
    int64_t done, total;
} listener;

static void listen(const char *task, const char *subject, int64_t done, int64_t total,
                   void *context) {
    listener *heard = context;
    CHECK_STR_EQ(task, heard->task);
    CHECK_STR_EQ(subject, "slow");
    CHECK(done > heard->done && done <= total);
    *heard = (listener){heard->task, heard->calls + 1, done, total};
}

TEST(files_report_progress) {
    enum { BYTES = 8 << 20 };
    int g = NGA_Create64(C_DBL, 1, (int64_t[]){BYTES / 8}, "slow", NULL);
    listener heard[] = {{.task = "save"}, {.task = "load"}, {.task = "redistribute"}};
    for (int i = 0; i < 3; i++) {
        GAX_Set_progress(listen, &heard[i]);
        CHECK_OK(i == 0   ? GAX_Save(g, "slow")
                 : i == 1 ? GAX_Load_into("slow", g)
                          : GAX_Redistribute(g, g));
        CHECK(heard[i].calls >= (i < 2 && test_rank == 0 ? 2 : 1) && heard[i].calls <= 100);
        CHECK(heard[i].done == BYTES && heard[i].total == BYTES);
    }
    GAX_Set_progress(NULL, NULL);
    GA_Destroy(g);
}

/* Offsets and a rank's share pass 2^31 bytes and 2^32 elements. */
TEST_ON_REQUEST(huge_file) {
    int64_t dims[] = {((int64_t)1 << 32) + 4099}, spots[] = {0, INT32_MAX, 1L << 32, dims[0] - 1};
    int g = NGA_Create64(GAX_UINT8, 1, dims, "huge", NULL);
    for (uint8_t i = 0, value = 1; i < 4 && test_rank == 0; i++, value++)
        NGA_Put64(g, &spots[i], &spots[i], &value, NULL);
    CHECK_OK(GAX_Checkpoint("huge", 1, NULL, &g, NULL, 0));
    GA_Zero(g);
    CHECK_OK(GAX_Restore("huge", 1, NULL, &g, NULL, 0));
    for (uint8_t i = 0, value; i < 4; i++) {
        NGA_Get64(g, &spots[i], &spots[i], &value, NULL);
        CHECK_EQ(value, i + 1);
    }
    GA_Destroy(g);
}

/* For check_with_numpy.py. A line of its list has a file and the code of a type to load it as: 0
 * for GAX_Load's choice, 1 for the exact one. The array, or the message, goes to NUMBER.out. */
TEST_ON_REQUEST(convert_listed_files) {
    FILE *list = fopen("list", "r");
    char line[256], out[32];
    CHECK(list);
    for (int number = 0; fgets(line, sizeof line, list); number++) {
        char *path = strtok(line, " ");
        int type = (int)strtol(strtok(NULL, " "), NULL, 10), g = 0;
        GAX_File_info info;
        int status = GAX_Inquire_file(GA_Pgroup_get_world(), path, &info);
        if (!status && type > 1) {
            model shape = {.type = type, .ndim = info.ndim, .count = 1};
            for (int d = 0; d < info.ndim; d++) shape.count *= shape.dims[d] = info.dims[d];
            g = handle_random(&shape);
        }
        if (!status && type == 1) g = NGA_Create_handle();
        if (!status) status = type ? GAX_Load_into(path, g) : GAX_Load(path, &g);
        snprintf(out, sizeof out, "%d.out", number);
        if (status)
            file_write(out, GAX_Error_message(), (int64_t)strlen(GAX_Error_message()));
        else
            CHECK_OK(GAX_Save(g, out));
        if (g) GA_Destroy(g);
    }
    fclose(list);
}
