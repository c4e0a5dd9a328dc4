/* A model of a cluster's file systems, for the files in the tests' folder. It takes the place of
 * open, close, pwrite, fsync, flock and statfs: extend it if the library comes to use other calls.
 *
 * As NFS, with each rank a client of its own:
 * - A write to part of a page reads that page, and all of it goes back at fsync or close. Linux
 *   skips the read in some cases, such as O_WRONLY with the page not cached; the model never does.
 * - flock is a byte-range lock on the whole file, as flock(2) says.
 * - Except on the first rank, a name keeps leading to the file that it first led to, as long as
 * that exists: "Directory entry caching" in nfs(5). */
#ifndef TESTS_IO_CLUSTER_MODEL_H
#define TESTS_IO_CLUSTER_MODEL_H

#include <dlfcn.h>
#include <stdbool.h>
#include <unistd.h>

/* The C library's own definition of a call. */
#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* Takes the current folder as the tests'. */
void cluster_start(bool as_nfs);
bool cluster_is_nfs(void);

/* Of the subfolders disk0, disk1 and so on, this rank then finds files only in that one. -1 shows
 * them all again. */
void cluster_use_disk(int disk);

/* Who has written what since the last call, apart from the start of a file. Collective. */
typedef struct {
    int shared_pages; /* that more than one rank wrote to */
    int writers, writes;
} cluster_writes;
cluster_writes cluster_count_writes(void);

/* For faults.c, which defines those two calls. */
ssize_t cluster_pwrite(int fd, const void *data, size_t bytes, off_t offset);
int cluster_fsync(int fd);

#endif
