#include "tests/io/cluster_model.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "tests/io/support.h"

enum { PAGE = 4096, COUNTED_PAGES = 4096, CACHED_NAMES = 32 };

typedef struct dirty_page {
    int fd;
    off_t start;
    ssize_t length;
    char bytes[PAGE];
    struct dirty_page *next;
} dirty_page;

static char folder[PATH_MAX];
static atomic_bool started, nfs;
static atomic_int own_disk = -1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static dirty_page *dirty;
static int written[COUNTED_PAGES], writes;
static struct {
    char path[PATH_MAX];
    int file;
} names[CACHED_NAMES];
static int name_count;

void cluster_start(bool as_nfs) {
    CHECK(getcwd(folder, sizeof folder));
    nfs = as_nfs;
    started = true;
}

bool cluster_is_nfs(void) { return nfs; }
void cluster_use_disk(int disk) { own_disk = disk; }

typedef struct {
    char text[32];
} link_path;

static link_path link_of(int fd) {
    link_path link;
    snprintf(link.text, sizeof link.text, "/proc/self/fd/%d", fd);
    return link;
}

static bool is_inside(const char *path) {
    return started && !strncmp(path, folder, strlen(folder));
}

static bool leads_inside(const char *link) {
    char path[PATH_MAX] = "";
    return started && readlink(link, path, sizeof path - 1) > 0 && is_inside(path);
}

/* ---- pages ---- */

static dirty_page *find_page(int fd, off_t start) {
    dirty_page *page = dirty;
    while (page && (page->fd != fd || page->start != start)) page = page->next;
    return page;
}

static dirty_page *read_page(int fd, off_t start) {
    dirty_page *page = calloc(1, sizeof *page);
    int readable = NEXT(open)(link_of(fd).text, O_RDONLY);
    page->fd = fd, page->start = start, page->next = dirty;
    page->length = pread(readable, page->bytes, PAGE, start);
    CHECK(page->length >= 0);
    NEXT(close)(readable);
    return dirty = page;
}

static void write_to_pages(int fd, const char *data, off_t first, off_t end) {
    for (off_t at = first, bytes; at < end; at += bytes, data += bytes) {
        off_t within = at % PAGE;
        bytes = end - at < PAGE - within ? end - at : PAGE - within;
        dirty_page *page = find_page(fd, at - within);
        if (!page && bytes == PAGE) {
            CHECK_EQ(NEXT(pwrite)(fd, data, PAGE, at), PAGE);
            continue;
        }
        if (!page) page = read_page(fd, at - within);
        memcpy(page->bytes + within, data, bytes);
        if (page->length < within + bytes) page->length = within + bytes;
    }
}

ssize_t cluster_pwrite(int fd, const void *data, size_t bytes, off_t offset) {
    if (!leads_inside(link_of(fd).text)) return NEXT(pwrite)(fd, data, bytes, offset);
    off_t end = offset + (off_t)bytes;
    pthread_mutex_lock(&lock);
    writes += offset != 0;
    for (off_t page = offset / PAGE; offset && page * PAGE < end && page < COUNTED_PAGES; page++)
        written[page] = 1;
    if (nfs) write_to_pages(fd, data, offset, end);
    pthread_mutex_unlock(&lock);
    return nfs ? (ssize_t)bytes : NEXT(pwrite)(fd, data, bytes, offset);
}

static void write_back(int fd) {
    if (!nfs) return;
    pthread_mutex_lock(&lock);
    for (dirty_page **link = &dirty, *page; (page = *link);) {
        if (page->fd != fd) {
            link = &page->next;
            continue;
        }
        CHECK_EQ(NEXT(pwrite)(fd, page->bytes, page->length, page->start), page->length);
        *link = page->next;
        free(page);
    }
    pthread_mutex_unlock(&lock);
}

int cluster_fsync(int fd) {
    write_back(fd);
    return NEXT(fsync)(fd);
}

int close(int fd) {
    write_back(fd);
    return NEXT(close)(fd);
}

cluster_writes cluster_count_writes(void) {
    int totals[] = {writes > 0, writes};
    GA_Igop(totals, 2, "+");
    GA_Igop(written, COUNTED_PAGES, "+");
    cluster_writes counted = {.writers = totals[0], .writes = totals[1]};
    for (int page = 0; page < COUNTED_PAGES; page++) counted.shared_pages += written[page] > 1;
    memset(written, 0, sizeof written);
    writes = 0;
    return counted;
}

/* ---- locks ---- */

int statfs(const char *path, struct statfs *facts) {
    int status = NEXT(statfs)(path, facts);
    if (!status && nfs && (is_inside(path) || leads_inside(path))) facts->f_type = NFS_SUPER_MAGIC;
    return status;
}

int flock(int fd, int operation) {
    if (!nfs || !leads_inside(link_of(fd).text)) return NEXT(flock)(fd, operation);
    int type = operation & LOCK_UN ? F_UNLCK : operation & LOCK_EX ? F_WRLCK : F_RDLCK;
    struct flock whole = {.l_type = (short)type};
    return fcntl(fd, operation & LOCK_NB ? F_OFD_SETLK : F_OFD_SETLKW, &whole);
}

/* ---- names ---- */

static bool is_on_other_disk(const char *path) {
    const char *name = path + strlen(folder);
    return own_disk >= 0 && !strncmp(name, "/disk", 5) && name[5] != '0' + own_disk;
}

static int open_by_cached_name(const char *path, int flags) {
    struct stat facts;
    pthread_mutex_lock(&lock);
    int at = 0;
    while (at < CACHED_NAMES && strcmp(names[at].path, path) != 0) at++;
    if (at == CACHED_NAMES || fstat(names[at].file, &facts) || !facts.st_nlink) {
        if (at == CACHED_NAMES) at = name_count++ % CACHED_NAMES;
        if (*names[at].path) NEXT(close)(names[at].file);
        snprintf(names[at].path, PATH_MAX, "%s", path);
        names[at].file = NEXT(open)(path, O_PATH | O_CLOEXEC);
    }
    link_path link = link_of(names[at].file);
    int fd = NEXT(open)(names[at].file < 0 ? path : link.text, flags & ~O_NOFOLLOW);
    pthread_mutex_unlock(&lock);
    return fd;
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if (!is_inside(path)) return NEXT(open)(path, flags, mode);
    if (is_on_other_disk(path)) {
        errno = ENOENT;
        return -1;
    }
    if (nfs && test_rank != 0 && !(flags & O_CREAT)) return open_by_cached_name(path, flags);
    return NEXT(open)(path, flags, mode);
}
