#include "armci/job/shared_memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "armci/job/wait.h"
#include "armci/platform/file_passing.h"
#include "armci/platform/mapping.h"
#include "armci/platform/tags.h"

typedef struct {
    int world_rank;
    socket_address address;
} peer;

static file_socket endpoint;
static peer *peers; /* the ranks of this node, in order */
static int peer_count;

static void die_on_socket_error(int error) {
    if (!error) return;
    grt_set_message("the ranks of this node can't pass shared memory over a local socket (%s); "
                    "GA_RANKS_PER_NODE=1 needs no socket",
                    strerror(error));
    grt_die("the library");
}

static void pass_peers(bool sends, peer *rows, int count, int rank) {
    MPI_Request request;
    int bytes = count * (int)sizeof *rows;
    if (sends)
        MPI_Isend(rows, bytes, MPI_BYTE, rank, TAG_OF_SOCKETS, grt_job.comm, &request);
    else
        MPI_Irecv(rows, bytes, MPI_BYTE, rank, TAG_OF_SOCKETS, grt_job.comm, &request);
    grt_wait_mpi(&request, MPI_STATUS_IGNORE, "the others on this node", rank);
}

/* The node's first rank collects the addresses, and sends all of them back. */
void shared_memory_start(void) {
    const int *start = &grt_job.node_start[grt_job.node_of[grt_job.rank]];
    const int *ranks = grt_job.by_node + start[0];
    peer_count = start[1] - start[0];
    if (peer_count > 1) die_on_socket_error(file_socket_open(&endpoint));
    peers = grt_new(peer_count, sizeof *peers);
    peers[0] = (peer){grt_job.rank, endpoint.address};
    if (grt_job.rank != ranks[0]) {
        pass_peers(true, peers, 1, ranks[0]);
        pass_peers(false, peers, peer_count, ranks[0]);
        return;
    }
    for (int i = 1; i < peer_count; i++) pass_peers(false, &peers[i], 1, ranks[i]);
    for (int i = 1; i < peer_count; i++) pass_peers(true, peers, peer_count, ranks[i]);
}

void shared_memory_stop(void) {
    if (peer_count > 1) file_socket_close(&endpoint);
    free(peers);
    peers = NULL;
    peer_count = 0;
}

static int by_world_rank(const void *world_rank, const void *row) {
    return *(const int *)world_rank - ((const peer *)row)->world_rank;
}

/* A rank whose socket has gone, or is now another user's, is dead. MPI will soon report that. */
static bool is_worth_waiting(int error) {
    return error == EAGAIN || (grt_failure.survivable && error == ECONNREFUSED);
}

static void send_file(int world_rank, passed_file passed) {
    const peer *to = bsearch(&world_rank, peers, peer_count, sizeof *peers, by_world_rank);
    grt_waiter waiter = grt_waiter_for("a rank to take shared memory", world_rank);
    int error;
    while (is_worth_waiting(error = file_socket_send(&endpoint, &to->address, passed)))
        grt_pause(&waiter);
    die_on_socket_error(error);
}

static passed_file receive_file(int world_rank) {
    passed_file passed;
    grt_waiter waiter = grt_waiter_for("shared memory", world_rank);
    int error;
    while ((error = file_socket_receive(&endpoint, &passed)) == EAGAIN) grt_pause(&waiter);
    die_on_socket_error(error);
    return passed;
}

/* The world rank of a member on this node. */
static int member(const grt_group *group, int node_rank) {
    return group->world_rank[group->node_members[node_rank]];
}

static GRT_STATUS send_to_all(const grt_group *group, passed_file passed) {
    for (int i = 1; i < group->node_size; i++) send_file(member(group, i), passed);
    return 0;
}

GRT_STATUS shared_memory_map(const grt_group *group, int64_t bytes, char **memory) {
    bool leads = member(group, 0) == grt_job.rank;
    passed_file passed =
        leads ? (passed_file){mapping_create_file(bytes), NULL} : receive_file(member(group, 0));
    /* Where the leader's address is free on the others too, pointers mean the same on all. */
    *memory = passed.file < 0 ? NULL : mapping_open(passed.file, bytes, passed.mapped_at);
    int error = passed.file < 0 ? -passed.file : errno;
    int status = leads ? GRT_GUARDED(send_to_all(group, (passed_file){passed.file, *memory})) : 0;
    if (passed.file >= 0) close(passed.file);
    if (status) grt_give_up(); /* only now, since an open file would keep its pages */
    if (*memory) return 0;
    return GRT_FAIL(ARMCIX_ERR_MEMORY,
                    "can't map %s of shared memory (%s); ask for less, raise the limits of "
                    "ulimit -v, -f and -n, or have fewer ranks share memory with GA_RANKS_PER_NODE",
                    grt_describe_size((double)bytes).text, strerror(error));
}

void shared_memory_unmap(char *memory, int64_t bytes) { mapping_close(memory, bytes); }
