/* A checkpoint's folder, as one rank keeps it. The manifest names a generation: a folder of .npy
 * files. A new generation is written beside the old, and counts from the moment that its manifest
 * is renamed into place. All calls are local. */
#ifndef GA_IO_FOLDER_H
#define GA_IO_FOLDER_H

#include "ga/io/disk.h"
#include "ga/io/manifest.h"

#define MANIFEST_NAME "checkpoint.manifest"

typedef struct {
    disk_path path;
    int64_t generation; /* the one being written */
    int lock;
} checkpoint_folder;

/* Makes the folder if need be, keeps other writers out, and makes an empty generation. After a
 * success, folder_close must follow. */
int folder_open(checkpoint_folder *folder, const char *path);

/* If `status` is 0, `m` becomes the folder's checkpoint. Whichever generation lost is removed. */
int folder_close(checkpoint_folder *folder, const manifest *m, int status);

/* The path of a file of a generation. */
int folder_file(disk_path *path, const disk_path *folder, int64_t generation, const char *file);

/* The text of the manifest, for the caller to free; NULL if there is none. */
int folder_read_manifest(const disk_path *folder, char **text, int64_t *bytes);

#endif
