#include "ga/io/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "ga/io/checksum.h"

#define ACCESS_LIST "system.posix_acl_access"

enum { MOST_DRAFTS = 1000 };

bool draft_locked_by_another(int descriptor) {
    return flock(descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
}

static bool claim(int descriptor, const char *path) {
    return !draft_locked_by_another(descriptor) && path_names(path, descriptor);
}

static void remove_if_abandoned(const char *path) {
    int descriptor = open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return;
    if (claim(descriptor, path)) unlink(path);
    close(descriptor);
}

/* A target's drafts have fixed names, so that each save clears away what a killed one left. */
static int create(draft *d, mode_t mode) {
    const char *real = d->target.real, *name = strrchr(real, '/') + 1;
    for (int number = 0; number < MOST_DRAFTS; number++) {
        errno = ENAMETOOLONG;
        if (snprintf(d->path.real, PATH_MAX, "%.*s.garray-%08" PRIx32 "-%d.partial",
                     (int)(name - real), real, checksum_of(name, (int64_t)strlen(name)),
                     number) >= PATH_MAX)
            break;
        remove_if_abandoned(d->path.real);
        d->descriptor = open(d->path.real, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (d->descriptor < 0 && errno != EEXIST) break;
        if (d->descriptor < 0) continue;
        if (claim(d->descriptor, d->path.real)) return 0;
        close(d->descriptor);
    }
    return SYSTEM_FAIL(&d->target, "create");
}

/* With an access list, a mode's bits for the group are the most that anybody on the list may do. So
 * they are safe to copy only along with it, and with none that the folder handed down. */
static bool copy_access_list(const draft *d) {
    char *list = grt_new(XATTR_SIZE_MAX, 1);
    ssize_t bytes = getxattr(d->target.real, ACCESS_LIST, list, XATTR_SIZE_MAX);
    bool copied = bytes > 0 && !fsetxattr(d->descriptor, ACCESS_LIST, list, bytes, 0);
    free(list);
    if (bytes > 0) return copied;
    return !fremovexattr(d->descriptor, ACCESS_LIST) || errno == ENODATA || errno == ENOTSUP;
}

/* Where the old group can't be kept, its rights don't pass to another. */
static void copy_permissions(const draft *d, const struct stat *old) {
    bool same_group = !fchown(d->descriptor, old->st_uid, old->st_gid) ||
                      !fchown(d->descriptor, (uid_t)-1, old->st_gid);
    mode_t kept = same_group && copy_access_list(d) ? 0777 : 0707;
    fchmod(d->descriptor, (old->st_mode & kept) | 0600);
}

int draft_open(draft *d, const disk_path *target) {
    struct stat old;
    *d = (draft){.path.shown = target->shown, .target = *target};
    if (stat(target->real, &old)) return create(d, 0666);

    /* A rename needs no leave from the file that it replaces, so we ask what a write would. */
    disk_file file;
    GRT_TRY(disk_open(&file, target, DISK_WRITE | DISK_NO_MPI));
    GRT_TRY(disk_close(&file, 0));
    GRT_TRY(create(d, 0600));
    copy_permissions(d, &old);
    return 0;
}

int draft_write(draft *d, const void *data, int64_t bytes, bool durable) {
    disk_file file;
    GRT_TRY(disk_open(&file, &d->path, DISK_WRITE | DISK_NO_MPI | (durable ? DISK_DURABLE : 0)));
    return disk_close(&file, disk_move(&file, 0, (void *)data, bytes));
}

int draft_close(draft *d, int status, bool durable) {
    bool ours = path_names(d->path.real, d->descriptor);
    if (!status && !ours)
        status = FILE_FAIL(d->target.shown.text, "another job was saving it at the same time");
    if (!status && rename(d->path.real, d->target.real))
        status = SYSTEM_FAIL(&d->target, "replace");
    d->published = !status;
    if (status && ours) unlink(d->path.real);
    close(d->descriptor);
    return !status && durable ? disk_sync_parent(&d->target) : status;
}
