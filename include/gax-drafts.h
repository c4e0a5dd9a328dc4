/* Files and folders in a format of the program's own, which appear whole or not at all. A draft has
 * a hidden name beside its target, and takes the target's place when it is closed. The calls are
 * local: one rank keeps the draft, and any may write to its path. */
#ifndef GARRAY_GAX_DRAFTS_H
#define GARRAY_GAX_DRAFTS_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct GAX_Draft GAX_Draft;

/* Makes an empty file or folder, with the permissions of what it will replace, and removes the
 * drafts that killed jobs left for that path. A file may be opened again and truncated. */
int GAX_Draft_open(const char *path, int is_folder, GAX_Draft **draft);

/* An absolute path, which is valid until the draft is closed. */
const char *GAX_Draft_path(const GAX_Draft *draft);

/* With `keep`, syncs the draft to the disk and puts it in the target's place; all that was in a
 * folder there is then removed. Without, or after a failure, removes the draft. All writers must
 * have closed their files. */
int GAX_Draft_close(GAX_Draft *draft, int keep);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
