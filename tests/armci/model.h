/* Random transfers, and a serial model of what they do. */
#ifndef TESTS_ARMCI_MODEL_H
#define TESTS_ARMCI_MODEL_H

#include "tests/armci/support.h"

enum { MOST_LEVELS = 8, MOST_SETS = 3, TYPE_COUNT = ARMCI_ACC_DCP + 1 };

typedef enum { PUT, GET, ACC } verb;

/* Bytes that a transfer moves as one. */
typedef struct {
    int local, remote, bytes;
} piece;

typedef struct {
    verb verb;
    int type;
    _Alignas(16) char scale[16];
    bool is_vector;

    int levels; /* strided: its offsets are those of the first piece */
    int count[MOST_LEVELS + 1], local_stride[MOST_LEVELS], remote_stride[MOST_LEVELS];
    int sets, set_size[MOST_SETS]; /* vector: the pieces, set after set */

    piece *pieces;
    int piece_count;
    int local_bytes; /* that the pieces lie within */
} transfer;

int type_size(int type);

/* Small whole numbers, whose sums are exact in any order. */
void fill_numbers(test_rng *rng, int type, char *memory, int bytes);

/* A transfer within `room` remote bytes. Free its pieces. */
transfer random_transfer(test_rng *rng, verb verb, int type, int room);

void model_apply(const transfer *t, char *local, char *remote);

/* Calls ARMCI. `handle` may be NULL, and is used only if the call isn't blocking. */
void library_apply(const transfer *t, char *local, char *remote, int proc, bool blocking,
                   armci_hdl_t *handle);

#endif
