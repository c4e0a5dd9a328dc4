/* A file that takes another's place whole or not at all: it is written under a hidden name in the
 * same folder, and then renamed. One rank keeps the draft; others may write to `draft.path`. */
#ifndef GA_IO_DRAFT_H
#define GA_IO_DRAFT_H

#include "ga/io/disk.h"

typedef struct {
    disk_path path; /* messages show the target */
    disk_path target;
    int descriptor; /* holds the lock that tells a live draft from what a killed job left */
    bool published;
} draft;

/* Makes an empty draft. After a success, draft_close must follow. */
int draft_open(draft *d, const disk_path *target);

/* Writes its first bytes. */
int draft_write(draft *d, const void *data, int64_t bytes, bool durable);

/* If `status` is 0, the draft takes the target's place; if not, it is removed. */
int draft_close(draft *d, int status, bool durable);

/* Whether another process holds a file's lock. If not, the descriptor now does. */
bool draft_locked_by_another(int descriptor);

#endif
