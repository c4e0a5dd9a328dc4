#include "ga/companions/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "armci/job/wait.h"

static file_entry *files;
static int capacity;

int file_status(int64_t result) { return result < 0 ? -errno : 0; }

bool file_is_offset(double value) { return value >= 0 && value < 0x1p62; }

int file_add(file_kind kind, const char *name, file_opener *opener, int how, int *handle) {
    int slot = 0;
    while (slot < capacity && files[slot].kind != FILE_UNUSED) slot++;
    if (slot == capacity) {
        file_entry *grown = realloc(files, (capacity + 1) * sizeof *grown);
        if (!grown) return -ENOMEM;
        files = grown;
        files[capacity++].kind = FILE_UNUSED;
    }
    char *copy = strdup(name);
    if (!copy) return -ENOMEM;
    files[slot] = (file_entry){.kind = kind, .name = copy, .descriptor = -1};
    int status = opener(&files[slot], how);
    if (status)
        file_remove(&files[slot]);
    else
        *handle = slot;
    return status;
}

file_entry *file_find(file_kind kind, int handle) {
    return handle >= 0 && handle < capacity && files[handle].kind == kind ? &files[handle] : NULL;
}

int file_remove(file_entry *file) {
    int status = file_close(file);
    free(file->name);
    file->kind = FILE_UNUSED;
    return status;
}

int file_open(file_entry *file, int flags) {
    file->readable = (flags & O_ACCMODE) != O_WRONLY;
    file->writable = (flags & O_ACCMODE) != O_RDONLY;
    file->descriptor = open(file->name, flags | O_CLOEXEC, 0666);
    return file_status(file->descriptor);
}

int file_close(file_entry *file) {
    int status = file->descriptor < 0 ? 0 : file_status(close(file->descriptor));
    file->descriptor = -1;
    return status;
}

static int check_transfer(const file_entry *file, bool writing, double offset, double bytes) {
    if (!file) return FILE_BAD_HANDLE;
    if (file->descriptor < 0) return FILE_CLOSED;
    if (writing && !file->writable) return FILE_NOT_WRITABLE;
    if (!writing && !file->readable) return FILE_NOT_READABLE;
    if (!file_is_offset(offset)) return FILE_BAD_OFFSET;
    if (!file_is_offset(bytes)) return FILE_BAD_SIZE;
    if (writing && file->limit && offset + bytes > (double)file->limit) return FILE_FULL;
    return 0;
}

static int transfer(file_entry *file, bool writing, double offset, char *buffer, double bytes) {
    int status = check_transfer(file, writing, offset, bytes);
    if (status) return status;
    double start = grt_now();
    for (size_t done = 0, total = (size_t)bytes; done < total;) {
        off_t at = (off_t)offset + (off_t)done;
        ssize_t moved = writing ? pwrite(file->descriptor, buffer + done, total - done, at)
                                : pread(file->descriptor, buffer + done, total - done, at);
        if (moved == 0) return FILE_END;
        if (moved < 0 && errno != EINTR) return -errno;
        if (moved > 0) done += moved;
    }
    file_traffic *traffic = writing ? &file->writes : &file->reads;
    traffic->calls++;
    traffic->bytes += bytes;
    traffic->seconds += grt_now() - start;
    return 0;
}

int file_read(file_entry *file, double offset, void *buffer, double bytes) {
    return transfer(file, false, offset, buffer, bytes);
}

int file_write(file_entry *file, double offset, const void *buffer, double bytes) {
    return transfer(file, true, offset, (char *)buffer, bytes);
}

static const char *explanation(int status) {
    switch (status) {
    case 0: return "no error";
    case FILE_END: return "the read passes the end of the file";
    case FILE_BAD_HANDLE: return "the handle is not that of an open file";
    case FILE_BAD_MODE: return "the mode is not EAF_R, EAF_W, EAF_RW or a size in MiB";
    case FILE_BAD_OFFSET: return "the offset is negative, too large or not a number";
    case FILE_BAD_SIZE: return "the size is negative, too large or not a number";
    case FILE_CLOSED: return "the file is closed";
    case FILE_NOT_READABLE: return "the file is open for writing only";
    case FILE_NOT_WRITABLE: return "the file is open for reading only";
    case FILE_FULL: return "the file in memory would outgrow the size that it was opened with";
    default: return status < 0 ? strerror(-status) : "not a status of EAF or SF";
    }
}

void file_explain(int status, char *message) {
    snprintf(message, FILE_MESSAGE_SIZE, "%s", explanation(status));
}
