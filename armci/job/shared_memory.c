#include "armci/job/shared_memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "armci/job/wait.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* headers from before Linux 5.14 */
#endif
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* and 6.1 */
#endif

enum { HUGE_PAGE = 2 << 20 };

/* The kernel names an unbound socket with a zero byte and five characters. */
typedef struct {
    char path[6];
} socket_name;

/* Any process of the machine can write to our socket, so a parcel bears the job's secret. */
typedef struct {
    uint64_t secret[2];
    int64_t error; /* why there is no descriptor */
    void *address; /* of the sender's mapping */
} parcel;

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} descriptor_space;

static int mailbox = -1;
static socket_name *names; /* by world rank */
static uint64_t secret[2];

static _Noreturn void give_up(void) {
    grt_set_message("the ranks of this node can't pass shared memory over a local socket (%s); "
                    "GA_RANKS_PER_NODE=1 does without it",
                    strerror(errno));
    grt_die("the library");
}

void shared_memory_start(MPI_Comm world) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t length = sizeof address;
    mailbox = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (mailbox < 0 || bind(mailbox, (struct sockaddr *)&address, sizeof address.sun_family) ||
        getsockname(mailbox, (struct sockaddr *)&address, &length) ||
        getrandom(secret, sizeof secret, 0) != sizeof secret)
        give_up();
    names = grt_new(grt_job.size, sizeof *names);
    MPI_Allgather(address.sun_path, sizeof *names, MPI_BYTE, names, sizeof *names, MPI_BYTE, world);
    MPI_Bcast(secret, sizeof secret, MPI_BYTE, 0, world);
}

void shared_memory_stop(void) {
    close(mailbox);
    free(names);
}

/* `file` is a descriptor, or an error number negated. */
static void send_file(int world_rank, int file, void *mapped_at) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, &names[world_rank], sizeof *names);
    parcel contents = {{secret[0], secret[1]}, file < 0 ? -file : 0, mapped_at};
    descriptor_space space = {.bytes = {0}};
    space.header.cmsg_len = CMSG_LEN(sizeof file);
    space.header.cmsg_level = SOL_SOCKET;
    space.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&space.header), &file, sizeof file);
    struct msghdr message = {.msg_name = &address,
                             .msg_namelen = sizeof address.sun_family + sizeof *names,
                             .msg_iov = &(struct iovec){&contents, sizeof contents},
                             .msg_iovlen = 1,
                             .msg_control = &space,
                             .msg_controllen = file < 0 ? 0 : sizeof space};
    grt_waiter waiter = grt_waiter_for("a rank to take shared memory", world_rank);
    for (; sendmsg(mailbox, &message, 0) < 0; grt_pause(&waiter))
        if (errno != EAGAIN && errno != ETOOMANYREFS) give_up();
}

static int receive_file(int world_rank, void **mapped_at) {
    for (grt_waiter waiter = grt_waiter_for("shared memory", world_rank);; grt_pause(&waiter)) {
        parcel contents = {{0, 0}, 0, NULL};
        descriptor_space space;
        struct msghdr message = {.msg_iov = &(struct iovec){&contents, sizeof contents},
                                 .msg_iovlen = 1,
                                 .msg_control = &space,
                                 .msg_controllen = CMSG_LEN(sizeof(int))};
        if (recvmsg(mailbox, &message, MSG_CMSG_CLOEXEC) < 0) {
            if (errno != EAGAIN) give_up();
            continue;
        }
        int file = -EMFILE; /* the kernel drops a descriptor that we have no room for */
        if (CMSG_FIRSTHDR(&message)) memcpy(&file, CMSG_DATA(&space.header), sizeof file);
        *mapped_at = contents.address;
        if (memcmp(contents.secret, secret, sizeof secret) == 0)
            return contents.error ? (int)-contents.error : file;
        if (file >= 0) close(file);
    }
}

static int create_file(int64_t bytes) {
    struct rlimit longest; /* growing a file past this raises a signal */
    if (!getrlimit(RLIMIT_FSIZE, &longest) && (rlim_t)bytes > longest.rlim_cur) return -EFBIG;
    int file = memfd_create("garray", MFD_CLOEXEC);
    if (file >= 0 && ftruncate(file, bytes) == 0) return file;
    int error = errno;
    if (file >= 0) close(file);
    return -error;
}

static char *next_huge_page(char *address) { return address + -(uintptr_t)address % HUGE_PAGE; }

/* A free address at which huge pages of a file can be mapped whole, or NULL. */
static void *find_aligned_room(int64_t bytes) {
    size_t size = (size_t)bytes + HUGE_PAGE;
    char *room = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) return NULL;
    munmap(room, size);
    return next_huge_page(room);
}

int shared_memory_map(const grt_group *group, int64_t bytes, char **memory) {
    bool leads = group->node_rank[group->rank] == 0;
    /* Where the leader's address is free on the others too, pointers mean the same on all. */
    void *hint = leads ? find_aligned_room(bytes) : NULL;
    int file =
        leads ? create_file(bytes) : receive_file(group->world_rank[group->node_members[0]], &hint);
    void *mapping =
        file < 0 ? MAP_FAILED : mmap(hint, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    int error = file < 0 ? -file : errno;
    *memory = mapping == MAP_FAILED ? NULL : mapping;
    for (int node_rank = 1; leads && node_rank < group->node_size; node_rank++)
        send_file(group->world_rank[group->node_members[node_rank]], file, *memory);
    if (file >= 0) close(file);
    if (*memory) return 0;
    return GRT_FAIL(ARMCIX_ERR_MEMORY,
                    "can't map %s of shared memory (%s); ask for less, or raise the limits of "
                    "ulimit -v, -f and -n",
                    grt_describe_size((double)bytes).text, strerror(error));
}

void shared_memory_unmap(char *memory, int64_t bytes) {
    if (memory) munmap(memory, bytes);
}

/* Huge pages are supplied six times as fast, and go back at once. Shared memory gets them only by
 * growing a page that is there. Where this fails, small pages serve. */
static void try_huge_pages(char *pages, int64_t bytes) {
    char *first = next_huge_page(pages), *end = first;
    while (end + HUGE_PAGE <= pages + bytes && !madvise(end, 1, MADV_POPULATE_WRITE))
        end += HUGE_PAGE;
    if (end > first) madvise(first, end - first, MADV_COLLAPSE);
}

int shared_memory_secure(char *pages, int64_t bytes) {
    try_huge_pages(pages, bytes);
    if (madvise(pages, bytes, MADV_POPULATE_WRITE) == 0) return 0;
    if (errno == EINVAL) {
        memset(pages, 0, bytes); /* many clusters run kernels from before that advice */
        return 0;
    }
    madvise(pages, bytes, MADV_REMOVE);
    return GRT_FAIL(ARMCIX_ERR_MEMORY,
                    "out of memory: the system refused %s more; ask for less, or use more nodes",
                    grt_describe_size((double)bytes).text);
}

void shared_memory_release(char *pages, int64_t bytes) {
    if (madvise(pages, bytes, MADV_REMOVE)) memset(pages, 0, bytes); /* locked pages stay */
}
