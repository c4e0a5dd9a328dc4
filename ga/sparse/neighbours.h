/* The plan of a product's exchange: which elements of a vector each rank needs of which other. It
 * is made once for an array's pattern. */
#ifndef GA_SPARSE_NEIGHBOURS_H
#define GA_SPARSE_NEIGHBOURS_H

#include "ga/sparse/sparse.h"

typedef struct {
    int rank;
    bool on_node;
    int64_t count;
    int64_t *columns; /* rising, and counted from their owner's first */
    char *values;     /* room for those elements, of one vector after another */
} neighbour;

typedef struct {
    int count;
    neighbour *each;
} neighbour_list;

typedef struct neighbours {
    neighbour_list sources; /* by block. This rank's own block has no columns listed */
    neighbour_list readers; /* whose blocks have this rank's columns, by rank */
    index_list positions;   /* of each stored entry's column, in the list of its source */
    int64_t room;           /* vectors that the buffers hold */
    MPI_Request *requests;
    int pending;
} neighbours;

/* Makes the plan unless there is one, with buffers for so many vectors. Collective if it has
 * anything to do. */
GRT_STATUS neighbours_prepare(sparse *s, int64_t vectors);
void neighbours_free(neighbours *n);

/* Block `i` for a vector that holds only the elements that its source lists. */
placed_rows neighbours_compact_block(const sparse *s, int i);

/* Start to move so many vectors' values of one neighbour. Each must meet its counterpart. */
void neighbours_send(const sparse *s, const neighbour *to, int64_t vectors);
void neighbours_receive(const sparse *s, const neighbour *from, int64_t vectors);

/* Lets those go on, and waits for them. */
void neighbours_progress(neighbours *n);
void neighbours_wait(neighbours *n);

#endif
