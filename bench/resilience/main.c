/* Snapshots beside the copy or the message that they need; or, if asked for, a recovery. */
#include <ga.h>
#include <gax.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "timing.h"

typedef struct {
    int array;
    int64_t bytes; /* on each rank */
    char *block, *copies[2];
    long calls;
    bool failed;
} work;

static int make_array(int64_t bytes_each) {
    int64_t length = bytes_each / 8 * GA_Nnodes();
    int g = NGA_Create64(C_DBL, 1, &length, "field", NULL);
    GA_Fill(g, &(double){1});
    return g;
}

static void take_snapshot(void *context) {
    work *w = context;
    w->failed |= GAX_Snapshot(1, NULL, &w->array, NULL, 0);
}

/* The baselines use two buffers in turn, as anything must that keeps the last copy valid. */
static void copy_block(void *context) {
    work *w = context;
    bench_keep(memcpy(w->copies[w->calls++ % 2], w->block, w->bytes));
}

static void send_block(void *context) {
    work *w = context;
    int other = 1 - GA_Nodeid();
    MPI_Sendrecv(w->block, (int)w->bytes, MPI_BYTE, other, 0, w->copies[w->calls++ % 2],
                 (int)w->bytes, MPI_BYTE, other, 0, GA_MPI_Comm(), MPI_STATUS_IGNORE);
}

static void time_snapshot(int mebibytes) {
    work w = {make_array((int64_t)mebibytes << 20), (int64_t)mebibytes << 20, .calls = 0};
    GAX_Block own;
    int64_t count;
    GAX_List_blocks(w.array, GA_Nodeid(), 1, &own, &count);
    w.block = own.data;
    bool one_host = GA_Cluster_nnodes() == 1;
    for (int i = 0; i < 2; i++) {
        w.copies[i] = memset(bench_alloc(w.bytes, 1), 1, w.bytes);
        take_snapshot(&w);
    }
    double seconds = bench_measure(take_snapshot, &w, BENCH_ALL).seconds;
    bench_report(seconds, !w.failed, "snapshot.%dMiB", mebibytes);
    seconds = bench_measure(one_host ? copy_block : send_block, &w, BENCH_ALL).seconds;
    bench_report(seconds, true, "snapshot.%dMiB@%s", mebibytes, one_host ? "copy" : "send");
    free(w.copies[0]);
    free(w.copies[1]);
    GA_Destroy(w.array);
}

/* From MPI's report until all survivors have their arrays, and a new snapshot of them. */
static void time_recovery(int mebibytes) {
    int g = make_array((int64_t)mebibytes << 20), ranks = GA_Nnodes();
    GAX_Snapshot(1, NULL, &g, NULL, 0);
    if (GA_Nodeid() == ranks - 1) raise(SIGKILL);
    bool ok = GAX_Sync(GAX_WORLD) == GAX_ERR_RANK_FAILED;
    double start = bench_now();
    ok &= !GAX_Recover(NULL, NULL, 0, NULL);
    double seconds = bench_now() - start;
    ok &= GA_Ddot(g, g) == (double)((int64_t)mebibytes << 17) * ranks;
    if (GA_Nodeid() == 0) /* bench_report would need the dead rank */
        printf("recovery.%dMiB\t%.1f\t%s\n", mebibytes, 1e6 * seconds, ok ? "ok" : "WRONG");
    GA_Destroy(g);
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    if (GA_Nnodes() > 2) {
        if (bench_wanted("recovery.1MiB")) time_recovery(1);
        if (bench_wanted("recovery.64MiB")) time_recovery(64);
        return GAX_Terminate(); /* MPI_Finalize may hang after a failure */
    }
    for (int mebibytes = 2; mebibytes <= 128; mebibytes *= 8)
        if (bench_wanted("snapshot.%dMiB", mebibytes)) time_snapshot(mebibytes);
    return bench_finish();
}
