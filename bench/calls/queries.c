/* Questions about an array, direct access, and counters. Each call checks its own answer. */
#include "armci.h"
#include "calls.h"

void nga_distribution_(In g, In owner, Integer *lo, Integer *hi);
void nga_access_(In g, In lo, In hi, MA_AccessIndex *index, Integer *ld);
void nga_release_(In g, In lo, In hi);
void nga_inquire_(In g, Integer *type, Integer *ndim, Integer *dims);
Integer nga_locate_(In g, In subscript, Integer *owner);
Integer nga_locate_region_(In g, In lo, In hi, Integer *map, Integer *owners, Integer *count);
Integer nga_read_inc_(In g, In subscript, In increment);
Integer ga_nodeid_(void);

enum { MOST_PIECES = 1024 }; /* of a patch: at most one for each rank */

typedef struct {
    const shape *shape;
    int array, me, last;
    Integer farray, fme;
    patch places[MOST_PLACES], *at;
    void (*call)(void *);
    long added;
    bool ok;
} question;

/* The arguments that calls store their answers in. */
static int lo[MOST_AXES], hi[MOST_AXES], ld[MOST_AXES], type, ndim;
static int map[MOST_PIECES * 2 * MOST_AXES], owners[MOST_PIECES];
static Integer flo[MOST_AXES], fhi[MOST_AXES], fld[MOST_AXES], ftype, fcount;
static Integer fmap[MOST_PIECES * 2 * MOST_AXES], fowners[MOST_PIECES];
static long *data;
static MA_AccessIndex data_index;

#define ASK(name, ...) CALL(name, void *context, question *q = context; q->ok &= (__VA_ARGS__))
#define OWN_BLOCK NGA_Distribution(q->array, q->me, lo, hi)
#define F_OWN_BLOCK nga_distribution_(&q->farray, &q->fme, flo, fhi)

ASK(nodeid, GA_Nodeid() == q->me && GA_Nnodes() == q->last + 1)
ASK(pgroup_nodeid, GA_Pgroup_nodeid(GA_Get_pgroup(q->array)) == q->me)
ASK(cluster, GA_Cluster_proc_nodeid(q->me) == GA_Cluster_nodeid() && GA_Cluster_nnodes() > 0)
ASK(wtime, GA_Wtime() >= 0)
ASK(inquire_memory, GA_Inquire_memory() > 0)
ASK(valid_handle, GA_Valid_handle(q->array))
ASK(get_ndim, GA_Ndim(q->array) == q->shape->ndim)
ASK(inquire, NGA_Inquire(q->array, &type, &ndim, hi), hi[0] == q->shape->dims[0])
ASK(inquire_name, GA_Inquire_name(q->array) != NULL)
ASK(nblock, GA_Nblock(q->array, hi), hi[0] >= 1)
ASK(topology, NGA_Proc_topology(q->array, 0, lo), lo[0] == 0)
ASK(compare_distr, GA_Compare_distr(q->array, q->array) == 0)
ASK(distribution, OWN_BLOCK, lo[0] >= 0 && lo[0] <= hi[0])
ASK(locate, (unsigned)NGA_Locate(q->array, q->at->lo) <= (unsigned)q->last)
ASK(locate_block, NGA_Locate(q->array, q->at->lo) >= 0)
ASK(locate_nnodes, NGA_Locate_nnodes(q->array, q->at->lo, q->at->hi) > 0)
ASK(locate_region, NGA_Locate_region(q->array, q->at->lo, q->at->hi, map, owners) > 0)
ASK(access_own, OWN_BLOCK, NGA_Access(q->array, lo, hi, &data, ld), NGA_Release(q->array, lo, hi),
    *data == 0)
ASK(update_own, OWN_BLOCK, NGA_Access(q->array, lo, hi, &data, ld),
    NGA_Release_update(q->array, lo, hi), *data == 0)
ASK(access_block, NGA_Access_block(q->array, q->me, &data, ld), NGA_Release_block(q->array, q->me),
    *data == 0)
ASK(access_segment, NGA_Access_block_segment(q->array, q->me, &data, ld),
    NGA_Release_block_segment(q->array, q->me), *data == 0)
ASK(access_ghosts, NGA_Access_ghosts(q->array, hi, &data, ld), NGA_Release_ghosts(q->array),
    hi[0] > 2)
ASK(block_info, GA_Get_block_info(q->array, lo, hi), GA_Total_blocks(q->array) >= lo[0])
ASK(read_inc, q->added++, NGA_Read_inc(q->array, q->at->lo, 1) >= 0)

ASK(f_nodeid, ga_nodeid_() == q->me)
ASK(f_inquire, nga_inquire_(&q->farray, &ftype, &fcount, fhi), fcount == q->shape->ndim)
ASK(f_distribution, F_OWN_BLOCK, flo[0] >= 1 && flo[0] <= fhi[0])
ASK(f_locate, nga_locate_(&q->farray, q->at->flo, fowners) && fowners[0] <= q->last)
ASK(f_locate_region,
    nga_locate_region_(&q->farray, q->at->flo, q->at->fhi, fmap, fowners, &fcount) && fcount > 0)
ASK(f_access, F_OWN_BLOCK, nga_access_(&q->farray, flo, fhi, &data_index, fld),
    nga_release_(&q->farray, flo, fhi), fld[0] == fhi[0] - flo[0] + 1)
ASK(f_read_inc, q->added++, nga_read_inc_(&q->farray, q->at->flo, &(Integer){1}) >= 0)

ASK(domain, armci_domain_id(ARMCI_DOMAIN_SMP, q->me) == armci_domain_my_id(ARMCI_DOMAIN_SMP))
ASK(msg_me, armci_msg_me() == q->me)

typedef struct {
    const char *name, *shapes;
    void (*call)(void *);
    layout layout;
} query;

static const query QUERIES[] = {
    {"nodeid", "1d.small", nodeid, REGULAR},
    {"pgroup_nodeid", "1d.small", pgroup_nodeid, REGULAR},
    {"cluster_nodeid", "1d.small", cluster, REGULAR},
    {"wtime", "1d.small", wtime, REGULAR},
    {"inquire_memory", "1d.small", inquire_memory, REGULAR},
    {"valid_handle", "2d.small", valid_handle, REGULAR},
    {"ndim", "2d.small", get_ndim, REGULAR},
    {"inquire", "[24]d.small", inquire, REGULAR},
    {"inquire_name", "2d.small", inquire_name, REGULAR},
    {"nblock", "2d.small", nblock, REGULAR},
    {"proc_topology", "2d.small", topology, REGULAR},
    {"compare_distr", "2d.small", compare_distr, REGULAR},
    {"distribution", "?d.small", distribution, REGULAR},
    {"irregular_distribution", "2d.small", distribution, IRREGULAR},
    {"cyclic_distribution", "2d.small", distribution, CYCLIC},
    {"locate", "?d.small", locate, REGULAR},
    {"irregular_locate", "2d.small", locate, IRREGULAR},
    {"scalapack_locate", "2d.small", locate_block, SCALAPACK},
    {"locate_nnodes", "2d.large", locate_nnodes, REGULAR},
    {"locate_region", "?d.large", locate_region, REGULAR},
    {"access", "?d.small", access_own, REGULAR},
    {"access_update", "2d.small", update_own, REGULAR},
    {"access_block", "2d.small", access_block, CYCLIC},
    {"access_block_segment", "2d.small", access_segment, CYCLIC},
    {"access_ghosts", "[23]d.small", access_ghosts, GHOSTS},
    {"block_info", "2d.small", block_info, CYCLIC},
    {"read_inc", "?d.element", read_inc, REGULAR},
    {"cyclic_read_inc", "2d.element", read_inc, CYCLIC},
    {"fortran.ga_nodeid", "1d.small", f_nodeid, REGULAR},
    {"fortran.nga_inquire", "2d.small", f_inquire, REGULAR},
    {"fortran.nga_distribution", "[24]d.small", f_distribution, REGULAR},
    {"fortran.nga_locate", "2d.small", f_locate, REGULAR},
    {"fortran.nga_locate_region", "2d.large", f_locate_region, REGULAR},
    {"fortran.nga_access", "[24]d.small", f_access, REGULAR},
    {"fortran.nga_read_inc", "2d.element", f_read_inc, REGULAR},
    {"armci.domain_id", "1d.small", domain, REGULAR},
    {"armci.msg_me", "1d.small", msg_me, REGULAR},
};

static void visit_places(void *context) {
    question *q = context;
    for (q->at = q->places; q->at < q->places + MOST_PLACES; q->at++) q->call(q);
}

/* Whether the array's elements add up to what all ranks added. */
static bool holds_additions(const question *q) {
    if (q->added == 0) return true;
    int ones = GA_Duplicate(q->array, "ones");
    GA_Fill(ones, &(long){1});
    bool ok = GA_Ldot(q->array, ones) == q->added * GA_Nnodes();
    GA_Destroy(ones);
    return ok;
}

static void time_query(const query *asked, const shape *s) {
    question q = {.shape = s, .last = GA_Nnodes() - 1, .call = asked->call, .ok = true};
    q.fme = q.me = GA_Nodeid();
    q.farray = q.array = create_array(s, C_LONG, asked->layout);
    GA_Zero(q.array);
    for (uint64_t i = 0; i < MOST_PLACES; i++)
        q.places[i] = random_patch(s, 1, false, (uint64_t)q.me * MOST_PLACES + i);
    double seconds = bench_measure_briefly(visit_places, &q, BENCH_ALL).seconds / MOST_PLACES;
    bench_report(seconds, holds_additions(&q) && q.ok, "%s.%s", asked->name, s->name);
    GA_Destroy(q.array);
}

void time_queries(void) {
    for (const query *asked = QUERIES; asked < QUERIES + BENCH_COUNT(QUERIES); asked++)
        for (const shape *s = NULL; (s = next_shape(s, asked->name, asked->shapes));)
            time_query(asked, s);
}
