/* Every release must open the files in stored/, which are never written anew. Those of version 1
 * are as Garray 0.1.0 wrote them. */
#include <glob.h>
#include <sys/stat.h>

#include "tests/io/disk_arrays.h"

TEST(checkpoint_of_version_1_opens) {
    const char *names[] = {"field", "flags/é 1"};
    double field[3][4];
    int16_t flags[] = {-2, 0, 300};
    char state[7];
    int g[2] = {0, 0};
    for (int k = 0; k < 12; k++) field[k / 4][k % 4] = k / 8.0;
    CHECK_OK(GAX_Restore(STORED_FILES "/checkpoint-1", 2, names, g, state, sizeof state));
    CHECK_STR_EQ(state, "step 5");
    CHECK(array_holds(g[0], &(model){C_DBL, 8, 2, {3, 4}, 12, (char *)field}));
    CHECK(array_holds(g[1], &(model){GAX_INT16, 2, 1, {3}, 3, (char *)flags}));
    GA_Destroy(g[1]), GA_Destroy(g[0]);
}

TEST(checkpoint_of_version_2_opens) {
    double values[4][5] = {{0}};
    int g = 0, owners[6];
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 5; j++) values[i][j] = (i < 1) == (j < 2 || j > 3) ? 5 * i + j + 1 : 0;
    CHECK_OK(GAX_Restore(STORED_FILES "/checkpoint-2", 1, (const char *[]){"blocks"}, &g, NULL, 0));
    CHECK(array_holds(g, &(model){C_DBL, 8, 2, {4, 5}, 20, (char *)values}));
    CHECK_OK(GAX_Inquire_owners(g, owners));
    for (int n = 0; n < 6; n++) CHECK_EQ(owners[n] == GAX_ABSENT, n % 2);
    GA_Destroy(g);
}

/* The values of the arrays below. */
static model patterned(model m) {
    m.bytes = malloc(m.count * m.size + 1);
    for (int64_t k = 0; k < m.count * m.size; k++)
        m.bytes[k] = (char)(m.type == GAX_BOOL ? k % 2 : k % 61 + 1);
    return m;
}

/* Into the current folder. */
static void copy_stored_checkpoint(const char *pattern) {
    glob_t found;
    CHECK(!glob(pattern, GLOB_MARK | GLOB_BRACE, NULL, &found));
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *from = found.gl_pathv[i], *to = from + sizeof STORED_FILES;
        if (to[strlen(to) - 1] != '/')
            file_copy(from, to);
        else if (test_rank == 0)
            CHECK(!mkdir(to, 0777));
    }
    globfree(&found);
}

/* Its writer was killed in generation 3. A later job goes on from it, in the same folder. */
TEST(checkpoint_of_version_1_is_continued_after_a_kill) {
    enum { COUNT = 5 };
    const char *folder = "checkpoint-1-killed";
    const char *names[COUNT] = {"bool", "long-long", "complex", "empty", "record"};
    int record = NGA_Register_type(12), g[COUNT] = {0};
    model m[COUNT] = {patterned((model){GAX_BOOL, 1, 1, {5}, 5, NULL}),
                      patterned((model){C_LONGLONG, 8, 2, {3, 2}, 6, NULL}),
                      patterned((model){C_SCPL, 8, 3, {2, 3, 4}, 24, NULL}),
                      patterned((model){C_FLOAT, 4, 2, {0, 3}, 0, NULL}),
                      patterned((model){record, 12, 1, {4}, 4, NULL})};
    copy_stored_checkpoint(STORED_FILES "/checkpoint-1-killed{,/*,/*/*}");
    for (int turn = 0; turn < 2; turn++) {
        char state[3];
        memset(g, 0, sizeof g);
        g[COUNT - 1] = handle_random(&m[COUNT - 1]);
        CHECK_OK(GAX_Restore(folder, COUNT, names, g, state, sizeof state));
        CHECK(!memcmp(state, "a\0\xff", sizeof state));
        for (int i = 0; i < COUNT; i++) CHECK_HOLDS(g[i], &m[i]);
        CHECK_OK(GAX_Checkpoint(folder, COUNT, names, g, state, sizeof state));
        CHECK_EQ(file_count("checkpoint-1-killed/garray-generation-*"), 1);
        for (int i = 0; i < COUNT; i++) GA_Destroy(g[i]);
    }
    for (int i = 0; i < COUNT; i++) free(m[i].bytes);
    NGA_Deregister_type(record);
}

/* In Fortran's order, and only its middle column was ever written. */
TEST(dra_of_version_1_by_columns_opens) {
    int values[40][3] = {{0}}, d;
    char name[32];
    model m = {C_INT, 4, 2, {40, 3}, 120, (char *)values};
    model column = patterned((model){C_INT, 4, 2, {40, 1}, 40, NULL});
    model_paste(&m, (int64_t[]){0, 1}, &column);
    CHECK_EQ(DRA_Open(STORED_FILES "/disk-array-1-columns.npy", DRA_R, &d), 0);
    NDRA_Inquire(d, NULL, NULL, NULL, name, NULL);
    CHECK_STR_EQ(name, "by columns");
    check_disk_holds(d, &m);
    DRA_Close(d);
    free(column.bytes);
}

TEST(dra_of_version_2_opens) {
    double values[15];
    model m = {C_DBL, 8, 2, {3, 5}, 15, (char *)values};
    char name[32];
    int d, g;
    for (int k = 0; k < 15; k++) values[k] = k / 8.0;
    CHECK_EQ(DRA_Open(STORED_FILES "/disk-array-2", DRA_R, &d), 0);
    NDRA_Inquire(d, NULL, NULL, NULL, name, NULL);
    CHECK_STR_EQ(name, "trial vectors");
    check_disk_holds(d, &m);
    DRA_Close(d);

    file_copy(STORED_FILES "/disk-array-2", "second");
    file_copy(STORED_FILES "/disk-array-2.part1", "second.part1");
    CHECK_EQ(DRA_Open("second", DRA_RW, &d), 0);
    for (int k = 0; k < 15; k++) values[k] = -k;
    g = array_random(&m);
    NDRA_Write(g, d, &(int){0});
    check_disk_holds(d, &m);
    DRA_Close(d);
    GA_Destroy(g);
}
