/* TCGMSG: the message passing that older chemistry codes use beside Global Arrays.
 *
 * Nodes are the ranks of the whole job, from 0. Lengths are in bytes. A message's type is a number
 * from 1 to 32767, to which the bits of msgtypesc.h may be added. A failure ends the job. */
#ifndef GARRAY_TCGMSG_H
#define GARRAY_TCGMSG_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Collective. tcg_pbegin starts MPI if need be. tcg_pend finalizes MPI and exits with status 0. */
void tcg_pbegin(int argc, char **argv);
void tcg_alt_pbegin(int *argc, char ***argv);
void tcg_pend(void);
/* Prints the message and the code, and ends the job. */
void tcg_error(const char *message, long code);

long tcg_nodeid(void);
long tcg_nnodes(void);

/* With `sync` the buffer is free, or filled, on return; without it, after tcg_waitcom. A receive or
 * a probe takes -1 for any node. `length` and `from` describe what a synchronous receive got. */
void tcg_snd(long type, void *buffer, long bytes, long node, long sync);
void tcg_rcv(long type, void *buffer, long bytes, long *length, long node, long *from, long sync);
/* Completes the open sends and receives with `node`, or all of them for -1. */
void tcg_waitcom(long node);
/* Returns 1 if such a message has arrived, else 0. */
long tcg_probe(long type, long node);

/* Collective. `op` is one of + * max min absmax absmin, and for integers also `or`. */
void tcg_synch(long type);
void tcg_brdcst(long type, void *buffer, long bytes, long root);
void tcg_dgop(long type, double *values, long count, const char *op);
void tcg_igop(long type, long *values, long count, const char *op);

/* With nodes > 0, returns the next value of a counter that all nodes share, from 0. With nodes < 0
 * it is collective, and sets the counter back to 0. */
long tcg_nxtval(long nodes);

/* Time since tcg_pbegin, in seconds and in hundredths of a second. */
double tcg_time(void);
long tcg_mtime(void);

/* Convert a count, rounding up: d is doubles, i is Fortran INTEGERs, and b is bytes. */
long tcg_mdtob(long count);
long tcg_mdtoi(long count);
long tcg_mitob(long count);
long tcg_mitod(long count);

/* A random number in [0, 1), from a series of this node's own, which a seed starts anew. */
double tcg_drand48(void);
void tcg_srand48(long seed);

/* Prints how many messages and bytes this node has sent and received. A receive without `sync`
 * counts its whole buffer. */
void tcg_stats(void);

/* While `on` is not 0, each send and receive prints a line. */
void tcg_setdbg(long on);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
