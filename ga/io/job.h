/* The one path between arrays and files. A job is a rank's part in moving a patch to or from a
 * section of a .npy file. The ranks of the array's group each run the same job, between two syncs,
 * and need no word with one another: each works out its share, and moves it in bounded chunks. */
#ifndef GA_IO_JOB_H
#define GA_IO_JOB_H

#include "ga/core/array.h"
#include "ga/core/progress.h"
#include "ga/io/checksum.h"
#include "ga/io/disk.h"
#include "ga/io/npy.h"

typedef struct {
    disk_path path;
    npy_header header;
    uint64_t inode; /* as the rank that looked at it saw it */
} npy_file;

enum { JOB_BUFFER_BYTES = 1 << 20 };

typedef struct {
    const npy_file *file;
    box section; /* by the file's axes */
    const array *array;
    box patch;
    bool transposed; /* the file's axes are the array's in reverse */

    /* DISK_*. With DISK_NO_MPI, the job touches only this node's memory, and any thread may run it.
     * With DISK_DURABLE, it writes a whole file, header and all. */
    unsigned flags;
    bool summed;          /* `sum` is wanted */
    int64_t buffer_bytes; /* 0 for JOB_BUFFER_BYTES */
    int movers;           /* the most ranks that share it by the file's order; 0 for all */

    checksum sum;
    _Atomic int64_t done, share; /* elements */
} job;

/* A patch as a file sees it, and the other way around. */
box job_orient(const box *b, bool transposed);

/* How a job presents itself to the program. */
progress job_progress(const job *j);

/* Local. `p` may be NULL. */
int job_run(job *j, progress *p);

#endif
