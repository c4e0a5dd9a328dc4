/* Writes each rank's transcript to the file PREFIX.RANK. */
#include <macdecls.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>

#include "tests/differential/transcript.h"

enum { MOST_ELEMENTS = 256 };

static FILE *transcript;

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(transcript, format, arguments);
    va_end(arguments);
}

void say_ints(const char *what, const int list[], int count) {
    say("%s:", what);
    for (int i = 0; i < count; i++) say(" %d", list[i]);
    say("\n");
}

/* Adding zero turns -0 into 0. */
void say_doubles(const char *what, const double list[], int count) {
    say("%s:", what);
    for (int i = 0; i < count; i++) say(" %.12g", list[i] + 0.0);
    say("\n");
}

/* Returns the number of elements. */
static int find_extents(int g_a, int dims[], int hi[]) {
    int type = 0;
    int ndim = 0;
    int count = 1;
    NGA_Inquire(g_a, &type, &ndim, dims);
    for (int i = 0; i < ndim; i++) {
        hi[i] = dims[i] - 1;
        count *= dims[i];
    }
    return count;
}

void say_array(const char *what, int g_a) {
    int dims[GA_MAX_DIM];
    int hi[GA_MAX_DIM];
    double values[MOST_ELEMENTS];
    int count = find_extents(g_a, dims, hi);
    GA_Sync();
    NGA_Get(g_a, INTS(0, 0, 0), hi, values, dims + 1);
    GA_Sync();
    say_doubles(what, values, count);
}

int numbered(int g_a, int seed) {
    int dims[GA_MAX_DIM];
    int hi[GA_MAX_DIM];
    double values[MOST_ELEMENTS];
    int count = find_extents(g_a, dims, hi);
    for (int k = 0; k < count; k++) values[k] = seed ? (k + 1) * seed % 257 - 128.5 : k + 1;
    GA_Sync();
    if (GA_Nodeid() == 0) NGA_Put(g_a, INTS(0, 0, 0), hi, values, dims + 1);
    GA_Sync();
    return g_a;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    GA_Initialize();
    MA_init(C_DBL, 1 << 20, 1 << 20);
    char path[4096];
    snprintf(path, sizeof path, "%s.%d", argc > 1 ? argv[1] : "transcript", GA_Nodeid());
    transcript = fopen(path, "w");
    if (!transcript) GA_Error("can't write the transcript", 1);

    transcribe_layouts();
    transcribe_transfers();
    transcribe_operations();
    transcribe_runtime();

    say("the end\n");
    fclose(transcript);
    GA_Terminate();
    return MPI_Finalize();
}
