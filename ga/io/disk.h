/* One rank's access to a file. All of it is local. */
#ifndef GA_IO_DISK_H
#define GA_IO_DISK_H

#include <limits.h>
#include <mpi.h>
#include <sys/stat.h>

#include "ga/io/text.h"

typedef struct {
    char real[PATH_MAX]; /* absolute, so that it holds on every rank and after a chdir */
    shown_text shown;    /* as the program gave it */
} disk_path;

/* Follows links. The last part of the path needn't exist. */
int path_resolve(disk_path *path, const char *given);
int path_join(disk_path *path, const disk_path *folder, const char *name);

/* A path by which this process opens a descriptor's file anew, even if it has lost its name. */
enum { DESCRIPTOR_PATH_BYTES = 32 };
void path_of_descriptor(char path[DESCRIPTOR_PATH_BYTES], int descriptor);

/* Whether `path` is still a name of the descriptor's file. */
bool path_names(const char *path, int descriptor);

/* Fails with the path, `action` (such as "write") and what errno says. */
#define SYSTEM_FAIL(path, action) (path_explain_errno(path, action), ARMCIX_ERR_FILE)
GRT_COLD void path_explain_errno(const disk_path *path, const char *action);

enum {
    DISK_WRITE = 1,
    DISK_DURABLE = 2, /* closing waits until what was written is on the disk */
    /* pread and pwrite in place of MPI-IO: for headers, and for requests that advance while the
     * program computes. MPI's own advance only inside MPI calls, which our thread may not make. */
    DISK_NO_MPI = 4
};

typedef struct {
    const disk_path *path;
    unsigned flags;
    int descriptor;
    MPI_File handle;
    int64_t unflushed; /* bytes written since the disk was last set to work */
} disk_file;

/* Opens a regular file that exists. */
int disk_open(disk_file *file, const disk_path *path, unsigned flags);

/* The same, for a caller that wants only the descriptor, and will close it. */
int disk_hold(const disk_path *path, unsigned flags, int *descriptor, uint64_t *inode);

/* Reads or writes, as the file was opened for, all of the bytes. */
int disk_move(disk_file *file, int64_t offset, void *data, int64_t bytes);

/* Gives `status`, or if that is 0, its own. */
int disk_close(disk_file *file, int status);

/* Reads up to `limit` bytes from a file's start into memory that the caller frees. */
int disk_read_start(const disk_path *path, int64_t limit, char **bytes, struct stat *facts);

/* Makes a file's size `bytes`. With `reserve`, a lack of space shows now where it can. */
int disk_resize(const disk_path *path, int descriptor, int64_t bytes, bool reserve);

/* Waits until the list of names in the folder that holds `path` is on the disk. */
int disk_sync_parent(const disk_path *path);

#endif
