/* ARMCI's messages and collective operations. armci.h gives the conventions.
 *
 * Every rank that is passed or returned here is a world rank, in the calls on groups too. While a
 * call waits, other ranks' transfers are served. */
#ifndef GARRAY_MESSAGE_H
#define GARRAY_MESSAGE_H

#include "armci.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Who takes part in a collective call: all ranks; those of each node, by themselves; or the first
 * rank of each node, its master. Under SCOPE_MASTERS, a call by any other rank does nothing. */
enum armci_scope_e { SCOPE_ALL, SCOPE_NODE, SCOPE_MASTERS };

enum armci_type_e { ARMCI_INT, ARMCI_LONG, ARMCI_LONG_LONG, ARMCI_FLOAT, ARMCI_DOUBLE };

/* ---- The job ----
 *
 * These need only MPI to be running. Without ARMCI, the world is MPI_COMM_WORLD. */

/* Collective. Starts MPI unless it is running. */
void armci_msg_init(int *argc, char ***argv);

/* Collective. Finalizes MPI if armci_msg_init started it. */
void armci_msg_finalize(void);

/* Local. The caller's rank in the world, and the number of ranks. */
int armci_msg_me(void);
int armci_msg_nproc(void);

/* Collective. The same as ARMCI_Barrier. */
void armci_msg_barrier(void);

/* Local. Ends the job with a non-zero status. */
void armci_msg_abort(int code);

/* Local. Seconds on a clock that never goes back. */
double armci_timer(void);

/* ---- Messages ----
 *
 * They never match the program's own MPI messages. A tag is 0 or more, up to MPI's limit. */

/* Returns when the buffer is free, which may be only once the message is being received. */
void armci_msg_snd(int tag, const void *buffer, int bytes, int to);

/* Waits for a message of at most `room` bytes, and stores its size in *bytes unless that is NULL.
 */
void armci_msg_rcv(int tag, void *buffer, int room, int *bytes, int from);

/* The same from any rank. Returns the sender. */
int armci_msg_rcvany(int tag, void *buffer, int room, int *bytes);

/* ---- Barriers and broadcasts ----
 *
 * Collective over the scope, within the group if there is one. `root` is among those. */

/* A fence by the members, then a barrier. */
void armci_msg_group_barrier(const ARMCI_Group *group);

void armci_msg_bcast(void *buffer, int bytes, int root);
void armci_msg_brdcst(void *buffer, int bytes, int root);
void armci_msg_bcast_scope(int scope, void *buffer, int bytes, int root);
void armci_msg_group_bcast_scope(int scope, void *buffer, int bytes, int root,
                                 const ARMCI_Group *group);

/* On each node, from its master. */
void armci_msg_clus_brdcst(void *buffer, int bytes);

/* Among the members of `group` on the caller's node, of which there are `members`. */
void armci_grp_clus_brdcst(void *buffer, int bytes, int root, int members,
                           const ARMCI_Group *group);

/* Each rank fills in its own entry of `addresses`, and gets those of the others. `count` is the
 * number of ranks. An address within a block of ARMCI_Malloc can then be used in transfers. */
void armci_exchange_address(void *addresses[], int count);
void armci_exchange_address_grp(void *addresses[], int count, const ARMCI_Group *group);

/* Local. The caller's place in a binary tree over the scope: the root, its parent and its two
 * children, with -1 for those that it lacks. */
void armci_msg_bintree(int scope, int *root, int *up, int *left, int *right);

/* ---- Reductions ----
 *
 * Collective over the scope, within the group if there is one. They combine `count` numbers in
 * place, and all ranks get the same result. `op` is "+", "*", "max", "min", "absmax" or "absmin",
 * or for integers "or", "&", "|", "&&", "||", "band", "bor", "land" or "lor". */

void armci_msg_igop(int *x, int count, const char *op);
void armci_msg_lgop(long *x, int count, const char *op);
void armci_msg_llgop(long long *x, int count, const char *op);
void armci_msg_fgop(float *x, int count, const char *op);
void armci_msg_dgop(double *x, int count, const char *op);
void armci_msg_gop_scope(int scope, void *x, int count, const char *op, int type);
void armci_msg_reduce(void *x, int count, const char *op, int type);
void armci_msg_reduce_scope(int scope, void *x, int count, const char *op, int type);

/* Over each node by itself. */
void armci_msg_clus_igop(int *x, int count, const char *op);
void armci_msg_clus_lgop(long *x, int count, const char *op);
void armci_msg_clus_llgop(long long *x, int count, const char *op);
void armci_msg_clus_fgop(float *x, int count, const char *op);
void armci_msg_clus_dgop(double *x, int count, const char *op);

void armci_msg_group_igop(int *x, int count, const char *op, const ARMCI_Group *group);
void armci_msg_group_lgop(long *x, int count, const char *op, const ARMCI_Group *group);
void armci_msg_group_llgop(long long *x, int count, const char *op, const ARMCI_Group *group);
void armci_msg_group_fgop(float *x, int count, const char *op, const ARMCI_Group *group);
void armci_msg_group_dgop(double *x, int count, const char *op, const ARMCI_Group *group);
void armci_msg_group_gop_scope(int scope, void *x, int count, const char *op, int type,
                               const ARMCI_Group *group);

/* `record` has `bytes` bytes, and starts with a key of `type`. All ranks get the record with the
 * "min" or "max" key among the ranks that contribute; on a tie, that of the lowest rank. A NaN
 * wins either way. If none contributes, each keeps its own. */
void armci_msg_sel(void *record, int bytes, const char *op, int type, int contribute);
void armci_msg_sel_scope(int scope, void *record, int bytes, const char *op, int type,
                         int contribute);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
