/* armci_msg_* and the locality calls. */
#include <math.h>
#include <unistd.h>

#include "tests/armci/support.h"

static int node_of(int rank) { return armci_domain_id(ARMCI_DOMAIN_SMP, rank); }

TEST(nodes_hold_every_rank_once) {
    char hosts[MOST_RANKS][64] = {{0}};
    gethostname(hosts[test_rank], sizeof *hosts - 1);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, hosts, sizeof *hosts, MPI_BYTE, MPI_COMM_WORLD);
    int own = armci_domain_my_id(ARMCI_DOMAIN_SMP), total = 0, last_master = -1;
    for (int node = 0; node < armci_domain_count(ARMCI_DOMAIN_SMP); node++) {
        for (int i = 0; i < armci_domain_nprocs(ARMCI_DOMAIN_SMP, node); i++, total++) {
            int rank = armci_domain_glob_proc_id(ARMCI_DOMAIN_SMP, node, i);
            bool same_host = strcmp(hosts[rank], hosts[test_rank]) == 0;
            CHECK_EQ(node_of(rank), node);
            CHECK_EQ(ARMCI_Same_node(rank), node == own);
            CHECK_EQ(armci_domain_same_id(ARMCI_DOMAIN_SMP, rank), node == own);
            if (node == own || !getenv("GA_RANKS_PER_NODE")) CHECK_EQ(same_host, node == own);
            CHECK(rank > last_master);
            if (i == 0) last_master = rank;
        }
    }
    CHECK_EQ(total, test_size);
    CHECK_EQ(armci_domain_nprocs(ARMCI_DOMAIN_SMP, -1), armci_domain_nprocs(ARMCI_DOMAIN_SMP, own));
    CHECK_EQ(ARMCI_Uses_shm(), armci_domain_nprocs(ARMCI_DOMAIN_SMP, own) > 1);
    CHECK_EQ(armci_msg_me(), test_rank);
    CHECK_EQ(armci_msg_nproc(), test_size);
}

TEST(messages_match_by_tag_and_sender) {
    int out[2] = {test_rank, 7}, in[3] = {0}, bytes;
    armci_msg_snd(1, out, sizeof out, rank_after(1));
    armci_msg_snd(2, NULL, 0, rank_after(1));
    CHECK_EQ(armci_msg_rcvany(2, in, sizeof in, &bytes), rank_before(1));
    CHECK_EQ(bytes, 0);
    armci_msg_rcv(1, in, sizeof in, &bytes, rank_before(1));
    CHECK(bytes == sizeof out && in[0] == rank_before(1) && in[1] == 7);

    char *large = zeros(MIB);
    large[MIB - 1] = (char)(test_rank + 1);
    if (test_rank == last_rank()) armci_msg_snd(3, large, MIB, 0);
    if (test_rank == 0) armci_msg_rcv(3, large, MIB, NULL, last_rank());
    if (test_rank == 0) CHECK_EQ(large[MIB - 1], test_size);
    free(large);
}

/* ---- scopes ---- */

typedef struct {
    int ranks[MOST_RANKS], count;
    bool has_caller;
} roster;

/* The world ranks in the caller's scope, among the members of a group. */
static roster list_scope(int scope, const ARMCI_Group *group) {
    roster list = {.count = 0};
    bool seen[MOST_RANKS] = {false};
    for (int member = 0; member < group->size; member++) {
        int rank = ARMCI_Absolute_id(group, member), node = node_of(rank);
        if (scope == SCOPE_NODE ? ARMCI_Same_node(rank) : scope == SCOPE_ALL || !seen[node]) {
            list.ranks[list.count++] = rank;
            list.has_caller |= rank == test_rank;
        }
        seen[node] = true;
    }
    return list;
}

static long bits_of(const roster *list) {
    long bits = 0;
    for (int i = 0; i < list->count; i++) bits |= 1L << list->ranks[i];
    return list->has_caller ? bits : 1L << test_rank;
}

static void check_group_scopes(const ARMCI_Group *group) {
    for (int scope = SCOPE_ALL; scope <= SCOPE_MASTERS; scope++) {
        roster list = list_scope(scope, group);
        int root = list.ranks[list.count - 1], number = test_rank;
        long bits = 1L << test_rank;
        armci_msg_group_gop_scope(scope, &bits, 1, "+", ARMCI_LONG, group);
        CHECK_EQ(bits, bits_of(&list));
        armci_msg_group_bcast_scope(scope, &number, sizeof number, root, group);
        CHECK_EQ(number, list.has_caller ? root : test_rank);
        if (scope != SCOPE_NODE) continue;
        number = test_rank;
        armci_grp_clus_brdcst(&number, sizeof number, root, list.count, group);
        CHECK_EQ(number, root);
    }
    void *addresses[MOST_RANKS];
    addresses[group->rank] = (void *)(intptr_t)test_rank;
    armci_exchange_address_grp(addresses, group->size, group);
    for (int i = 0; i < group->size; i++)
        CHECK_EQ((intptr_t)addresses[i], ARMCI_Absolute_id(group, i));
}

TEST(scopes_of_a_group) {
    int ranks[MOST_RANKS], count = test_size > 2 ? test_size - 1 : test_size;
    for (int i = 0; i < count; i++) ranks[i] = last_rank() - i;
    ARMCI_Group group;
    ARMCI_Group_create(count, ranks, &group);
    if (group.rank >= 0) check_group_scopes(&group);
    ARMCI_Group_free(&group);
}

/* Sums a bit for each rank up the tree, so the root learns whom the tree reaches. */
static void check_tree(int scope, const roster *list) {
    int root, up, children[2];
    armci_msg_bintree(scope, &root, &up, &children[0], &children[1]);
    CHECK_EQ(root, list->ranks[0]);
    CHECK_EQ(up < 0, test_rank == root || !list->has_caller);
    long bits = 1L << test_rank, below;
    for (int i = 0; i < 2 && children[i] >= 0; i++, bits += below)
        armci_msg_rcv(scope, &below, sizeof below, NULL, children[i]);
    if (up >= 0) armci_msg_snd(scope, &bits, sizeof bits, up);
    if (up < 0) CHECK_EQ(bits, bits_of(list));
}

TEST(scopes_of_the_world) {
    ARMCI_Group world;
    ARMCI_Group_get_world(&world);
    check_group_scopes(&world);
    for (int scope = SCOPE_ALL; scope <= SCOPE_MASTERS; scope++) {
        roster list = list_scope(scope, &world);
        int root = list.ranks[list.count - 1], number = test_rank;
        long bits[2] = {1L << test_rank, 1L << test_rank};
        armci_msg_gop_scope(scope, &bits[0], 1, "|", ARMCI_LONG);
        armci_msg_reduce_scope(scope, &bits[1], 1, "+", ARMCI_LONG);
        CHECK(bits[0] == bits_of(&list) && bits[1] == bits[0]);
        if (list.has_caller) armci_msg_bcast_scope(scope, &number, sizeof number, root);
        CHECK_EQ(number, list.has_caller ? root : test_rank);
        check_tree(scope, &list);
    }
    int numbers[4] = {test_rank, test_rank, test_rank, 1};
    armci_msg_bcast(&numbers[0], sizeof(int), last_rank());
    armci_msg_brdcst(&numbers[1], sizeof(int), 0);
    armci_msg_clus_brdcst(&numbers[2], sizeof(int));
    armci_msg_reduce(&numbers[3], 1, "+", ARMCI_INT);
    int master = armci_domain_glob_proc_id(ARMCI_DOMAIN_SMP, -1, 0);
    CHECK(!memcmp(numbers, (int[]){last_rank(), 0, master, test_size}, sizeof numbers));
}

/* ---- reductions ---- */

static const char *const operators[] = {"+", "*",  "max", "min",  "absmax", "absmin", "or", "&",
                                        "|", "&&", "||",  "band", "bor",    "land",   "lor"};
enum { REAL_OPERATORS = 6, ALL_OPERATORS = sizeof operators / sizeof *operators };

static long contribution(int rank, int i) { return (i * 7 + rank * (i % 5 + 3)) % 9 - 4; }

static long reduce_serially(int op, const roster *list, int i) {
    long a = contribution(list->ranks[0], i);
    for (int k = 0; k < list->count; k++) {
        long b = contribution(list->ranks[k], i), low = a < b ? a : b;
        long smaller = labs(a) < labs(b) ? labs(a) : labs(b);
        const long results[] = {
            k ? a + b : a, k ? a * b : a, a + b - low, low,    labs(a) + labs(b) - smaller,
            smaller,       a | b,         a & b,       a | b,  a && b,
            a || b,        a & b,         a | b,       a && b, a || b};
        a = results[op];
    }
    return a;
}

#define CHECK_REDUCTION(number, list, ...)                                                         \
    do {                                                                                           \
        number x[count];                                                                           \
        for (int i = 0; i < count; i++) x[i] = (number)contribution(test_rank, i);                 \
        __VA_ARGS__;                                                                               \
        for (int i = 0; i < count; i++) CHECK_EQ(x[i], reduce_serially(op, list, i));              \
    } while (0)

#define CHECK_REDUCTIONS(number, over_all, over_node, over_group)                                  \
    CHECK_REDUCTION(number, &all, over_all(x, count, operators[op]));                              \
    CHECK_REDUCTION(number, &node, over_node(x, count, operators[op]));                            \
    CHECK_REDUCTION(number, &all, over_group(x, count, operators[op], &world))

TEST(reductions_of_every_type_and_operator) {
    ARMCI_Group world;
    ARMCI_Group_get_world(&world);
    roster all = list_scope(SCOPE_ALL, &world), node = list_scope(SCOPE_NODE, &world);
    for (int op = 0; op < ALL_OPERATORS; op++) {
        int count = (op + test_seed) % 2 ? 45 : 2500;
        test_context("%s of %d", operators[op], count);
        CHECK_REDUCTIONS(int, armci_msg_igop, armci_msg_clus_igop, armci_msg_group_igop);
        CHECK_REDUCTIONS(long, armci_msg_lgop, armci_msg_clus_lgop, armci_msg_group_lgop);
        CHECK_REDUCTIONS(long long, armci_msg_llgop, armci_msg_clus_llgop, armci_msg_group_llgop);
        if (op >= REAL_OPERATORS) continue;
        CHECK_REDUCTIONS(float, armci_msg_fgop, armci_msg_clus_fgop, armci_msg_group_fgop);
        CHECK_REDUCTIONS(double, armci_msg_dgop, armci_msg_clus_dgop, armci_msg_group_dgop);
    }
}

/* Gives the rank whose record was chosen. */
static int choose(int type, const char *op, double key, bool contribute) {
    struct {
        union {
            int i;
            long l;
            float f;
            double d;
        } key;
        int rank;
    } record = {.key.d = key, .rank = test_rank};
    if (type == ARMCI_INT) record.key.i = (int)key;
    if (type == ARMCI_LONG || type == ARMCI_LONG_LONG) record.key.l = (long)key * (1L << 33);
    if (type == ARMCI_FLOAT) record.key.f = (float)key;
    armci_msg_sel_scope(SCOPE_ALL, &record, sizeof record, op, type, contribute);
    return record.rank;
}

TEST(selection_takes_the_record_with_the_best_key) {
    for (int type = ARMCI_INT; type <= ARMCI_DOUBLE; type++) {
        CHECK_EQ(choose(type, "max", test_rank - 2, true), last_rank());
        CHECK_EQ(choose(type, "min", 1 - test_rank, true), last_rank());
        CHECK_EQ(choose(type, "max", 5, test_rank >= test_size / 2), test_size / 2);
        CHECK_EQ(choose(type, "min", test_rank, false), test_rank);
    }
    bool is_last = test_rank == last_rank();
    CHECK_EQ(choose(ARMCI_DOUBLE, "max", is_last ? NAN : INFINITY, true), last_rank());
    CHECK_EQ(choose(ARMCI_FLOAT, "min", is_last ? NAN : -INFINITY, true), last_rank());
}
