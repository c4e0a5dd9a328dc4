/* What transfers do to the array and to the caller's buffer, and what ghost updates fill. */
#include <stddef.h>

#include "tests/differential/transcript.h"

enum { BUFFER = 40 };

static double *cleared(double buffer[BUFFER]) {
    for (int i = 0; i < BUFFER; i++) buffer[i] = -1;
    return buffer;
}

static void say_reads(int g_a) {
    double buffer[BUFFER];
    NGA_Get(g_a, INTS(2, 3), INTS(5, 8), cleared(buffer), INTS(8));
    say_doubles("Get", buffer, BUFFER);
    NGA_Strided_get(g_a, INTS(1, 1), INTS(6, 9), INTS(2, 3), cleared(buffer), INTS(4));
    say_doubles("Strided_get", buffer, BUFFER);
    NGA_Periodic_get(g_a, INTS(-1, -2), INTS(0, 13), cleared(buffer), INTS(17));
    say_doubles("Periodic_get", buffer, BUFFER);
    NGA_Gather_flat(g_a, cleared(buffer), INTS(6, 10, 0, 1, 6, 10, 3, 0), 4);
    say_doubles("Gather_flat", buffer, 5);
    ga_nbhdl_t request;
    NGA_NbGet64(g_a, (int64_t[]){4, 0}, (int64_t[]){6, 10}, cleared(buffer), (int64_t[]){COLUMNS},
                &request);
    NGA_NbWait(&request);
    say_doubles("NbGet64", buffer, BUFFER);
}

static void say_writes(int g_a) {
    double buffer[BUFFER];
    for (int i = 0; i < BUFFER; i++) buffer[i] = 100 * (i + 1);
    double alpha = -2;
    GA_Sync();
    if (GA_Nodeid() == 0) {
        NGA_Strided_put(g_a, INTS(0, 1), INTS(2, 10), INTS(2, 4), buffer, INTS(5));
        NGA_Periodic_put(g_a, INTS(5, -1), INTS(6, 1), buffer, INTS(3));
        NGA_Scatter_flat(g_a, buffer, INTS(3, 3, 4, 10), 2);
    }
    say_array("puts", g_a);
    NGA_Acc(g_a, INTS(1, 2), INTS(4, 7), buffer, INTS(9), &alpha);
    NGA_Periodic_acc(g_a, INTS(6, 9), INTS(8, 12), buffer, INTS(4), &alpha);
    NGA_Scatter_acc_flat(g_a, buffer, INTS(0, 0, 6, 5), 2, &alpha);
    say_array("accumulates", g_a);
}

typedef struct {
    int g_a, dims[2];
    double *first;
} halo;

static int spoiled(halo *h) {
    for (int k = 0; k < h->dims[0] * h->dims[1]; k++) h->first[k] = -1;
    return numbered(h->g_a, 0);
}

static void say_halo(const char *what, const halo *h) {
    GA_Sync();
    say_doubles(what, h->first, h->dims[0] * h->dims[1]);
}

static void say_ghosts(void) {
    int *nblock = GA_Nnodes() % 2 ? INTS(GA_Nnodes(), 1) : INTS(GA_Nnodes() / 2, 2);
    int map[ROWS + 2] = {0};
    for (int i = 0; i < nblock[0]; i++) map[i] = 2 * i;
    map[nblock[0] + 1] = 4;
    halo h = {.g_a = NGA_Create_ghosts_irreg(C_DBL, 2, INTS(ROWS, COLUMNS), INTS(1, 2), "ghosts",
                                             nblock, map)};
    int ld = 0;
    NGA_Access_ghosts(h.g_a, h.dims, &h.first, &ld);
    say_ints("extents with ghosts", h.dims, 2);
    SAY(ld);
    double *element = NULL;
    NGA_Access_ghost_element(h.g_a, &element, INTS(2, 1), &ld);
    SAY(element - h.first);

    GA_Update_ghosts(spoiled(&h));
    say_halo("Update_ghosts", &h);
    for (int axis = 0; axis < 2; axis++) {
        for (int corners = 0; corners < 2; corners++) {
            SAY(NGA_Update_ghost_dir(spoiled(&h), axis, axis == corners ? -1 : 1, corners));
            say_halo("Update_ghost_dir", &h);
        }
    }
    GA_Set_ghost_corner_flag(h.g_a, 0);
    GA_Update_ghosts(spoiled(&h));
    say_halo("without corners", &h);
    GA_Destroy(h.g_a);
}

void transcribe_transfers(void) {
    say("== transfers\n");
    int g_a = numbered(NGA_Create(C_DBL, 2, INTS(ROWS, COLUMNS), "a", NULL), 0);
    say_reads(g_a);
    say_writes(g_a);
    GA_Destroy(g_a);
    say_ghosts();
}
