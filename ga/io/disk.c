#include "ga/io/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "armci/job/job.h"

enum { LARGEST_CALL = 1 << 30, FLUSH_BYTES = 8 << 20 };

/* ---- paths ---- */

void path_explain_errno(const disk_path *path, const char *action) {
    grt_set_message("can't %s it: %s", action, strerror(errno));
    path_blame(path->shown.text);
}

static int join(disk_path *path, const char *folder, const char *name) {
    if (snprintf(path->real, PATH_MAX, "%s/%s", folder, name) < PATH_MAX) return 0;
    errno = ENAMETOOLONG;
    return SYSTEM_FAIL(path, "reach");
}

int path_resolve(disk_path *path, const char *given) {
    path->shown = text_shown(given);
    if (!*given) return GRT_FAIL(ARMCIX_ERR_FILE, "the path is empty");
    if (realpath(given, path->real)) return 0;
    if (errno != ENOENT || strlen(given) >= PATH_MAX) return SYSTEM_FAIL(path, "reach");

    char copy[PATH_MAX], folder[PATH_MAX];
    struct stat link;
    if (!lstat(given, &link)) return FILE_FAIL(given, "it is a link to something that is missing");
    size_t bytes = strlen(given) + 1;
    const char *parent = dirname(memcpy(copy, given, bytes));
    if (!realpath(parent, folder))
        return FILE_FAIL(given, "its folder \"%s\" doesn't exist", text_shown(parent).text);
    return join(path, folder, basename(memcpy(copy, given, bytes)));
}

int path_join(disk_path *path, const disk_path *folder, const char *name) {
    char whole[PATH_MAX];
    snprintf(whole, sizeof whole, "%s/%s", folder->shown.text, name);
    path->shown = text_shown(whole);
    return join(path, folder->real, name);
}

void path_of_descriptor(char path[DESCRIPTOR_PATH_BYTES], int descriptor) {
    snprintf(path, DESCRIPTOR_PATH_BYTES, "/proc/self/fd/%d", descriptor);
}

bool path_names(const char *path, int descriptor) {
    struct stat held, named;
    return !fstat(descriptor, &held) && !lstat(path, &named) && held.st_ino == named.st_ino;
}

/* ---- data ---- */

static int check_regular(const disk_file *file, struct stat *facts) {
    if (fstat(file->descriptor, facts)) return SYSTEM_FAIL(file->path, "examine");
    if (S_ISREG(facts->st_mode)) return 0;
    return FILE_FAIL(file->path->shown.text, "it is %s",
                     S_ISDIR(facts->st_mode) ? "a folder" : "not a regular file");
}

static int mpi_failure(const disk_file *file, const char *action, int code) {
    char cause[MPI_MAX_ERROR_STRING];
    int length, class;
    MPI_Error_class(code, &class);
    MPI_Error_string(class, cause, &length);
    return FILE_FAIL(file->path->shown.text, "MPI can't %s it: %s", action, cause);
}

/* MPI gets the descriptor's name, since it would take what precedes a colon for a file system. */
static int open_with_mpi(disk_file *file) {
    char name[DESCRIPTOR_PATH_BYTES];
    path_of_descriptor(name, file->descriptor);
    int mode = file->flags & DISK_WRITE ? MPI_MODE_RDWR : MPI_MODE_RDONLY;
    MPI_File handle;
    int code = MPI_File_open(MPI_COMM_SELF, name, mode, MPI_INFO_NULL, &handle);
    if (code) return mpi_failure(file, "open", code);
    file->handle = handle;
    MPI_File_set_errhandler(handle, MPI_ERRORS_RETURN);
    return 0;
}

static int open_examined(disk_file *file, const disk_path *path, unsigned flags,
                         struct stat *facts) {
    *file = (disk_file){.path = path, .flags = flags, .handle = MPI_FILE_NULL};
    int mode = flags & DISK_WRITE ? O_RDWR : O_RDONLY;
    file->descriptor = open(path->real, mode | O_CLOEXEC | O_NONBLOCK); /* a pipe would block */
    if (file->descriptor < 0) return SYSTEM_FAIL(path, "open");
    int status = check_regular(file, facts);
    if (!status && !(flags & DISK_NO_MPI)) status = open_with_mpi(file);
    if (status) close(file->descriptor);
    return status;
}

/* The first rank has seen the file by now, so if it is missing, this node sees another disk. */
static int open_shared(disk_file *file, const disk_path *path, unsigned flags, struct stat *facts) {
    int status = open_examined(file, path, flags, facts);
    if (!status || grt_job.nodes == 1 || !access(path->real, F_OK)) return status;
    return GRT_FAIL(status, "%s, on the node of rank %d; all ranks must share its folder",
                    ARMCIX_Error_message(), grt_job.rank);
}

int disk_open(disk_file *file, const disk_path *path, unsigned flags) {
    struct stat facts;
    return open_shared(file, path, flags, &facts);
}

int disk_hold(const disk_path *path, unsigned flags, int *descriptor, uint64_t *inode) {
    disk_file file;
    struct stat facts = {0};
    GRT_TRY(open_shared(&file, path, flags | DISK_NO_MPI, &facts));
    *descriptor = file.descriptor;
    *inode = facts.st_ino;
    return 0;
}

/* Gives the count of bytes moved. MPI tells of a full disk by a short count and errno alone. */
static int64_t move_some(const disk_file *file, int64_t offset, char *data, int bytes) {
    bool writing = file->flags & DISK_WRITE;
    if (file->handle == MPI_FILE_NULL)
        return writing ? pwrite(file->descriptor, data, bytes, offset)
                       : pread(file->descriptor, data, bytes, offset);
    MPI_Status outcome;
    int moved;
    int code = writing ? MPI_File_write_at(file->handle, offset, data, bytes, MPI_BYTE, &outcome)
                       : MPI_File_read_at(file->handle, offset, data, bytes, MPI_BYTE, &outcome);
    if (code) {
        if (!errno) errno = EIO;
        return -1;
    }
    MPI_Get_count(&outcome, MPI_BYTE, &moved);
    return moved;
}

int disk_move(disk_file *file, int64_t offset, void *data, int64_t bytes) {
    for (int64_t done = 0; done < bytes;) {
        errno = 0;
        int64_t moved = move_some(file, offset + done, (char *)data + done,
                                  (int)grt_min(bytes - done, LARGEST_CALL));
        if (moved > 0)
            done += moved;
        else if (!errno)
            return FILE_FAIL(file->path->shown.text, "it is truncated, before byte %" PRId64,
                             offset + done);
        else if (errno != EINTR)
            return SYSTEM_FAIL(file->path, file->flags & DISK_WRITE ? "write" : "read");
    }
    /* The disk works while we copy, instead of starting when we are done. */
    if (file->flags & DISK_DURABLE && (file->unflushed += bytes) >= FLUSH_BYTES) {
        sync_file_range(file->descriptor, offset + bytes - grt_min(offset + bytes, file->unflushed),
                        file->unflushed, SYNC_FILE_RANGE_WRITE);
        file->unflushed = 0;
    }
    return 0;
}

int disk_close(disk_file *file, int status) {
    int code = file->handle == MPI_FILE_NULL ? 0 : MPI_File_close(&file->handle);
    if (code && !status) status = mpi_failure(file, "close", code);
    if (!status && file->flags & DISK_DURABLE && fsync(file->descriptor))
        status = SYSTEM_FAIL(file->path, "write");
    if (close(file->descriptor) && !status) status = SYSTEM_FAIL(file->path, "write");
    return status;
}

int disk_read_start(const disk_path *path, int64_t limit, char **bytes, struct stat *facts) {
    disk_file file;
    *bytes = NULL;
    GRT_TRY(open_examined(&file, path, DISK_NO_MPI, facts));
    int64_t length = grt_min(limit, facts->st_size);
    *bytes = grt_new(length + 1, 1);
    return disk_close(&file, disk_move(&file, 0, *bytes, length));
}

int disk_resize(const disk_path *path, int descriptor, int64_t bytes, bool reserve) {
    if (reserve && !fallocate(descriptor, 0, 0, bytes)) return 0;
    bool refused = reserve && (errno == ENOSPC || errno == EDQUOT);
    if (!refused && !ftruncate(descriptor, bytes)) return 0;
    return FILE_FAIL(path->shown.text, "can't make room for %s: %s",
                     grt_describe_size((double)bytes).text, strerror(errno));
}

int disk_sync_parent(const disk_path *path) {
    disk_path copy = *path;
    int folder = open(dirname(copy.real), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return errno == EACCES ? 0 : SYSTEM_FAIL(path, "open the folder of");
    /* Some file systems have no way to sync a folder. */
    int status = fsync(folder) && errno != EINVAL ? SYSTEM_FAIL(path, "sync the folder of") : 0;
    close(folder);
    return status;
}
