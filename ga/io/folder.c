#include "ga/io/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "ga/io/draft.h"

#define GENERATION "garray-generation-"
#define LOCK_NAME ".garray-lock"

enum { NO_GENERATION = 0, GENERATION_DIGITS = 18 };

int folder_file(disk_path *path, const disk_path *folder, int64_t generation, const char *file) {
    char name[sizeof GENERATION + 24 + MANIFEST_FILE_BYTES];
    snprintf(name, sizeof name, GENERATION "%" PRId64 "%s%s", generation, *file ? "/" : "", file);
    return path_join(path, folder, name);
}

int folder_read_manifest(const disk_path *folder, char **text, int64_t *bytes) {
    disk_path path;
    struct stat facts;
    *text = NULL;
    GRT_TRY(path_join(&path, folder, MANIFEST_NAME));
    if (lstat(path.real, &facts) && errno == ENOENT) return 0;
    GRT_TRY(disk_read_start(&path, MANIFEST_LIMIT, text, &facts));
    *bytes = facts.st_size;
    if (*bytes <= MANIFEST_LIMIT) return 0;
    return FILE_FAIL(path.shown.text, "it is larger than the limit of %s for a manifest",
                     grt_describe_size(MANIFEST_LIMIT).text);
}

/* ---- generations ---- */

static int64_t generation_named(const char *name) {
    if (strncmp(name, GENERATION, strlen(GENERATION)) != 0) return NO_GENERATION;
    const char *digits = name + strlen(GENERATION);
    size_t count = strspn(digits, "0123456789");
    return digits[count] || count > GENERATION_DIGITS ? NO_GENERATION : strtoll(digits, NULL, 10);
}

/* Follows no link, and leaves whatever isn't ours. What can't be removed is tried again later. */
static void remove_generation(const disk_path *folder, int64_t generation) {
    disk_path path;
    if (folder_file(&path, folder, generation, "")) return;
    int descriptor = open(path.real, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *extension = strrchr(entry->d_name, '.');
        if (extension && !strcmp(extension, ".npy")) unlinkat(descriptor, entry->d_name, 0);
    }
    closedir(listing);
    rmdir(path.real);
}

/* Removes all generations but `kept`, unless that is negative. Gives the highest that there was. */
static int64_t sweep(const disk_path *folder, int64_t kept) {
    int64_t highest = grt_max(kept, 0);
    DIR *listing = opendir(folder->real);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        int64_t generation = generation_named(entry->d_name);
        highest = grt_max(highest, generation);
        if (generation != NO_GENERATION && kept >= 0 && generation != kept)
            remove_generation(folder, generation);
    }
    if (listing) closedir(listing);
    return highest;
}

/* -1 if the manifest can't be read: then any generation may be of use to somebody. */
static int64_t live_generation(const disk_path *folder) {
    char *text;
    int64_t bytes = 0, generation = -1;
    manifest m = {0};
    if (!folder_read_manifest(folder, &text, &bytes) && (!text || !manifest_parse(text, bytes, &m)))
        generation = m.generation;
    manifest_free(&m);
    free(text);
    return generation;
}

static int add_generation(checkpoint_folder *folder) {
    disk_path path;
    if (draft_locked_by_another(folder->lock))
        return PATH_FAIL(folder->path.shown.text, ARMCIX_ERR_STATE,
                         "another checkpoint is still being written there");
    folder->generation = sweep(&folder->path, live_generation(&folder->path)) + 1;
    GRT_TRY(folder_file(&path, &folder->path, folder->generation, ""));
    return mkdir(path.real, 0777) ? SYSTEM_FAIL(&path, "create") : 0;
}

int folder_open(checkpoint_folder *folder, const char *path) {
    disk_path lock;
    GRT_TRY(path_resolve(&folder->path, path));
    if (!mkdir(folder->path.real, 0777))
        GRT_TRY(disk_sync_parent(&folder->path));
    else if (errno != EEXIST)
        return SYSTEM_FAIL(&folder->path, "create");

    GRT_TRY(path_join(&lock, &folder->path, LOCK_NAME));
    folder->lock = open(lock.real, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (folder->lock < 0) return SYSTEM_FAIL(&folder->path, "write in");
    int status = add_generation(folder);
    if (status) close(folder->lock);
    return status;
}

/* The names of the new files, and of their folder, reach the disk before the manifest does. */
static int publish(const checkpoint_folder *folder, const char *text, int64_t bytes, draft *d) {
    disk_path path;
    GRT_TRY(folder_file(&path, &folder->path, folder->generation, "any"));
    GRT_TRY(disk_sync_parent(&path));
    GRT_TRY(path_join(&path, &folder->path, MANIFEST_NAME));
    GRT_TRY(disk_sync_parent(&path));
    GRT_TRY(draft_open(d, &path));
    return draft_close(d, draft_write(d, text, bytes, true), true);
}

int folder_close(checkpoint_folder *folder, const manifest *m, int status) {
    char *text = NULL;
    int64_t bytes = 0;
    draft d = {0};
    if (!status) status = manifest_format(m, &text, &bytes);
    if (!status) status = publish(folder, text, bytes, &d);
    if (!status) sweep(&folder->path, folder->generation);
    if (!d.published) remove_generation(&folder->path, folder->generation);
    free(text);
    flock(folder->lock, LOCK_UN); /* a forked child may have the descriptor too */
    close(folder->lock);
    return status;
}
