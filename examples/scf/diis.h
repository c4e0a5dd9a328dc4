/* Pulay's DIIS: the mixture of recent Fock matrices whose mixed error is least. */
#ifndef SCF_DIIS_H
#define SCF_DIIS_H

enum { DIIS_DEPTH = 8 };

typedef struct {
    int count; /* in use, newest first */
    int focks[DIIS_DEPTH], errors[DIIS_DEPTH];
    double products[DIIS_DEPTH][DIIS_DEPTH]; /* of the errors with each other */
} diis;

/* All three are collective. */
diis diis_create(int n);
void diis_destroy(diis *history);

/* Remembers `fock` and its `error`, then overwrites `fock` with the best mixture. */
void diis_extrapolate(diis *history, int fock, int error);

#endif
