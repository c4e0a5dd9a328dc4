/* Making and freeing arrays, groups and memory; mutexes, fences and barriers. */
#include "armci.h"
#include "calls.h"
#include "message.h"

Integer nga_create_(In type, In ndim, In dims, const char *name, In chunk, Integer *g,
                    size_t length);
Integer ga_destroy_(In g);
void ga_sync_(void);
Integer ma_alloc_get_(In type, In count, const char *name, Integer *handle, MA_AccessIndex *index,
                      size_t length);
Integer ma_free_heap_(In handle);

enum { MUTEXES = 8, BLOCKS = 16, REPEATS = 4 };

typedef struct {
    const shape *shape;
    int array, me, ranks, next, *everyone, group;
    void **bases, **counters;
    uint64_t turn;
    bench_op *call;
    bool ok;
} state;

#define USE(name, ...) CALL(name, void *context, state *s = context; __VA_ARGS__)

/* ---- arrays ---- */

static void destroy(state *s, int array) {
    s->ok &= array != s->array && GA_Ndim(array) == s->shape->ndim;
    GA_Destroy(array);
}

static void create_from_fortran(state *s) {
    Integer dims[MOST_AXES], chunk[MOST_AXES] = {0}, ndim = s->shape->ndim, array;
    for (int axis = 0; axis < ndim; axis++) dims[axis] = s->shape->dims[ndim - 1 - axis];
    s->ok &= nga_create_(&(Integer){MT_F_DBL}, &ndim, dims, "new", chunk, &array, 3) &&
             ga_destroy_(&array);
}

static void create_on_group(state *s) {
    destroy(s,
            NGA_Create_config(C_DBL, s->shape->ndim, (int *)s->shape->dims, "new", NULL, s->group));
}

USE(create, destroy(s, NGA_Create(C_DBL, s->shape->ndim, (int *)s->shape->dims, "new", NULL)))
USE(create_irregular, destroy(s, create_array(s->shape, C_DBL, IRREGULAR)))
USE(create_cyclic, destroy(s, create_array(s->shape, C_DBL, CYCLIC)))
USE(create_scalapack, destroy(s, create_array(s->shape, C_DBL, SCALAPACK)))
USE(create_restricted, destroy(s, create_array(s->shape, C_DBL, RESTRICTED)))
USE(create_ghosts, destroy(s, create_array(s->shape, C_DBL, GHOSTS)))
USE(create_alone, create_on_group(s))
USE(duplicate, destroy(s, GA_Duplicate(s->array, "twin")))
USE(f_create, create_from_fortran(s))

static const struct {
    const char *name, *shapes;
    bench_op *call;
} CREATIONS[] = {
    {"create", "[vma]*", create},
    {"create_irregular", "matrix.*", create_irregular},
    {"create_cyclic", "matrix.large", create_cyclic},
    {"create_scalapack", "matrix.large", create_scalapack},
    {"create_restricted", "matrix.small", create_restricted},
    {"create_ghosts", "array3.*", create_ghosts},
    {"create_alone", "matrix.*", create_alone},
    {"duplicate", "matrix.*", duplicate},
    {"fortran.nga_create", "matrix.small", f_create},
};

/* ---- groups ---- */

static void free_group(state *s, int group, int size) {
    s->ok &= GA_Pgroup_nnodes(group) == size;
    GA_Pgroup_destroy(group);
}

static void make_armci_group(state *s) {
    ARMCI_Group group;
    int size;
    ARMCI_Group_create(s->ranks, s->everyone, &group);
    ARMCI_Group_size(&group, &size);
    s->ok &= size == s->ranks;
    ARMCI_Group_free(&group);
}

USE(group_of_all, free_group(s, GA_Pgroup_create(s->everyone, s->ranks), s->ranks))
USE(group_of_one, free_group(s, GA_Pgroup_create(&s->me, 1), 1))
USE(split, free_group(s, GA_Pgroup_split(GA_Pgroup_get_world(), s->ranks), 1))
USE(split_irreg, free_group(s, GA_Pgroup_split_irreg(GA_Pgroup_get_world(), 0), s->ranks))
USE(set_default, GA_Pgroup_set_default(s->group), s->ok &= GA_Nnodes() == 1,
    GA_Pgroup_set_default(GA_Pgroup_get_world()))
USE(armci_group, make_armci_group(s))

/* ---- memory ---- */

static void allocate_together(state *s, long bytes) {
    s->ok &= ARMCI_Malloc(s->bases, bytes) == 0 && s->bases[s->next];
    ARMCI_Free(s->bases[s->me]);
}

static void allocate_locally(state *s, long bytes) {
    void *memory = ARMCI_Malloc_local(bytes);
    s->ok &= memory != NULL;
    ARMCI_Free_local(memory);
}

static Integer some_length(state *s) { return 1 + (Integer)(s->turn++ * 7919 % 5000); }

/* Frees in another order than it allocates. */
static void use_heap(state *s, bool fortran) {
    Integer handles[BLOCKS], type = MT_F_DBL;
    MA_AccessIndex index;
    for (int i = 0; i < BLOCKS; i++) {
        Integer length = some_length(s);
        s->ok &= fortran ? ma_alloc_get_(&type, &length, "block", &handles[i], &index, 5) != 0
                         : MA_alloc_get(MT_DBL, length, "block", &handles[i], &index) != 0;
    }
    for (int i = 0; i < BLOCKS; i++) {
        Integer handle = handles[i * 5 % BLOCKS];
        s->ok &= (fortran ? ma_free_heap_(&handle) : MA_free_heap(handle)) != 0;
    }
}

static void use_stack(state *s) {
    Integer handles[BLOCKS];
    double *block;
    for (int i = 0; i < BLOCKS; i++)
        s->ok &= MA_push_stack(MT_DBL, some_length(s), "block", &handles[i]) &&
                 MA_get_pointer(handles[i], &block);
    s->ok &= MA_chop_stack(handles[0]) != 0;
}

USE(malloc_small, allocate_together(s, 1000))
USE(malloc_large, allocate_together(s, 4000000))
USE(local_small, allocate_locally(s, 1000))
USE(local_large, allocate_locally(s, 4000000))
USE(ma_heap, use_heap(s, false))
USE(f_ma_heap, use_heap(s, true))
USE(ma_stack, use_stack(s))
USE(ma_inquire, s->ok &= MA_inquire_avail(MT_DBL) > 0 && MA_inquire_heap(MT_DBL) > 0 &&
                         MA_inquire_stack(MT_DBL) > 0)
USE(ma_sizeof, s->ok &= MA_sizeof(MT_DBL, 3, MT_CHAR) == 3 * sizeof(double))

/* ---- synchronization. Each rank is alone in changing its successor's counter. ---- */

static void change_counter(state *s, int operation) {
    long value = (long)s->turn + 1;
    ARMCI_Rmw(operation, &value, s->counters[s->next], 1, s->next);
    s->ok &= value == (long)s->turn++;
}

static int some_mutex(state *s) {
    return random_below(MUTEXES, s->turn++ + (uint64_t)s->me * 1000);
}

USE(fetch_and_add, change_counter(s, ARMCI_FETCH_AND_ADD_LONG))
USE(swap, change_counter(s, ARMCI_SWAP_LONG))
USE(lock, int mutex = some_mutex(s); GA_Lock(mutex); GA_Unlock(mutex))
USE(armci_lock, ARMCI_Lock(0, s->next), ARMCI_Unlock(0, s->next))
USE(make_mutexes, s->ok &= GA_Create_mutexes(MUTEXES) && GA_Destroy_mutexes())
USE(group_sync, GA_Pgroup_sync(s->group))
CALL(world_sync, void *unused, GA_Sync())
CALL(f_sync, void *unused, ga_sync_())
CALL(fence, void *unused, GA_Init_fence(), GA_Fence())
CALL(all_fence, void *unused, ARMCI_AllFence())
CALL(barrier, void *unused, ARMCI_Barrier())
CALL(msg_barrier, void *unused, armci_msg_barrier())

typedef enum { NO_MUTEXES, GA_MUTEXES, ARMCI_MUTEXES } mutexes;

static const struct {
    const char *name;
    bench_op *call;
    mutexes needs;
} USES[] = {
    {"pgroup_create.all", group_of_all, NO_MUTEXES},
    {"pgroup_create.one", group_of_one, NO_MUTEXES},
    {"pgroup_split", split, NO_MUTEXES},
    {"pgroup_split_irreg", split_irreg, NO_MUTEXES},
    {"pgroup_set_default", set_default, NO_MUTEXES},
    {"pgroup_sync.one", group_sync, NO_MUTEXES},
    {"sync", world_sync, NO_MUTEXES},
    {"fence.idle", fence, NO_MUTEXES},
    {"lock", lock, GA_MUTEXES},
    {"create_mutexes", make_mutexes, NO_MUTEXES},
    {"ma.heap.16_blocks", ma_heap, NO_MUTEXES},
    {"ma.stack.16_blocks", ma_stack, NO_MUTEXES},
    {"ma.inquire", ma_inquire, NO_MUTEXES},
    {"ma.sizeof", ma_sizeof, NO_MUTEXES},
    {"fortran.ma_heap.16_blocks", f_ma_heap, NO_MUTEXES},
    {"fortran.ga_sync", f_sync, NO_MUTEXES},
    {"armci.group_create", armci_group, NO_MUTEXES},
    {"armci.malloc.small", malloc_small, NO_MUTEXES},
    {"armci.malloc.large", malloc_large, NO_MUTEXES},
    {"armci.malloc_local.small", local_small, NO_MUTEXES},
    {"armci.malloc_local.large", local_large, NO_MUTEXES},
    {"armci.fetch_and_add", fetch_and_add, NO_MUTEXES},
    {"armci.swap", swap, NO_MUTEXES},
    {"armci.lock", armci_lock, ARMCI_MUTEXES},
    {"armci.all_fence.idle", all_fence, NO_MUTEXES},
    {"armci.barrier", barrier, NO_MUTEXES},
    {"armci.msg_barrier", msg_barrier, NO_MUTEXES},
};

static void repeat(void *context) {
    state *s = context;
    for (int i = 0; i < REPEATS; i++) s->call(s);
}

static double time_call(state *s, bench_op *call) {
    s->call = call;
    s->ok = true;
    s->turn = 0;
    *(long *)s->counters[s->me] = 0;
    return bench_measure_briefly(repeat, s, BENCH_ALL).seconds / REPEATS;
}

static void time_creations(state *s) {
    for (size_t i = 0; i < BENCH_COUNT(CREATIONS); i++) {
        while ((s->shape = next_shape(s->shape, CREATIONS[i].name, CREATIONS[i].shapes))) {
            s->array = create_array(s->shape, C_DBL, REGULAR);
            double seconds = time_call(s, CREATIONS[i].call);
            bench_report(seconds, s->ok, "%s.%s", CREATIONS[i].name, s->shape->name);
            GA_Destroy(s->array);
        }
    }
}

static void time_uses(state *s) {
    for (size_t i = 0; i < BENCH_COUNT(USES); i++) {
        if (!bench_wanted("%s", USES[i].name)) continue;
        if (USES[i].needs == GA_MUTEXES) GA_Create_mutexes(MUTEXES);
        if (USES[i].needs == ARMCI_MUTEXES) ARMCI_Create_mutexes(1);
        double seconds = time_call(s, USES[i].call);
        bench_report(seconds, s->ok, "%s", USES[i].name);
        if (USES[i].needs == GA_MUTEXES) GA_Destroy_mutexes();
        if (USES[i].needs == ARMCI_MUTEXES) ARMCI_Destroy_mutexes();
    }
}

void time_resources(void) {
    state s = {.me = GA_Nodeid(), .ranks = GA_Nnodes()};
    s.next = (s.me + 1) % s.ranks;
    s.everyone = bench_alloc((size_t)s.ranks, sizeof *s.everyone);
    for (int rank = 0; rank < s.ranks; rank++) s.everyone[rank] = rank;
    s.bases = bench_alloc((size_t)s.ranks, sizeof *s.bases);
    s.counters = bench_alloc((size_t)s.ranks, sizeof *s.counters);
    if (ARMCI_Malloc(s.counters, sizeof(long)) != 0) GA_Error("no memory for the counters", 1);
    s.group = GA_Pgroup_create(&s.me, 1);

    time_creations(&s);
    time_uses(&s);

    GA_Pgroup_destroy(s.group);
    ARMCI_Free(s.counters[s.me]);
    free(s.counters);
    free(s.bases);
    free(s.everyone);
}
