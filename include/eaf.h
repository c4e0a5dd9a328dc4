/* EAF: files that one rank reads and writes at byte offsets.
 *
 * No call is collective or thread-safe. Calls return 0, or a code that EAF_Errmsg explains. */
#ifndef GARRAY_EAF_H
#define GARRAY_EAF_H

#include <stdio.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define EAF_RW (-1)
#define EAF_W (-2)
#define EAF_R (-3)

typedef double eaf_off_t;

/* `mode` is EAF_R, EAF_RW (which creates a missing file) or EAF_W (which also empties an existing
 * one). A positive mode opens a file in memory, of that many MiB at most, which lasts until
 * EAF_Delete. */
int EAF_Open(const char *name, int mode, int *file);
int EAF_Close(int file);
/* A file that does not exist counts as deleted. */
int EAF_Delete(const char *name);

int EAF_Write(int file, eaf_off_t offset, const void *buffer, size_t bytes);
int EAF_Read(int file, eaf_off_t offset, void *buffer, size_t bytes);
/* Whether `code` says that a read passed the end of the file. */
int EAF_Eof(int code);

/* The transfer is complete after EAF_Wait, or once EAF_Probe sets `pending` to 0. Here it already
 * is on return, and the system writes behind and reads ahead. */
int EAF_Awrite(int file, eaf_off_t offset, const void *buffer, size_t bytes, int *request);
int EAF_Aread(int file, eaf_off_t offset, void *buffer, size_t bytes, int *request);
int EAF_Wait(int file, int request);
int EAF_Probe(int request, int *pending);

int EAF_Length(int file, eaf_off_t *length);
int EAF_Truncate(int file, eaf_off_t length);

/* The free space, in MiB, and the kind of the file system that holds `path` or would hold it. */
int EAF_Stat(const char *path, long *free_mib, char *kind, int kind_size);

/* Prints the file's counts, bytes and times on standard output. */
void EAF_Print_stats(int file);
/* `message` has room for 80 characters. */
void EAF_Errmsg(int code, char *message);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
