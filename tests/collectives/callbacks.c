/* One rank makes every collective call that has a status in a callback. Each is refused, and the
 * ranks go on as if it hadn't been made. */
#include <armcix.h>

#include "tests/collectives/support.h"

enum { N = 6 };

typedef struct {
    int a, b, c, described, group, mutex;
    ARMCIX_Notifications notifications;
    bool ran;
} objects;

#define REFUSED(call) CHECK_MSG((call) == GAX_ERR_STATE, "%s was not refused", #call)

static void never_combine(void *earlier, const void *later, void *context) {
    FAIL("%p and %p were combined for %p", earlier, later, context);
}

static void never_handle(void *context, int caller, const void *arguments, int64_t bytes) {
    FAIL("rank %d sent %ld bytes at %p for %p", caller, (long)bytes, arguments, context);
}

static void call_on_groups(const objects *o) {
    int made;
    int64_t value = 0, all[64];
    REFUSED(GAX_Terminate());
    REFUSED(GAX_Group_create(GAX_WORLD, 1, &test_rank, &made));
    REFUSED(GAX_Group_from_comm(MPI_COMM_WORLD, &made));
    REFUSED(GAX_Group_split(GAX_WORLD, 0, &made));
    REFUSED(GAX_Group_destroy(o->group));
    REFUSED(GAX_Sync(GAX_WORLD));
    REFUSED(GAX_Agree(GAX_WORLD, 1, &value));
    REFUSED(GAX_Agree_on(GAX_WORLD, &(GAX_Step){.name = "step"}, 1, &value));
    REFUSED(GAX_Broadcast(GAX_WORLD, &value, sizeof value, 0));
    REFUSED(GAX_Gather_all(GAX_WORLD, &value, sizeof value, all));
    REFUSED(GAX_Combine_all(GAX_WORLD, &value, sizeof value, never_combine, NULL));
    REFUSED(GAX_Mutex_create(GAX_WORLD, &made));
    REFUSED(GAX_Mutex_destroy(o->mutex));
}

static void call_on_the_runtime(const objects *o) {
    int function;
    ARMCIX_Notifications set;
    REFUSED(ARMCIX_Register("refused", never_handle, NULL, &function));
    REFUSED(ARMCIX_Finish(0));
    REFUSED(ARMCIX_Notifications_create(1, &set));
    REFUSED(ARMCIX_Notifications_destroy(o->notifications));
    REFUSED(ARMCIX_Reserve_destroy());
}

static void call_on_arrays(const objects *o) {
    int made, a = o->a, b = o->b, c = o->c;
    double one = 1, values[N] = {1, 1, 1, 1, 1, 1};
    GAX_File_info info;
    REFUSED(GAX_Create(GAX_WORLD, C_DBL, 1, (int64_t[]){N}, NULL, &made));
    REFUSED(GAX_Destroy(a));
    REFUSED(GAX_Copy(b, NULL, a));
    REFUSED(GAX_Update_ghosts(a));
    GAX_View to, from;
    CHECK_OK(GAX_View_array(a, &to) || GAX_View_array(b, &from));
    REFUSED(GAX_Assign(&to, &from));
    REFUSED(GAX_Create_like(&to, C_INT, 1, &made));
    REFUSED(GAX_Redistribute(a, o->described));
    REFUSED(GAX_Rebalance(1, &a, 1));
    REFUSED(GAX_Rebalance_rows(1, &a, 0, values));
    REFUSED(GAX_Rebalance_tiles(1, &a, (int64_t[]){N, 1}, values));
    REFUSED(GAX_Matmul('N', 'N', &one, b, c, &one, a));
    REFUSED(GAX_Solve('N', b, c, a));
    REFUSED(GAX_Cholesky('L', b, a));
    REFUSED(GAX_Cholesky_solve('L', b, c, a));
    REFUSED(GAX_Inverse(b, a));
    REFUSED(GAX_Determinant(a, values));
    REFUSED(GAX_Log_determinant(a, values, &one));
    REFUSED(GAX_Eigh('L', b, 0, N, values, a));
    REFUSED(GAX_Qr(b, c, a));
    REFUSED(GAX_Least_squares(b, c, a, -1, NULL));
    REFUSED(GAX_Svd(b, c, values, a));
    REFUSED(GAX_Save(a, "refused.npy"));
    REFUSED(GAX_Load("refused.npy", &made));
    REFUSED(GAX_Load_into("refused.npy", a));
    REFUSED(GAX_Inquire_file(GAX_WORLD, "refused.npy", &info));
    REFUSED(GAX_Checkpoint("refused", 1, NULL, &a, NULL, 0));
    REFUSED(GAX_Checkpoint_start("refused", 1, NULL, &a, NULL, 0, &made));
    REFUSED(GAX_Restore("refused", 1, NULL, &a, NULL, 0));
}

static ARMCIX_Future call_everything(void *context, int status) {
    objects *o = context;
    CHECK_OK(status);
    call_on_groups(o);
    call_on_the_runtime(o);
    call_on_arrays(o);
    o->ran = true;
    return ARMCIX_READY;
}

TEST(collective_calls_in_a_callback_change_nothing) {
    objects o = {0};
    int64_t dims[] = {N, N};
    CHECK_OK(
        GAX_Create(GAX_WORLD, C_DBL, 2, dims, &(GAX_Options){.ghosts = (int64_t[]){1, 1}}, &o.a));
    CHECK_OK(GAX_Create(GAX_WORLD, C_DBL, 2, dims, NULL, &o.b));
    CHECK_OK(GAX_Create(GAX_WORLD, C_DBL, 2, dims, NULL, &o.c));
    CHECK_OK(GAX_Describe(GAX_WORLD, C_DBL, 2, dims, NULL, &o.described));
    CHECK_OK(GAX_Group_split(GAX_WORLD, 0, &o.group));
    CHECK_OK(GAX_Mutex_create(GAX_WORLD, &o.mutex));
    CHECK_OK(ARMCIX_Notifications_create(1, &o.notifications));
    CHECK_OK(ARMCIX_Reserve_create(1024));
    GA_Fill(o.a, &(double){2});

    if (test_rank == 0) {
        ARMCIX_Future done = ARMCIX_READY;
        CHECK_OK(ARMCIX_Then(ARMCIX_READY, call_everything, &o, &done));
        CHECK_OK(ARMCIX_Wait(done, ARMCIX_FOREVER));
        CHECK(o.ran);
    }

    int next = new_vector("next");
    GA_Fill(next, &(double){3});
    CHECK_EQ(GA_Ddot(next, next), 900);
    CHECK_EQ(GA_Ddot(o.a, o.a), 4 * N * N);
    CHECK_OK(ARMCIX_Reserve_destroy());
    CHECK_OK(ARMCIX_Notifications_destroy(o.notifications));
    CHECK_OK(GAX_Mutex_destroy(o.mutex));
    CHECK_OK(GAX_Group_destroy(o.group));
    for (const int *g = (const int[]){o.a, o.b, o.c, o.described, next, 0}; *g; g++)
        CHECK_OK(GAX_Destroy(*g));
}

static void sync_and_add(void *earlier, const void *later, void *unused) {
    (void)unused;
    REFUSED(GAX_Sync(GAX_WORLD));
    *(int *)earlier += *(const int *)later;
}

static void destroy_midway(const char *task, const char *subject, int64_t done, int64_t total,
                           void *g) {
    test_context("%s %s: %ld of %ld", task, subject, (long)done, (long)total);
    REFUSED(GAX_Destroy(*(int *)g));
}

static int broadcast_in_piece(const GAX_Piece *piece, void *mutex) {
    REFUSED(GAX_Broadcast(GAX_WORLD, piece->operand[0].data, 1, 0));
    CHECK_OK(GAX_Mutex_lock(*(int *)mutex));
    return GAX_Mutex_unlock(*(int *)mutex);
}

TEST(a_collective_calls_own_callbacks_are_refused_too) {
    int sum = 1, g = new_vector("g"), cyclic;
    CHECK_OK(GAX_Combine_all(GAX_WORLD, &sum, sizeof sum, sync_and_add, NULL));
    CHECK_EQ(sum, test_size);

    int mutex;
    GAX_View view;
    CHECK_OK(GAX_Mutex_create(GAX_WORLD, &mutex));
    CHECK_OK(GAX_View_array(g, &view));
    CHECK_OK(GAX_Apply(1, 1, &view, broadcast_in_piece, &mutex, NULL));
    CHECK_OK(GAX_Mutex_destroy(mutex));

    GAX_Options options = {.block = (int64_t[]){7}};
    CHECK_OK(GAX_Describe(GAX_WORLD, C_DBL, 1, (int64_t[]){100}, &options, &cyclic));
    GAX_Set_progress(destroy_midway, &g);
    CHECK_OK(GAX_Redistribute(g, cyclic));
    GAX_Set_progress(NULL, NULL);
    CHECK_OK(GAX_Destroy(cyclic));
    CHECK_OK(GAX_Destroy(g));
}
