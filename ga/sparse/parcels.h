/* An exchange in which each rank sends data to any ranks, and none knows its senders. Nobody keeps
 * a table of the pairs: a sender claims room at its target with one atomic sum, and then puts. */
#ifndef GA_SPARSE_PARCELS_H
#define GA_SPARSE_PARCELS_H

#include "armci/memory/heap.h"
#include "ga/sparse/rows.h"

typedef struct {
    int rank;   /* the target, or after the exchange the sender */
    char *data; /* aligned for any number, once it has arrived */
    int64_t bytes;
} parcel;

typedef struct {
    int count;
    parcel *parcels; /* by sender */
    grt_segment *segment;
} inbox;

/* Collective; `status` is the caller's own. A rank sends at most one parcel to each other. Closing
 * is collective too, and may follow a failure. */
GRT_STATUS parcels_exchange(grt_group *group, int status, const parcel sent[], int count,
                            inbox *in);
void inbox_close(inbox *in);

/* A parcel of rows, with room for so many, whose data the caller frees. `list` is for appending. */
GRT_STATUS parcel_for_rows(parcel *p, const row_list *model, int64_t runs, int64_t entries,
                           row_list *list);
row_list parcel_rows(const parcel *p, const row_list *model);

#endif
