/* Checkpoints. check_kills.py kills their writers. */
#include <sys/stat.h>
#include <unistd.h>

#include "sf.h"
#include "tests/io/disk_arrays.h"
#include "tests/io/faults.h"

enum { WORLD = -1 };

static const char *const pair[] = {"u", "v"};

TEST(checkpoint_restores_into_any_layout) {
    enum { COUNT = 6 };
    char longest[GAX_MAX_NAME_BYTES + 1] = "";
    const char *names[COUNT] = {"../../outside",           "/etc/x y\n%00", "", "plain", "..",
                                memset(longest, '/', 1024)};
    CHECK(!test_rank ? !mkdir("alone", 0777) : true);
    for (int trial = 0; trial < 3; trial++) {
        model m[COUNT];
        int from[COUNT], to[COUNT], request;
        for (int i = 0; i < COUNT; i++) {
            m[i] = model_random(i ? 200 : 200000);
            from[i] = array_random(&m[i]);
            to[i] = i % 3 ? handle_random(&m[i]) : 0;
            if (i % 3 == 2) CHECK(NGA_Allocate(to[i]));
        }
        int64_t state = trial + test_rank * 100, found = -1;
        if (trial == 1) {
            CHECK_OK(GAX_Checkpoint_start("alone/c", COUNT, names, from, &state, 8, &request));
            CHECK_OK(GAX_Checkpoint_wait(&request));
        } else {
            CHECK_OK(GAX_Checkpoint("alone/c/", COUNT, names, from, &state, 8));
        }
        CHECK_OK(GAX_Restore("alone/c", COUNT, names, to, &found, 8));
        CHECK_EQ(found, trial);
        CHECK_EQ(file_count("alone/*") + file_count("alone/c/*"), 3);
        CHECK_EQ(file_count("alone/c/*/*.npy"), COUNT);

        GAX_Checkpoint_info *info;
        CHECK_OK(GAX_Inquire_checkpoint(WORLD, "alone/c", &info));
        CHECK(info && info->count == COUNT && info->state_bytes == 8);
        for (int i = 0; i < COUNT; i++) {
            CHECK_HOLDS(to[i], &m[i]);
            CHECK_STR_EQ(info->names[i], names[i]);
            CHECK(info->arrays[i].type == m[i].type && info->arrays[i].ndim == m[i].ndim);
            CHECK(!memcmp(info->arrays[i].dims, m[i].dims, sizeof m[i].dims));
            GA_Destroy(to[i]), GA_Destroy(from[i]);
            free(m[i].bytes);
        }
        GAX_Free_checkpoint_info(info);
    }
}

/* Both arrays hold the step everywhere, and so does the state. */
static int write_step(const char *folder, int step, bool in_background) {
    int g[2], request;
    for (int i = 0; i < 2; i++) {
        g[i] = NGA_Create64(C_INT, 2, (int64_t[]){i ? 3 : 150, 401}, pair[i], NULL);
        GA_Fill(g[i], &step);
    }
    int status = in_background ? GAX_Checkpoint_start(folder, 2, NULL, g, &step, 4, &request)
                               : GAX_Checkpoint(folder, 2, NULL, g, &step, 4);
    GA_Zero(g[0]);
    GA_Destroy(g[1]), GA_Destroy(g[0]);
    return status || !in_background ? status : GAX_Checkpoint_wait(&request);
}

static int read_step(const char *folder) {
    int g[2] = {0, 0}, step, least, most, at[2];
    CHECK_OK(GAX_Restore(folder, 2, pair, g, &step, 4));
    for (int i = 0; i < 2; i++) {
        NGA_Select_elem(g[i], "min", &least, at);
        NGA_Select_elem(g[i], "max", &most, at);
        CHECK(least == step && most == step);
        GA_Destroy(g[i]);
    }
    return step;
}

TEST(checkpoint_survives_a_full_disk_at_every_step) {
    int failures = 0, step = 1;
    CHECK_OK(write_step("full", step, false));
    for (int calls = 0;; calls++) {
        if (test_rank == 0) fault_after(calls, FAULT_FULL_DISK);
        int status = write_step("full", step + 1, calls % 2);
        if (!fault_struck()) break;
        failures++;
        CHECK_FAILS(status, GAX_ERR_FILE, "No space left on device");
        int found = read_step("full");
        CHECK(found == step || found == step + 1);
        if (found == step) CHECK_EQ(file_count("full/*"), 2);
        step = found;
    }
    CHECK(failures >= 10);
    CHECK_EQ(read_step("full"), step + 1);
    CHECK_EQ(file_count("full/*"), 2);
}

/* For check_kills.py: prints the step that the folder has, and dies in writing the next. */
TEST_ON_REQUEST(checkpoint_until_killed) {
    GAX_Checkpoint_info *info;
    const char *point = getenv("GA_TEST_KILL_AT");
    int calls = point ? (int)strtol(point, NULL, 10) : 0;
    CHECK_OK(GAX_Inquire_checkpoint(WORLD, "killed", &info));
    int step = info ? read_step("killed") : 0;
    GAX_Free_checkpoint_info(info);
    if (test_rank == 0) printf("found step %d\n", step);
    fflush(stdout);
    if (point && test_rank == 0) fault_after(calls, FAULT_KILL);
    CHECK_OK(write_step("killed", step + 1, calls % 2));
    fault_struck();
}

TEST(checkpoint_is_written_while_the_program_goes_on) {
    model m = model_of(C_DBL, 2, (int64_t[]){200, 301});
    int g = array_random(&m), request, other, done, step = 2;
    CHECK_OK(write_step("going", 1, false));
    fault_hold_writes(true);
    CHECK_OK(GAX_Checkpoint_start("going", 1, NULL, &g, &step, 4, &request));
    GA_Zero(g);
    CHECK_OK(GAX_Checkpoint_test(&request, &done));
    CHECK(!done && request);
    CHECK_EQ(read_step("going"), 1);
    CHECK_FAILS(GAX_Checkpoint_start("going", 1, NULL, &g, NULL, 0, &other), GAX_ERR_STATE,
                "another checkpoint is still being written");
    fault_hold_writes(false);
    for (; !done; usleep(500)) CHECK_OK(GAX_Checkpoint_test(&request, &done));
    CHECK_EQ(request, 0);
    CHECK_OK(GAX_Checkpoint_wait(&request));
    CHECK_OK(GAX_Restore("going", 1, NULL, &g, NULL, 0));
    CHECK_HOLDS(g, &m);

    CHECK_OK(GAX_Checkpoint_start("going", 1, pair, &g, NULL, 0, &request));
    GA_Terminate();
    GA_Initialize();
    g = 0;
    CHECK_OK(GAX_Restore("going", 1, pair, &g, NULL, 0));
    CHECK_HOLDS(g, &m);
    GA_Destroy(g);
    free(m.bytes);
}

TEST(checkpoint_damage_is_named_and_never_loaded) {
    const char *files[] = {"hurt/checkpoint.manifest", "hurt/garray-generation-1/v.npy"};
    CHECK_OK(write_step("hurt", 7, false));
    model m = model_of(C_INT, 2, (int64_t[]){150, 401});
    int g[2] = {array_random(&m), 0}, step = -1;
    for (int trial = 0; trial < 12; trial++) {
        int64_t bytes = 0;
        const char *path = files[trial % 2];
        char *data = file_read(path, &bytes);
        CHECK(data);
        int64_t at = pick(0, trial % 4 == 1 ? 127 : bytes - 1), flip = 1 << pick(0, 6);
        if (trial < 8) data[at] = (char)(data[at] ^ flip);
        file_write(path, data, trial < 8 ? bytes : trial < 10 ? at : bytes + 1);
        CHECK_FAILS(GAX_Restore("hurt", 2, pair, g, &step, 4), GAX_ERR_FILE, "damaged");
        CHECK_CONTAINS(GAX_Error_message(), path);
        if (trial < 8) data[at] = (char)(data[at] ^ flip);
        file_write(path, data, bytes);
        free(data);
    }
    CHECK_EQ(read_step("hurt"), 7);
    file_remove(files[1]);
    CHECK_FAILS(GAX_Restore("hurt", 2, pair, g, &step, 4), GAX_ERR_FILE, "v.npy\": can't open it");
    CHECK(step == -1 && g[1] == 0);
    CHECK_HOLDS(g[0], &m);

    GAX_Checkpoint_info *info;
    CHECK_OK(GAX_Restore_and_inquire("hurt", 1, pair, g, &info));
    CHECK(info->arrays[0].ndim == 2 && info->arrays[1].ndim == -1 && *(int *)info->state == 7);
    GAX_Free_checkpoint_info(info);

    file_write(files[0], "junk", 4);
    file_write("hurt/notes.npy", "mine", 4);
    CHECK_OK(write_step("hurt", 8, false));
    CHECK_EQ(read_step("hurt"), 8);
    CHECK_EQ(file_count("hurt/*"), 3);
    GA_Destroy(g[0]);
    free(m.bytes);
}

/* A host's view of the manifest may be out of date, or the manifest be lost. */
TEST(checkpoint_that_fails_keeps_a_generation_that_no_manifest_names) {
    CHECK_OK(write_step("unlisted", 1, false));
    file_copy("unlisted/checkpoint.manifest", "manifest");
    file_remove("unlisted/checkpoint.manifest");
    if (test_rank == 0) fault_after(2, FAULT_FULL_DISK);
    CHECK_FAILS(write_step("unlisted", 2, false), GAX_ERR_FILE, "No space");
    CHECK(fault_struck());
    file_copy("manifest", "unlisted/checkpoint.manifest");
    CHECK_EQ(read_step("unlisted"), 1);
}

TEST(checkpoint_of_more_arrays_than_are_kept_open) {
    enum { COUNT = 260 };
    if (test_size > 1) SKIP("one rank shows it");
    char texts[COUNT][8];
    const char *names[COUNT];
    int g[COUNT], back[COUNT] = {0};
    for (int i = 0; i < COUNT; i++) {
        sprintf(texts[i], "a%d", i);
        g[i] = NGA_Create64(C_INT, 1, (int64_t[]){1}, names[i] = texts[i], NULL);
        GA_Fill(g[i], &i);
    }
    CHECK_OK(GAX_Checkpoint("many", COUNT, names, g, NULL, 0));
    CHECK_OK(GAX_Restore("many", COUNT, names, back, NULL, 0));
    for (int i = 0; i < COUNT; i++) {
        CHECK_EQ(GA_Idot(back[i], back[i]), i * i);
        GA_Destroy(back[i]), GA_Destroy(g[i]);
    }
}

/* ---- beside a writer ---- */

/* The first rank reads, and the others write. */
static int split_off_reader(void) {
    int group = GA_Pgroup_split_irreg(GA_Pgroup_get_world(), test_rank == 0);
    GA_Pgroup_set_default(group);
    return group;
}

static void rejoin(int group) {
    GA_Pgroup_set_default(WORLD);
    GA_Pgroup_destroy(group);
    GA_Sync();
}

static void await_writer(const char *task, const char *subject, int64_t done, int64_t total,
                         void *awaited_task) {
    (void)subject, (void)done, (void)total;
    const char **awaited = awaited_task;
    if (!*awaited || strcmp(task, *awaited) != 0) return;
    *awaited = NULL;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
}

TEST(checkpoint_that_is_being_read_outlasts_the_next_two) {
    if (test_size == 1) SKIP("it needs a reader and a writer");
    for (int trial = 0; trial < 2; trial++) {
        const char *task = trial ? "load" : "check";
        CHECK_OK(write_step("read", 1, false));
        int group = split_off_reader();
        if (test_rank == 0) {
            GAX_Set_progress(await_writer, &task);
            CHECK_EQ(read_step("read"), 1);
            GAX_Set_progress(NULL, NULL);
        } else {
            MPI_Barrier(MPI_COMM_WORLD);
            CHECK_OK(write_step("read", 2, false));
            CHECK_OK(write_step("read", 3, true));
            MPI_Barrier(MPI_COMM_WORLD);
        }
        rejoin(group);
        CHECK_EQ(file_count("read/*/*.npy"), 4); /* on NFS, an open file could be removed */
        CHECK_OK(write_step("read", 4, false));
        CHECK_EQ(file_count("read/*"), 2);
    }
}

TEST(checkpoint_is_read_whole_beside_a_writer) {
    enum { LAST = 12 };
    if (test_size == 1) SKIP("it needs a reader and a writer");
    CHECK_OK(write_step("race", 0, false));
    int group = split_off_reader();
    for (int step = 1; step <= LAST && test_rank != 0; step++)
        CHECK_OK(write_step("race", step, false));
    for (int step = 0; step < LAST && test_rank == 0; usleep(500)) step = read_step("race");
    rejoin(group);
}

/* ---- in callbacks, and at the stop ---- */

static int polled, polled_array;

static ARMCIX_Future try_collective_calls(void *calls, int status) {
    int done = 0, request = polled, made = 0, g = polled_array, file;
    GAX_File_info about;
    GAX_Checkpoint_info *info;
    int statuses[] = {GAX_Checkpoint_test(&request, &done),
                      GAX_Checkpoint_wait(&request),
                      GAX_Checkpoint_start("refused", 1, NULL, &g, NULL, 0, &request),
                      GAX_Checkpoint("refused", 1, NULL, &g, NULL, 0),
                      GAX_Restore("polled", 1, pair, &made, NULL, 0),
                      GAX_Inquire_checkpoint(WORLD, "polled", &info),
                      GAX_Save(g, "refused"),
                      GAX_Load("polled.npy", &made),
                      GAX_Load_into("polled.npy", g),
                      GAX_Load_patch("polled.npy", NULL, g, NULL, NULL),
                      GAX_Inquire_file(WORLD, "polled.npy", &about)};
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        CHECK_EQ(statuses[i], GAX_ERR_STATE);
    CHECK(SF_Create("refused", 0, 0, 0, &file));
    CHECK(!status && !done && !made && request == polled);
    ++*(int *)calls;
    return ARMCIX_READY;
}

TEST(checkpoint_calls_in_a_callback_change_nothing) {
    model m = model_of(C_DBL, 2, (int64_t[]){5, 7});
    int calls = 0;
    ARMCIX_Future future = ARMCIX_READY;
    polled_array = array_random(&m);
    CHECK_OK(GAX_Save(polled_array, "polled.npy"));
    CHECK_OK(GAX_Checkpoint_start("polled", 1, pair, &polled_array, NULL, 0, &polled));
    if (test_rank == 0) {
        CHECK_OK(ARMCIX_Then(ARMCIX_READY, try_collective_calls, &calls, &future));
        CHECK_OK(ARMCIX_Wait(future, 60));
        CHECK_EQ(calls, 1);
    }
    CHECK_OK(GAX_Checkpoint_wait(&polled));
    GA_Zero(polled_array);
    CHECK_OK(GAX_Restore("polled", 1, pair, &polled_array, NULL, 0));
    CHECK_HOLDS(polled_array, &m);
    CHECK_EQ(file_count("refused*"), 0);
    GA_Destroy(polled_array);
    free(m.bytes);
}

/* Some ranks use checkpoints before disk arrays and mutexes, and the others after. */
TEST(checkpoint_is_completed_at_the_stop_whatever_ranks_did_first) {
    model m = model_of(C_DBL, 2, (int64_t[]){200, 301});
    GA_Terminate();
    GA_Initialize();
    int group = split_off_reader(), request;
    if (test_rank == 0) CHECK_OK(write_step("early", 1, true));
    rejoin(group);
    CHECK(GA_Create_mutexes(1));
    int g = array_random(&m), d = dra_create_like(&m, "late.npy", NULL);
    NDRA_Write(g, d, &request);
    CHECK_OK(GAX_Checkpoint_start("late", 1, pair, &g, NULL, 0, &request));
    GA_Terminate();

    GA_Initialize();
    g = 0;
    CHECK_OK(GAX_Restore("late", 1, pair, &g, NULL, 0));
    CHECK_HOLDS(g, &m);
    CHECK_EQ(DRA_Open("late.npy", DRA_R, &d), 0);
    check_disk_holds(d, &m);
    DRA_Delete(d);
    GA_Destroy(g);
    free(m.bytes);
}

/* ---- handles and arguments ---- */

/* A program may fall back on another checkpoint, whose arrays have other shapes. */
TEST(checkpoint_that_fails_leaves_a_bare_handle_bare) {
    int small = NGA_Create64(C_DBL, 1, (int64_t[]){4}, "u", NULL), ndim, type;
    int g[2] = {NGA_Create_handle(), small};
    int64_t dims[2];
    CHECK_OK(write_step("newer", 1, false));
    CHECK_OK(GAX_Checkpoint("older", 1, pair, &small, NULL, 0));
    CHECK_FAILS(GAX_Restore("newer", 2, pair, g, NULL, 0), GAX_ERR_ARGUMENT, "its shape is");
    CHECK_OK(GAX_Restore("older", 1, pair, g, NULL, 0));
    NGA_Inquire64(g[0], &type, &ndim, dims);
    CHECK(type == C_DBL && ndim == 1 && dims[0] == 4);
    GA_Destroy(g[0]), GA_Destroy(small);
}

TEST(checkpoint_that_fails_unseen_ends_the_job) {
    int g = NGA_Create64(C_DBL, 1, (int64_t[]){4}, "u", NULL), request;
    CHECK_OK(write_step("unseen", 1, false));
    CHECK_OK(GAX_Checkpoint_start("unseen", 1, NULL, &g, NULL, 0, &request));
    if (test_rank == 0) fault_after(0, FAULT_FULL_DISK);
    EXPECT_FATAL(GA_Terminate(), "No space left on device");
    GA_Terminate();
    GA_Initialize();
    CHECK(fault_struck());
    CHECK_EQ(read_step("unseen"), 1);
}

TEST(checkpoint_checks_its_arguments) {
    GAX_Checkpoint_info *info;
    int g[2] = {NGA_Create64(C_INT, 1, (int64_t[]){4}, "same", NULL), 0}, made = 0, step = 3;
    g[1] = GA_Duplicate(g[0], "same");
    CHECK_FAILS(GAX_Checkpoint("args", 2, NULL, g, NULL, 0), GAX_ERR_ARGUMENT, "name \"same\"");
    CHECK_FAILS(GAX_Checkpoint("args", 2, pair, g, g, 1 << 21), GAX_ERR_ARGUMENT, "0 to 1048576");
    CHECK_FAILS(GAX_Checkpoint("no/args", 2, pair, g, NULL, 0), GAX_ERR_FILE, "doesn't exist");
    if (test_size > 1)
        CHECK_EQ(GAX_Checkpoint("args", 1 + !test_rank, pair, g, NULL, 0), GAX_ERR_ARGUMENT);
    CHECK_FAILS(GAX_Restore("args", 1, pair, &made, NULL, 0), GAX_ERR_FILE, "no checkpoint");
    CHECK_OK(GAX_Inquire_checkpoint(WORLD, "args", &info));
    CHECK(!info);

    CHECK_OK(GAX_Checkpoint("args", 0, NULL, NULL, &step, 4));
    CHECK_FAILS(GAX_Restore("args", 0, NULL, NULL, g, 8), GAX_ERR_ARGUMENT, "state has 4 bytes");
    CHECK_FAILS(GAX_Restore("args", 1, pair, &made, NULL, 0), GAX_ERR_ARGUMENT, "no array \"u\"");
    CHECK_FAILS(GAX_Restore("args", 1, NULL, &made, NULL, 0), GAX_ERR_ARGUMENT, "null pointer");
    CHECK_EQ(made, 0);
    CHECK_EQ(GAX_Checkpoint_wait(&(int){12345}), GAX_ERR_HANDLE);
    GA_Destroy(g[1]), GA_Destroy(g[0]);
}
