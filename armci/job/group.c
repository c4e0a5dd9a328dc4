#include "armci/job/group.h"

#include <stdlib.h>
#include <string.h>

#include "armci/collectives/collective.h"
#include "armci/job/wait.h"
#include "armci/memory/heap.h"
#include "armci/platform/tags.h"
#include "armci/sync/sync.h"

static grt_group *newest;

static int no_communicator(void) {
    return GRT_FAIL(ARMCIX_ERR_MEMORY,
                    "MPI has no communicator left for another group; destroy some groups first");
}

/* Works out who shares this node, and who leads the others. */
static void seat_members(grt_group *group) {
    int my_node = grt_job.node_of[grt_job.rank];
    bool *seen = grt_new(grt_job.nodes, sizeof *seen);
    group->node_rank = grt_new(group->size, sizeof(int));
    group->leaders = grt_new(grt_min(group->size, grt_job.nodes), sizeof(int));
    group->node_members =
        grt_new(grt_job.node_start[my_node + 1] - grt_job.node_start[my_node], sizeof(int));
    for (int rank = 0; rank < group->size; rank++) {
        int node = grt_job.node_of[group->world_rank[rank]];
        group->node_rank[rank] = node == my_node ? group->node_size : -1;
        if (node == my_node) group->node_members[group->node_size++] = rank;
        if (seen[node]) continue;
        seen[node] = true;
        if (node == my_node) group->this_node = group->nodes;
        group->leaders[group->nodes++] = rank;
    }
    free(seen);
}

static void release(grt_group *group) {
    grt_group **link = &newest;
    while (*link != group) link = &(*link)->older;
    *link = group->older;
    heap_close(group);
    collective_close(group);
    if (group->user_comm != MPI_COMM_NULL) MPI_Comm_free(&group->user_comm);
    if (group->async_comm != MPI_COMM_NULL) MPI_Comm_free(&group->async_comm);
    MPI_Comm_free(&group->comm);
    free(group->world_rank);
    free(group->node_rank);
    free(group->node_members);
    free(group->leaders);
    free(group);
}

static MPI_Comm duplicate(MPI_Comm comm) {
    MPI_Comm copy;
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    int failed = MPI_Comm_dup(comm, &copy);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
    if (failed) return MPI_COMM_NULL;
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_ARE_FATAL);
    return copy;
}

int grt_group_open_comm(grt_group *group) { return group->comm == MPI_COMM_NULL; }

int grt_group_copy_comm(grt_group *group, MPI_Comm *copy) {
    *copy = duplicate(group->comm);
    return *copy == MPI_COMM_NULL ? no_communicator() : 0;
}

/* Takes over `comm` and `world_rank`. The group is there to be released even if this fails. */
static int assemble(MPI_Comm comm, int *world_rank, grt_group **made) {
    grt_group *group = *made = grt_new(1, sizeof *group);
    *group = (grt_group){.comm = comm, .world_rank = world_rank, .older = newest};
    newest = group;
    MPI_Comm_rank(comm, &group->rank);
    MPI_Comm_size(comm, &group->size);
    seat_members(group);

    group->user_comm = duplicate(comm);
    group->async_comm = group->user_comm == MPI_COMM_NULL ? MPI_COMM_NULL : duplicate(comm);
    return group->async_comm == MPI_COMM_NULL ? no_communicator() : collective_open(group);
}

int group_create_world(MPI_Comm comm) {
    int *world_rank = grt_new(grt_job.size, sizeof(int));
    for (int rank = 0; rank < grt_job.size; rank++) world_rank[rank] = rank;
    return assemble(comm, world_rank, &grt_job.world);
}

static int check_members(const grt_group *parent, const int *ranks, int count, bool *listed) {
    if (count < 1 || count > parent->size)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "a group of %d ranks was asked for; allowed: 1 to %d",
                        count, parent->size);
    if (!ranks) return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the list of ranks is a null pointer");
    bool *seen = grt_new(parent->size, sizeof *seen);
    int status = 0;
    for (int i = 0; i < count && !status; i++) {
        if (ranks[i] < 0 || ranks[i] >= parent->size)
            status = GRT_FAIL(ARMCIX_ERR_INDEX, "rank %d is listed; allowed: 0 to %d", ranks[i],
                              parent->size - 1);
        else if (seen[ranks[i]])
            status = GRT_FAIL(ARMCIX_ERR_ARGUMENT, "rank %d is listed twice", ranks[i]);
        else
            seen[ranks[i]] = true;
    }
    *listed = seen[parent->rank];
    free(seen);
    return status;
}

int grt_group_create(const grt_group *parent, const int *ranks, int count, grt_group **group) {
    bool listed;
    *group = NULL;
    GRT_TRY(grt_check_may_block("make a group"));
    GRT_TRY(check_members(parent, ranks, count, &listed));
    if (!listed) return 0;

    MPI_Group all, members;
    MPI_Comm comm;
    MPI_Comm_group(parent->comm, &all);
    MPI_Group_incl(all, count, ranks, &members);
    MPI_Comm_set_errhandler(parent->comm, MPI_ERRORS_RETURN);
    int failed = MPI_Comm_create_group(parent->comm, members, TAG_NEW_GROUP, &comm);
    MPI_Comm_set_errhandler(parent->comm, MPI_ERRORS_ARE_FATAL);
    MPI_Group_free(&all);
    MPI_Group_free(&members);
    if (failed) return no_communicator();

    int *world_rank = grt_new(count, sizeof(int));
    for (int i = 0; i < count; i++) world_rank[i] = parent->world_rank[ranks[i]];
    int status = assemble(comm, world_rank, group);
    if (status) {
        release(*group);
        *group = NULL;
    }
    return status;
}

void grt_group_destroy(grt_group *group) {
    grt_sync(group);
    release(group);
}

grt_group *grt_newest_group(void) { return newest; }

void group_destroy_all(void) {
    while (newest) release(newest);
}

int grt_group_rank_of(const grt_group *group, int world_rank) {
    if (world_rank >= 0 && world_rank < group->size && group->world_rank[world_rank] == world_rank)
        return world_rank;
    int rank = group->size - 1;
    while (rank >= 0 && group->world_rank[rank] != world_rank) rank--;
    return rank;
}
