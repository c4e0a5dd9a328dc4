/* SF: scratch files that all ranks read and write at byte offsets, on a shared file system.
 *
 * Calls return 0, or a code that SF_Errmsg explains. A rank sees another's writes once the writer
 * has waited for them and both have synchronized. On NFS, each transfer locks its pages for that,
 * which needs a mount with locks. No call is thread-safe. */
#ifndef GARRAY_SF_H
#define GARRAY_SF_H

#include "typesf2c.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef double SFsize_t;

/* Collective over the default group. A file that exists keeps its contents. The three sizes are
 * hints, which are not needed here. SF_Create_suffix adds ".SUFFIX" to the name. SF_Destroy also
 * removes the file. */
int SF_Create(const char *name, SFsize_t hard_limit, SFsize_t soft_limit, SFsize_t request_size,
              int *file);
int SF_Create_suffix(const char *name, SFsize_t hard_limit, SFsize_t soft_limit,
                     SFsize_t request_size, int *file, int suffix);
int SF_Destroy(int file);

/* The rest are not collective. SF_Close keeps the file and its handle for a later SF_Open. SF_Rwtor
 * opens it again for reading only. */
int SF_Open(int file);
int SF_Close(int file);
int SF_Rwtor(int file);
/* Returns when the caller's writes are on the disk. */
int SF_Fsync(int file);

/* The transfer is complete after SF_Wait or SF_Waitall. */
int SF_Write(int file, SFsize_t offset, SFsize_t bytes, const char *buffer, int *request);
int SF_Read(int file, SFsize_t offset, SFsize_t bytes, char *buffer, int *request);
int SF_Wait(int *request);
int SF_Waitall(int *requests, int count);

/* `message` has room for 80 characters. */
void SF_Errmsg(int code, char *message);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
