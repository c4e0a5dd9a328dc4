#include "arrays.h"
#include "dra.h"

enum { N = 4096 };

typedef struct {
    const char *name;
    int rows, columns;
    bool transposed;
    int memory, disk;
} section;

static void move(const section *s, bool writing) {
    int lo[2] = {0, 0}, hi[2] = {s->rows - 1, s->columns - 1}, request;
    dra_size_t first[2] = {N - s->rows, N - s->columns}, last[2] = {N - 1, N - 1};
    if (writing)
        NDRA_Write_section(s->transposed, s->memory, lo, hi, s->disk, first, last, &request);
    else
        NDRA_Read_section(s->transposed, s->memory, lo, hi, s->disk, first, last, &request);
    DRA_Wait(request);
}

static void write_section(void *context) { move(context, true); }
static void read_section(void *context) { move(context, false); }

static void measure(section *s) {
    dra_size_t dims[2] = {N, N}, typical[2] = {s->rows, s->columns};
    s->memory = NGA_Create(C_DBL, 2, (int[]){s->rows, s->columns}, "section", NULL);
    NDRA_Create(C_DBL, 2, dims, "matrix", "bench-dra", DRA_RW, typical, &s->disk);
    bench_fill(s->memory, 3);
    double writing = bench_measure(write_section, s, BENCH_ALL).seconds;
    GA_Zero(s->memory);
    double reading = bench_measure(read_section, s, BENCH_ALL).seconds;
    bool ok = GA_Ddot(s->memory, s->memory) == 9.0 * s->rows * s->columns;
    bench_report(writing, ok, "%s.write", s->name);
    bench_report(reading, ok, "%s.read", s->name);
    DRA_Delete(s->disk);
    GA_Destroy(s->memory);
}

int main(int argc, char **argv) {
    section sections[] = {
        {.name = "whole", .rows = N, .columns = N},
        {.name = "panel", .rows = 256, .columns = N},
        {.name = "tile", .rows = 512, .columns = 512},
        {.name = "transposed", .rows = 512, .columns = 512, .transposed = true},
        {.name = "row", .rows = 1, .columns = N},
        {.name = "column", .rows = N, .columns = 1},
    };
    bench_start(argc, argv);
    DRA_Init(4, 1e9, 1e10, 1e7);
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++)
        if (bench_wanted("%s", sections[i].name)) measure(&sections[i]);
    DRA_Terminate();
    return bench_finish();
}
