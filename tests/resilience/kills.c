/* kills SEED FOLDER: a time loop that makes every kind of call that waits, while timers kill ranks
 * at moments drawn from the seed. After each recovery, and at the end, the arrays must be those of
 * a serial model. It prints a line with "passed" on each survivor. */
#include <time.h>

#include "tests/resilience/support.h"

enum { ROWS = 23, COLUMNS = 37, LENGTH = 40000, TASKS = 12, STEPS_AFTER = 9 };
enum { FIELD, DEALT, SUMS, ARRAYS };
enum { COUNTED, LOCKED, CALLED, SUM_COUNT };

static struct {
    long step;
    int arrays[ARRAYS], victims;
} state;

static const char *folder;
static int mutex, function;

/* ---- the serial model ---- */

static struct {
    uint64_t field[ROWS][COLUMNS];
    long dealt[LENGTH], sums[SUM_COUNT];
} model;

static long addend(long step, long task) { return (long)(mix(step, task) % 1000); }

static uint64_t next_cell(uint64_t above, uint64_t left, uint64_t cell, uint64_t corner) {
    return mix(mix(above, left), cell + corner);
}

static void model_step(long step) {
    uint64_t u[ROWS][COLUMNS];
    memcpy(u, model.field, sizeof u);
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            model.field[i][j] =
                next_cell(u[(i + ROWS - 1) % ROWS][j], u[i][(j + COLUMNS - 1) % COLUMNS],
                          u[i][j] + i * COLUMNS + j, u[(i + 1) % ROWS][(j + 1) % COLUMNS]);
    long total = 0;
    for (long task = 0; task < TASKS; task++) total += addend(step, task);
    if (step % 5 < SUM_COUNT) model.sums[step % 5] += total;
    for (int i = 0; i < LENGTH && step % 5 == COUNTED; i++) model.dealt[i] += total;
}

static int verify(void) {
    static __typeof__(model) found;
    const int *g = state.arrays;
    TRY(GAX_Sync(GAX_WORLD));
    TRY(GAX_Get(g[FIELD], INT64S(0, 0), INT64S(ROWS - 1, COLUMNS - 1), NULL, found.field, NULL,
                NULL));
    TRY(GAX_Get(g[DEALT], INT64S(0), INT64S(LENGTH - 1), NULL, found.dealt, NULL, NULL));
    TRY(GAX_Get(g[SUMS], INT64S(0), INT64S(SUM_COUNT - 1), NULL, found.sums, NULL, NULL));
    TRY(GAX_Sync(GAX_WORLD));
    memset(&model, 0, sizeof model);
    for (long step = 0; step < state.step; step++) model_step(step);
    CHECK(!memcmp(&model, &found, sizeof model));
    return 0;
}

/* ---- the steps ---- */

static int stencil(void) {
    uint64_t next[ROWS][COLUMNS];
    GAX_Block b;
    int64_t count;
    TRY(GAX_Update_ghosts(state.arrays[FIELD]));
    TRY(GAX_List_blocks(state.arrays[FIELD], GA_Nodeid(), 1, &b, &count));
    if (!count) return 0;
    int64_t ld = b.strides[0] / 8;
    for (int pass = 0; pass < 2; pass++)
        for (int64_t i = b.lo[0]; i <= b.hi[0]; i++)
            for (int64_t j = b.lo[1]; j <= b.hi[1]; j++) {
                uint64_t *u = (uint64_t *)b.data + (i - b.lo[0]) * ld + j - b.lo[1];
                if (pass)
                    *u = next[i][j];
                else
                    next[i][j] = next_cell(u[-ld], u[-1], *u + i * COLUMNS + j, u[ld + 1]);
            }
    return 0;
}

static int count_and_accumulate(void) {
    static long ones[LENGTH];
    int counter;
    for (int i = 0; i < LENGTH; i++) ones[i] = 1;
    TRY(GAX_Create(GAX_WORLD, C_LONG, 1, INT64S(1), NULL, &counter));
    for (;;) {
        int64_t task, old;
        TRY(GAX_Read_inc(counter, INT64S(0), 1, &task));
        if (task >= TASKS) break;
        long amount = addend(state.step, task);
        TRY(GAX_Acc(state.arrays[DEALT], INT64S(0), INT64S(LENGTH - 1), NULL, ones, NULL, &amount,
                    NULL));
        TRY(GAX_Read_inc(state.arrays[SUMS], INT64S(COUNTED), amount, &old));
    }
    return GAX_Destroy(counter);
}

static int add_under_mutex(void) {
    for (long task = GA_Nodeid(), sum; task < TASKS; task += GA_Nnodes()) {
        TRY(GAX_Mutex_lock(mutex));
        TRY(GAX_Get(state.arrays[SUMS], INT64S(LOCKED), INT64S(LOCKED), NULL, &sum, NULL, NULL));
        sum += addend(state.step, task);
        TRY(GAX_Put(state.arrays[SUMS], INT64S(LOCKED), INT64S(LOCKED), NULL, &sum, NULL, NULL));
        TRY(GAX_Mutex_unlock(mutex));
    }
    return 0;
}

static long handled;

static void add_here(void *context, int caller, const void *arguments, int64_t bytes) {
    (void)context, (void)caller, (void)bytes;
    handled += *(const long *)arguments;
}

static int call_and_reduce(void) {
    static long total; /* a failure may leave it in use until the recovery */
    ARMCIX_Future done = ARMCIX_READY;
    int64_t old;
    for (long task = GA_Nodeid(); task < TASKS; task += GA_Nnodes())
        TRY(ARMCIX_Call(function, &(long){addend(state.step, task)}, sizeof(long),
                        (int)(mix(task, 0) % GA_Nnodes()), &(ARMCIX_Answer){.done = &done},
                        ARMCIX_FOREVER));
    TRY(ARMCIX_Wait(done, ARMCIX_FOREVER));
    TRY(ARMCIX_Finish(ARMCIX_FOREVER));
    total = handled;
    handled = 0;
    TRY(GAX_Reduce_async(ARMCIX_ADD, ARMCIX_INT64, &total, 1, GAX_WORLD, &done));
    TRY(ARMCIX_Wait(done, ARMCIX_FOREVER));
    return GA_Nodeid() ? 0 : GAX_Read_inc(state.arrays[SUMS], INT64S(CALLED), total, &old);
}

static int copy_there_and_back(void) {
    int copy;
    TRY(GAX_Create(GAX_WORLD, C_LONG, 1, INT64S(LENGTH), NULL, &copy));
    TRY(GAX_Copy(state.arrays[DEALT], NULL, copy));
    TRY(GAX_Copy(copy, NULL, state.arrays[DEALT]));
    return GAX_Destroy(copy);
}

static int use_own_mpi(void) {
    int ranks = 1;
    if (MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, GA_MPI_Comm()))
        return GAX_ERR_RANK_FAILED;
    CHECK(ranks == GA_Nnodes());
    return 0;
}

static int take_step(void) {
    static int (*const kinds[])(void) = {count_and_accumulate, add_under_mutex, call_and_reduce,
                                         copy_there_and_back, use_own_mpi};
    TRY(stencil());
    TRY(kinds[state.step % 5]());
    state.step++;
    if (state.step % 16 == 0)
        TRY(GAX_Checkpoint(folder, ARRAYS, NULL, state.arrays, &state, sizeof state));
    return state.step % 2 ? 0 : GAX_Snapshot(ARRAYS, NULL, state.arrays, &state, sizeof state);
}

/* ---- the kills ---- */

typedef enum { ONE, TWO, SECOND_IN_RECOVERY, WHOLE_HOST } plot;

static enum { SAFE, TIMED, AFTER_A_FAILURE } fate;
static double delay;

static void start_timer(void) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    CHECK(!timer_create(CLOCK_MONOTONIC, &event, &timer));
    CHECK(!timer_settime(timer, 0,
                         &(struct itimerspec){.it_value.tv_nsec = 1 + (long)(delay * 1e9)}, NULL));
    fate = TIMED;
}

static double fraction(uint64_t seed, int which) {
    return (double)(mix(seed, which) % 100000) / 1e5;
}

static void draw_fate(uint64_t seed) {
    int size = GA_Nnodes(), rank = GA_Nodeid(), first = (int)(mix(seed, 1) % size);
    int second = (first + 1 + (int)(mix(seed, 2) % (size - 1))) % size;
    plot chosen = (plot)(seed % (GA_Cluster_nnodes() > 1 ? 4 : 3));
    state.victims = chosen == WHOLE_HOST ? GA_Cluster_nprocs(GA_Cluster_proc_nodeid(first))
                    : chosen == ONE      ? 1
                                         : 2;
    delay = 0.1 * fraction(seed, 3);
    if (rank == first ||
        (chosen == WHOLE_HOST && GA_Cluster_proc_nodeid(first) == GA_Cluster_nodeid())) {
        fate = TIMED;
    } else if (rank == second && chosen == TWO) {
        fate = TIMED;
        delay = 0.1 * fraction(seed, 4);
    } else if (rank == second && chosen == SECOND_IN_RECOVERY) {
        fate = AFTER_A_FAILURE;
        delay = 0.06 * fraction(seed, 4) * fraction(seed, 5);
    }
}

/* ---- the loop ---- */

static int begin(uint64_t seed) {
    int *g = state.arrays;
    draw_fate(seed);
    TRY(GAX_Create(GAX_WORLD, GAX_UINT64, 2, INT64S(ROWS, COLUMNS),
                   &(GAX_Options){"field", .ghosts = INT64S(1, 1)}, &g[FIELD]));
    TRY(GAX_Create(GAX_WORLD, C_LONG, 1, INT64S(LENGTH),
                   &(GAX_Options){"dealt", .block = INT64S(3001)}, &g[DEALT]));
    TRY(GAX_Create(GAX_WORLD, C_LONG, 1, INT64S(SUM_COUNT), &(GAX_Options){.name = "sums"},
                   &g[SUMS]));
    TRY(GAX_Checkpoint(folder, ARRAYS, NULL, g, &state, sizeof state));
    TRY(GAX_Snapshot(ARRAYS, NULL, g, &state, sizeof state));
    return GAX_Sync(GAX_WORLD);
}

/* It goes on until no rank is left that is to die, and then for a few steps more. */
static int run(void) {
    handled = 0;
    TRY(GAX_Mutex_create(GAX_WORLD, &mutex));
    TRY(ARMCIX_Register("add here", add_here, NULL, &function));
    TRY(verify());
    for (int calm = 0; calm < STEPS_AFTER;) {
        int64_t doomed = fate != SAFE;
        TRY(take_step());
        TRY(GAX_Agree(GAX_WORLD, 1, &doomed));
        calm += !doomed;
    }
    TRY(verify());
    return GAX_Terminate();
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    uint64_t seed = strtoull(argv[1], NULL, 10);
    GAX_Recovery recovery = {0};
    folder = argv[2];
    int status = GAX_Initialize_resilient(MPI_COMM_NULL, mix(seed, 0) % 3 == 0);
    if (status == GAX_ERR_NOT_NEEDED) return 0;
    if (!status) status = begin(seed);
    if (fate == TIMED) start_timer();
    if (!status) status = run();
    while (status == GAX_ERR_RANK_FAILED) {
        if (fate == AFTER_A_FAILURE) start_timer();
        CHECK(!GAX_Recover(folder, &state, sizeof state, &recovery));
        CHECK(recovery.count == ARRAYS &&
              !memcmp(recovery.arrays, state.arrays, sizeof state.arrays));
        status = run();
    }
    CHECK(!status && recovery.lost == state.victims);
    printf("passed on %d ranks after %ld steps, with %d lost%s\n", GA_Nnodes(), state.step,
           recovery.lost, recovery.from_disk ? ", from disk" : "");
    fflush(stdout);
    return 0;
}
