/* What NFS and parallel file systems ask of writers. With GA_TEST_NFS set, the other cases of this
 * suite run under cluster_model.h's model of NFS too. */
#include <fcntl.h>
#include <stdio.h>

#include "sf.h"
#include "tests/io/cluster_model.h"
#include "tests/io/disk_arrays.h"

#define NEEDS_NFS()                                                                                \
    if (!cluster_is_nfs()) SKIP("GA_TEST_NFS isn't set")

static void move_aside(const char *from, const char *to) {
    GA_Sync();
    if (test_rank == 0) CHECK(!rename(from, to));
    GA_Sync();
}

TEST(nfs_model_loses_a_write_to_a_shared_page) {
    NEEDS_NFS();
    file_write("page", "....", 4);
    int fd = open("page", O_RDWR);
    CHECK_EQ(pwrite(fd, "x", 1, test_rank % 2), 1);
    GA_Sync();
    close(fd);
    GA_Sync();
    int64_t bytes;
    char *found = file_read("page", &bytes);
    CHECK(!strcmp(found, "x...") || !strcmp(found, ".x.."));
    free(found);
}

TEST(nfs_pages_have_one_writer) {
    NEEDS_NFS();
    for (int trial = 0; trial < 8; trial++) {
        test_context("trial %d", trial);
        model m = model_random(300000);
        int g = array_random(&m), d = dra_create_like(&m, "pages.dra", NULL), request;
        int lo[GA_MAX_DIM], hi[GA_MAX_DIM];
        patch p = patch_random(&m, NULL);
        for (int axis = 0; axis < m.ndim; axis++)
            lo[axis] = (int)p.lo[axis], hi[axis] = (int)p.hi[axis];
        cluster_count_writes();
        CHECK_OK(GAX_Save(g, "pages.npy"));
        CHECK_EQ(cluster_count_writes().shared_pages, 0);
        CHECK_OK(GAX_Checkpoint_start("pages", 1, NULL, &g, NULL, 0, &request));
        CHECK_OK(GAX_Checkpoint_wait(&request));
        CHECK_EQ(cluster_count_writes().shared_pages, 0);
        NDRA_Write_section(0, g, lo, hi, d, p.lo, p.hi, &request);
        DRA_Wait(request);
        CHECK_EQ(cluster_count_writes().shared_pages, 0);
        DRA_Delete(d);
        GA_Destroy(g);
        free(m.bytes);
    }
}

/* The older files live on under other names, so other hosts still find them under the old ones. */
TEST(nfs_names_that_lead_to_older_files_do_no_harm) {
    NEEDS_NFS();
    const char *paths[] = {"named.npy", "named", "named.dra"}, *name = "a";
    for (int round = 0; round < 2; round++) {
        model m = model_of(C_DBL, 2, (int64_t[]){150, 401});
        int g = array_random(&m), d = dra_create_like(&m, paths[2], NULL), request,
            back[2] = {0, 0};
        CHECK_OK(GAX_Save(g, paths[0]));
        CHECK_OK(GAX_Load(paths[0], &back[0]));
        CHECK_OK(GAX_Checkpoint_start(paths[1], 1, &name, &g, NULL, 0, &request));
        CHECK_OK(GAX_Checkpoint_wait(&request));
        CHECK_OK(GAX_Restore(paths[1], 1, &name, &back[1], NULL, 0));
        CHECK_HOLDS(back[0], &m);
        CHECK_HOLDS(back[1], &m);
        NDRA_Write(g, d, &request);
        DRA_Close(d);
        CHECK_EQ(DRA_Open(paths[2], DRA_RW, &d), 0);
        check_disk_holds(d, &m);
        DRA_Close(d);
        for (int i = 0; i < 3 && round == 0; i++)
            move_aside(paths[i], (char[]){(char)('A' + i), 0});
        GA_Destroy(back[1]), GA_Destroy(back[0]), GA_Destroy(g);
        free(m.bytes);
    }
}

/* Each rank is a group, and writes every few rows, with no regard to the others. */
TEST(nfs_groups_write_to_one_disk_array) {
    NEEDS_NFS();
    model m = model_of(C_INT, 2, (int64_t[]){300, 5});
    int d = dra_create_like(&m, "groups.dra", NULL), request;
    int alone = GA_Pgroup_split_irreg(GA_Pgroup_get_world(), test_rank);
    int g = NGA_Create_config64(m.type, m.ndim, m.dims, "own", NULL, alone);
    array_put(g, &m);
    for (int row = test_rank; row < m.dims[0]; row += test_size)
        NDRA_Write_section(0, g, (int[]){row, 0}, (int[]){row, 4}, d, (dra_size_t[]){row, 0},
                           (dra_size_t[]){row, 4}, &request);
    check_disk_holds(d, &m);
    DRA_Delete(d);
    GA_Destroy(g);
    GA_Pgroup_destroy(alone);
    free(m.bytes);
}

TEST(nfs_shared_file_keeps_records_of_all_ranks) {
    enum { RECORD = 100, RECORDS = 200 };
    NEEDS_NFS();
    model m = model_of(GAX_UINT8, 2, (int64_t[]){RECORDS, RECORD});
    char found[RECORDS * RECORD];
    int file, request;
    CHECK_EQ(SF_Create("records", 0, 0, 0, &file), 0);
    for (int at = test_rank * RECORD; at < m.count; at += test_size * RECORD)
        CHECK(!SF_Write(file, at, RECORD, m.bytes + at, &request) && !SF_Wait(&request));
    GA_Sync();
    CHECK(!SF_Read(file, 0, sizeof found, found, &request) && !SF_Wait(&request));
    CHECK(!memcmp(found, m.bytes, sizeof found));
    CHECK_EQ(SF_Destroy(file), 0);
    free(m.bytes);
}

TEST(files_have_few_writers_and_long_writes) {
    enum { ROWS = 512, COLUMNS = 1001, LEAST_WRITE = 128 << 10 };
    model m = model_of(C_DBL, 2, (int64_t[]){ROWS, COLUMNS});
    int g = NGA_Create_handle(), back = 0, request;
    NGA_Set_data64(g, m.ndim, m.dims, m.type);
    NGA_Set_block_cyclic64(g, (int64_t[]){16, 16});
    CHECK(NGA_Allocate(g));
    array_put(g, &m);
    int d = dra_create_like(&m, "few.dra", NULL);
    for (int way = 0; way < 3; way++) {
        cluster_count_writes();
        if (way == 0) CHECK_OK(GAX_Save(g, "few.npy"));
        if (way == 1)
            CHECK_OK(GAX_Checkpoint_start("few", 1, &(const char *){"a"}, &g, NULL, 0, &request) ||
                     GAX_Checkpoint_wait(&request));
        if (way == 2) NDRA_Write(g, d, &request), DRA_Wait(request);
        cluster_writes counted = cluster_count_writes();
        CHECK(counted.writers <= 4 * GA_Cluster_nnodes());
        CHECK(counted.writes > 0 && counted.writes <= m.count * m.size / LEAST_WRITE);
    }
    CHECK_OK(GAX_Restore("few", 1, &(const char *){"a"}, &back, NULL, 0));
    CHECK_HOLDS(back, &m);
    check_disk_holds(d, &m);
    DRA_Delete(d);
    GA_Destroy(back), GA_Destroy(g);
    free(m.bytes);
}
