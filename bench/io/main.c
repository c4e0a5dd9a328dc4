#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "arrays.h"
#include "gax.h"

enum { ROWS = 8192, COLUMNS = 16384, BLOCK = 64, PAGE = 4096 };

#define NPY "bench-io.npy"
#define RAW "bench-io.raw"
#define FOLDER "bench-io.checkpoint"

static int matrix, request;
static long share; /* of the bytes, on each rank */
static char *memory;
static bool failed;

static int create(bool cyclic) {
    int g = NGA_Create_handle();
    NGA_Set_data(g, 2, (int[]){ROWS, COLUMNS}, C_DBL);
    if (cyclic) NGA_Set_block_cyclic_proc_grid(g, (int[]){BLOCK, BLOCK}, (int[]){1, GA_Nnodes()});
    NGA_Allocate(g);
    bench_fill(g, 3);
    return g;
}

static void move_plainly(bool writing) {
    int file = open(RAW, writing ? O_WRONLY | O_CREAT : O_RDONLY, 0666);
    lseek(file, share * GA_Nodeid(), SEEK_SET);
    failed |= (writing ? write(file, memory, share) : read(file, memory, share)) != share;
    if (writing) failed |= fsync(file) != 0;
    close(file);
}

/* ---- what is timed ---- */

#define STEP(name, statement)                                                                      \
    static void name(void *unused) {                                                               \
        (void)unused;                                                                              \
        statement;                                                                                 \
    }

STEP(write_plainly, move_plainly(true))
STEP(read_plainly, move_plainly(false))
STEP(read_anew, (memory = aligned_alloc(PAGE, share), move_plainly(false)))
STEP(save, failed |= GAX_Save(matrix, NPY))
STEP(load, failed |= GAX_Load_into(NPY, matrix))
STEP(load_anew, failed |= GAX_Load(NPY, &matrix))
STEP(checkpoint, failed |= GAX_Checkpoint(FOLDER, 1, NULL, &matrix, NULL, 0))
STEP(restore, failed |= GAX_Restore(FOLDER, 1, NULL, &matrix, NULL, 0))
STEP(snapshot, failed |= GAX_Checkpoint_start(FOLDER, 1, NULL, &matrix, NULL, 0, &request))

/* ---- and what comes before it ---- */

static void evict(const char *path) {
    int file = open(path, O_RDONLY);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    close(file);
}

STEP(remove_raw, unlink(RAW))
STEP(remove_npy, unlink(NPY))
STEP(evict_raw, evict(RAW))
STEP(evict_npy, (GA_Zero(matrix), evict(NPY)))
STEP(keep, )
STEP(clear, GA_Zero(matrix))
STEP(free_memory, free(memory))
STEP(destroy, GA_Destroy(matrix))
STEP(empty_folder, (GAX_Checkpoint_wait(&request), GAX_Checkpoint(FOLDER, 0, NULL, NULL, NULL, 0)))

static double time_of(bench_op *before, bench_op *op) {
    return bench_measure_prepared(before, op, NULL).seconds;
}

static void compare(const char *name, const char *layout, double plain, bench_op *before,
                    bench_op *op) {
    if (!bench_wanted("%s.%s", name, layout)) return;
    double seconds = time_of(before, op);
    bool ok = !failed && GA_Ddot(matrix, matrix) == 9.0 * ROWS * COLUMNS;
    bench_report(seconds, ok, "%s.%s", name, layout);
    bench_report(plain, !failed, "%s.%s@plain", name, layout);
}

static bool either_wanted(const char *name) {
    return bench_wanted("%s.regular", name) || bench_wanted("%s.cyclic", name);
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    share = (long)ROWS * COLUMNS / GA_Nnodes() * (long)sizeof(double);
    memory = aligned_alloc(PAGE, share); /* the kernel copies faster to and from whole pages */
    bench_set_all((double *)memory, share / (long)sizeof(double), 3);
    double writing = 0, cold = 0, anew = 0;
    if (either_wanted("save") || either_wanted("checkpoint") || either_wanted("snapshot"))
        writing = time_of(remove_raw, write_plainly);
    else
        write_plainly(NULL);
    double reading = time_of(keep, read_plainly);
    if (either_wanted("cold")) cold = time_of(evict_raw, read_plainly);
    if (either_wanted("new")) anew = time_of(free_memory, read_anew);
    free(memory);
    remove_raw(NULL);

    for (int cyclic = 1; cyclic >= 0; cyclic--) {
        const char *layout = cyclic ? "cyclic" : "regular";
        if (!cyclic) GA_Destroy(matrix);
        matrix = create(cyclic);
        compare("save", layout, writing, remove_npy, save);
        if (cyclic && !bench_wanted("save.cyclic")) save(NULL);
        compare("load", layout, reading, clear, load);
        compare("cold", layout, cold, evict_npy, load);
    }
    compare("new", "regular", anew, destroy, load_anew);
    remove_npy(NULL);

    compare("snapshot", "regular", writing, empty_folder, snapshot);
    compare("checkpoint", "regular", writing, empty_folder, checkpoint);
    if (bench_wanted("restore.regular") && !bench_wanted("checkpoint.regular")) {
        empty_folder(NULL);
        checkpoint(NULL);
    }
    compare("restore", "regular", reading, clear, restore);
    GAX_Checkpoint_wait(&request);
    if (GA_Nodeid() == 0) nftw(FOLDER, remove_one, 4, FTW_DEPTH | FTW_PHYS);
    return bench_finish();
}
