#include "tests/armci/model.h"

#include <complex.h>
#include <math.h>

/* Integer sums wrap around, as unsigned ones do. */
#define EACH_TYPE(X)                                                                               \
    X(ARMCI_ACC_INT, unsigned)                                                                     \
    X(ARMCI_ACC_LNG, unsigned long)                                                                \
    X(ARMCI_ACC_FLT, float)                                                                        \
    X(ARMCI_ACC_DBL, double)                                                                       \
    X(ARMCI_ACC_CPL, float complex)                                                                \
    X(ARMCI_ACC_DCP, double complex)

int type_size(int type) {
#define SIZE(code, number) [code] = sizeof(number),
    static const int sizes[] = {EACH_TYPE(SIZE)};
    return sizes[type];
}

/* The numbers are never zero, whose sign a sum might not keep. */
void fill_numbers(test_rng *rng, int type, char *memory, int bytes) {
    uint64_t bits = test_random_bits(rng);
    if (type == ARMCI_ACC_CPL) type = ARMCI_ACC_FLT;
    if (type == ARMCI_ACC_DCP) type = ARMCI_ACC_DBL;
    for (int i = 0, count = bytes / type_size(type); i < count; i++) {
        bits = bits * 6364136223846793005U + 1442695040888963407U;
        int value = (int)(bits >> 58) * 2 - 63;
        if (type == ARMCI_ACC_INT) ((int *)memory)[i] = value * 1021;
        if (type == ARMCI_ACC_LNG) ((long *)memory)[i] = value * 1000003L;
        if (type == ARMCI_ACC_FLT) ((float *)memory)[i] = (float)value;
        if (type == ARMCI_ACC_DBL) ((double *)memory)[i] = value;
    }
}

static void add_numbers(int type, const void *scale, const void *from, void *to, int bytes) {
#define ADD(code, number)                                                                          \
    for (int i = 0; type == (code) && i < bytes / (int)sizeof(number); i++)                        \
        ((number *)to)[i] += *(const number *)scale * ((const number *)from)[i];
    EACH_TYPE(ADD)
}

void model_apply(const transfer *t, char *local, char *remote) {
    for (const piece *p = t->pieces; p < t->pieces + t->piece_count; p++) {
        if (t->verb == PUT) memcpy(remote + p->remote, local + p->local, p->bytes);
        if (t->verb == GET) memcpy(local + p->local, remote + p->remote, p->bytes);
        if (t->verb == ACC)
            add_numbers(t->type, t->scale, local + p->local, remote + p->remote, p->bytes);
    }
}

/* ---- random shapes ---- */

static int pick(test_rng *rng, int lowest, int highest) {
    return (int)test_random_int(rng, lowest, highest);
}

/* In 1..most, each order of magnitude as likely as any other. */
static int pick_size(test_rng *rng, int most) {
    return (int)fmin(most, pow(most + 1, test_random_real(rng)));
}

static void shuffle(test_rng *rng, int *values, int count) {
    for (int i = 0; i < count; i++) {
        int j = pick(rng, 0, i);
        values[i] = values[j];
        values[j] = i;
    }
}

/* Lays the levels out in some order, with gaps where they fit. Returns the bytes spanned. */
static int choose_strides(test_rng *rng, const transfer *t, int unit, int room, int *stride) {
    int order[MOST_LEVELS] = {0, 1, 2, 3, 4, 5, 6, 7};
    if (pick(rng, 0, 3) == 0) shuffle(rng, order, t->levels);
    int repeats = 1, span = t->count[0];
    for (int l = 0; l < t->levels; l++) repeats *= t->count[l + 1];
    for (int i = 0; i < t->levels; i++) {
        int l = order[i], slack = (room / repeats - span) / unit;
        stride[l] = span + (slack > 0 && pick(rng, 0, 2) ? unit * pick_size(rng, slack) : 0);
        span = stride[l] * t->count[l + 1];
        repeats /= t->count[l + 1];
    }
    return span;
}

static void make_strided(test_rng *rng, transfer *t, int unit, int room) {
    enum { MOST_ROWS = 1 << 16 };
    int budget = pick(rng, 0, 3) ? pick_size(rng, room / unit) : pick(rng, 1, room / unit);
    t->levels = pick(rng, 0, 1) ? pick(rng, 0, 2) : pick(rng, 0, MOST_LEVELS);
    t->piece_count = 1;
    for (int l = 0; l < t->levels; l++) {
        int most = (int)fmin(budget, MOST_ROWS) / t->piece_count;
        t->count[l + 1] =
            l + 2 < t->levels ? (int)fmin(most, pick(rng, 1, 4)) : pick_size(rng, most);
        t->piece_count *= t->count[l + 1];
    }
    t->count[0] = budget / t->piece_count * unit;

    int first_local = unit * pick(rng, 0, 5);
    t->local_bytes = first_local + choose_strides(rng, t, unit, room, t->local_stride);
    int span = choose_strides(rng, t, unit, room, t->remote_stride);
    int first_remote = unit * pick(rng, 0, (room - span) / unit);
    if (t->levels && pick(rng, 0, 7) == 0) /* a source may repeat its rows */
        (t->verb == GET ? t->remote_stride : t->local_stride)[pick(rng, 0, t->levels - 1)] = 0;

    t->pieces = zeros(t->piece_count * sizeof(piece));
    for (int row = 0; row < t->piece_count; row++) {
        piece *p = &t->pieces[row];
        *p = (piece){first_local, first_remote, t->count[0]};
        for (int l = 0, rest = row; l < t->levels; rest /= t->count[++l]) {
            p->local += rest % t->count[l + 1] * t->local_stride[l];
            p->remote += rest % t->count[l + 1] * t->remote_stride[l];
        }
    }
}

/* Each set has a share of the room, cut into cells that hold a piece each. Only puts need distinct
 * remote cells. */
static void make_vector(test_rng *rng, transfer *t, int unit, int room) {
    enum { MOST_CELLS = 3000 };
    t->sets = room < MOST_SETS * unit ? 1 : pick(rng, 1, MOST_SETS);
    t->pieces = zeros(sizeof(piece) * MOST_SETS * MOST_CELLS);
    int share = room / unit / t->sets;
    for (int set = 0; set < t->sets; set++) {
        int size = pick(rng, 0, 1) ? 1 : pick_size(rng, share);
        int cells = (int)fmin(floor((double)share / size), MOST_CELLS);
        int pitch = share / cells;
        int count = t->set_size[set] = pick_size(rng, cells);
        int local[MOST_CELLS] = {0}, remote[MOST_CELLS] = {0};
        shuffle(rng, local, count);
        shuffle(rng, remote, cells);
        for (int i = 0; i < count; i++) {
            int cell = remote[t->verb == PUT ? i : pick(rng, 0, i)];
            t->pieces[t->piece_count++] = (piece){t->local_bytes + local[i] * size * unit,
                                                  (set * share + cell * pitch) * unit, size * unit};
        }
        t->local_bytes += count * size * unit;
    }
}

transfer random_transfer(test_rng *rng, verb verb, int type, int room) {
    transfer t = {.verb = verb, .type = type, .is_vector = pick(rng, 0, 3) == 0};
    int unit = verb == GET && pick(rng, 0, 1) ? 1 : type_size(type);
    fill_numbers(rng, type, t.scale, sizeof t.scale);
    if (pick(rng, 0, 2) == 0) {
#define ONE(code, number)                                                                          \
    if (type == (code)) *(number *)t.scale = 1;
        EACH_TYPE(ONE)
    }
    (t.is_vector ? make_vector : make_strided)(rng, &t, unit, room);
    return t;
}

/* ---- the same through ARMCI ---- */

static void call_vector(const transfer *t, char *local, char *remote, int proc, bool blocking,
                        armci_hdl_t *handle) {
    void **locals = zeros(t->piece_count * sizeof *locals);
    void **remotes = zeros(t->piece_count * sizeof *remotes);
    for (int i = 0; i < t->piece_count; i++) {
        locals[i] = local + t->pieces[i].local;
        remotes[i] = remote + t->pieces[i].remote;
    }
    void **from = t->verb == GET ? remotes : locals, **to = t->verb == GET ? locals : remotes;
    armci_giov_t sets[MOST_SETS];
    for (int set = 0, first = 0; set < t->sets; first += t->set_size[set++])
        sets[set] =
            (armci_giov_t){from + first, to + first, t->pieces[first].bytes, t->set_size[set]};

    int n = t->sets;
    if (t->verb == PUT) blocking ? ARMCI_PutV(sets, n, proc) : ARMCI_NbPutV(sets, n, proc, handle);
    if (t->verb == GET) blocking ? ARMCI_GetV(sets, n, proc) : ARMCI_NbGetV(sets, n, proc, handle);
    if (t->verb == ACC)
        blocking ? ARMCI_AccV(t->type, t->scale, sets, n, proc)
                 : ARMCI_NbAccV(t->type, t->scale, sets, n, proc, handle);
    free(locals);
    free(remotes);
}

static void call_strided(const transfer *t, char *local, char *remote, int proc, bool blocking,
                         armci_hdl_t *handle) {
    const int *near = t->local_stride, *far = t->remote_stride, *count = t->count;
    int n = t->levels, bytes = count[0];
    if (t->verb == ACC && !blocking)
        ARMCI_NbAccS(t->type, t->scale, local, near, remote, far, count, n, proc, handle);
    else if (t->verb == ACC)
        n ? ARMCI_AccS(t->type, t->scale, local, near, remote, far, count, n, proc)
          : ARMCI_Acc(t->type, t->scale, local, remote, bytes, proc);
    else if (t->verb == PUT && !blocking)
        n ? ARMCI_NbPutS(local, near, remote, far, count, n, proc, handle)
          : ARMCI_NbPut(local, remote, bytes, proc, handle);
    else if (t->verb == PUT)
        n ? ARMCI_PutS(local, near, remote, far, count, n, proc)
          : ARMCI_Put(local, remote, bytes, proc);
    else if (!blocking)
        n ? ARMCI_NbGetS(remote, far, local, near, count, n, proc, handle)
          : ARMCI_NbGet(remote, local, bytes, proc, handle);
    else
        n ? ARMCI_GetS(remote, far, local, near, count, n, proc)
          : ARMCI_Get(remote, local, bytes, proc);
}

void library_apply(const transfer *t, char *local, char *remote, int proc, bool blocking,
                   armci_hdl_t *handle) {
    if (t->is_vector)
        call_vector(t, local, remote, proc, blocking, handle);
    else
        call_strided(t, local + t->pieces->local, remote + t->pieces->remote, proc, blocking,
                     handle);
}
