#include "tests/io/support.h"

#include <ftw.h>
#include <glob.h>
#include <unistd.h>

#include "tests/io/cluster_model.h"

static char scratch[] = "io-test-XXXXXX";
static const char *given_folder; /* by a script that looks at the files */

void suite_set_up(void) {
    GA_Initialize();
    given_folder = getenv("GA_TEST_FOLDER");
    if (!given_folder && test_rank == 0) CHECK(mkdtemp(scratch));
    GA_Brdcst(scratch, sizeof scratch, 0);
    CHECK(!chdir(given_folder ? given_folder : scratch));
    cluster_start(getenv("GA_TEST_NFS"));
}

void suite_tear_down(void) {
    CHECK(!chdir(".."));
    if (!given_folder) file_remove(scratch);
    GA_Terminate();
}

int64_t pick(int64_t lowest, int64_t highest) {
    return test_random_int(&test_shared_rng, lowest, highest);
}

/* ---- models ---- */

static const struct {
    int code, size;
} types[] = {{C_DBL, 8},      {C_FLOAT, 4},    {C_INT, 4},      {C_LONG, 8},     {C_SCPL, 8},
             {C_DCPL, 16},    {GAX_BOOL, 1},   {GAX_INT8, 1},   {GAX_INT16, 2},  {GAX_UINT8, 1},
             {GAX_UINT16, 2}, {GAX_UINT32, 4}, {GAX_UINT64, 8}, {GAX_FLOAT16, 2}};
enum { TYPES = sizeof types / sizeof *types };

static model model_blank(int type, int ndim, const int64_t dims[]) {
    model m = {.type = type, .size = 8, .ndim = ndim, .count = 1};
    for (int t = 0; t < TYPES; t++)
        if (types[t].code == type) m.size = types[t].size;
    for (int d = 0; d < ndim; d++) m.count *= m.dims[d] = dims[d];
    m.bytes = calloc(m.count * m.size + 8, 1);
    return m;
}

model model_of(int type, int ndim, const int64_t dims[]) {
    model m = model_blank(type, ndim, dims);
    for (int64_t at = 0; at < m.count * m.size; at += 8) {
        uint64_t bits = test_random_bits(&test_shared_rng);
        memcpy(m.bytes + at, &bits, 8);
    }
    return m;
}

model model_random(int64_t elements) {
    int ndim = (int)(pick(0, 3) ? pick(1, 3) : pick(4, GA_MAX_DIM));
    int64_t dims[GA_MAX_DIM] = {0}, side = 1;
    for (int64_t volume = 0; volume < elements; side++) {
        volume = 1;
        for (int d = 0; d < ndim; d++) volume *= side + 1;
    }
    for (int d = 0; d < ndim; d++) dims[d] = pick(0, 40) ? pick(side / 3 + 1, side) : pick(0, 1);
    return model_of(types[pick(0, TYPES - 1)].code, ndim, dims);
}

/* Where element `k` of `part` lies in `whole`. */
static char *element_in(const model *whole, const model *part, const int64_t lo[], int64_t k,
                        bool reversed) {
    int64_t index[GA_MAX_DIM] = {0}, at = 0;
    for (int d = part->ndim - 1; d >= 0; k /= part->dims[d--])
        index[reversed ? part->ndim - 1 - d : d] = k % part->dims[d] + (lo ? lo[d] : 0);
    for (int d = 0; d < whole->ndim; d++) at = at * whole->dims[d] + index[d];
    return whole->bytes + at * whole->size;
}

static model extract(const model *m, const int64_t dims[], const int64_t lo[], bool reversed) {
    model part = model_blank(m->type, m->ndim, dims);
    for (int64_t k = 0; k < part.count; k++)
        memcpy(part.bytes + k * m->size, element_in(m, &part, lo, k, reversed), m->size);
    return part;
}

model model_transposed(const model *m) {
    int64_t dims[GA_MAX_DIM];
    for (int d = 0; d < m->ndim; d++) dims[d] = m->dims[m->ndim - 1 - d];
    return extract(m, dims, NULL, true);
}

model model_part(const model *m, const patch *p) {
    int64_t dims[GA_MAX_DIM];
    for (int d = 0; d < m->ndim; d++) dims[d] = p->hi[d] - p->lo[d] + 1;
    return extract(m, dims, p->lo, false);
}

void model_paste(model *m, const int64_t lo[], const model *part) {
    for (int64_t k = 0; k < part->count; k++)
        memcpy(element_in(m, part, lo, k, false), part->bytes + k * m->size, m->size);
}

patch patch_random(const model *within, const model *shape) {
    patch p = {{0}, {0}};
    for (int d = 0; d < within->ndim; d++) {
        int64_t most = within->dims[d];
        int64_t extent = shape ? shape->dims[d] : pick(0, 2) ? pick(most > 0, most) : most;
        p.lo[d] = pick(0, most - extent);
        p.hi[d] = p.lo[d] + extent - 1;
    }
    return p;
}

/* ---- arrays ---- */

static void cut_irregularly(int g, const model *m, const int64_t grid[]) {
    int64_t *map = calloc(test_size + GA_MAX_DIM, sizeof *map), *next = map;
    for (int d = 0; d < m->ndim; next += grid[d++])
        for (int b = 1; b < grid[d]; b++) next[b] = pick(next[b - 1], m->dims[d]);
    NGA_Set_irreg_distr64(g, map, grid);
    free(map);
}

int handle_random(const model *m) {
    int g = NGA_Create_handle();
    int64_t grid[GA_MAX_DIM], block[GA_MAX_DIM], ghosts[GA_MAX_DIM];
    NGA_Set_data64(g, m->ndim, m->dims, m->type);
    NGA_Set_array_name(g, "random");
    for (int d = 0; d < m->ndim; d++)
        grid[d] = 1, block[d] = pick(m->dims[d] / 9 + 1, m->dims[d] / 2 + 1),
        ghosts[d] = pick(0, 1);
    for (int factor = 2, rest = test_size; rest > 1; factor++)
        for (; rest % factor == 0; rest /= factor) grid[pick(0, m->ndim - 1)] *= factor;

    switch (m->count ? pick(0, 7) : 0) {
    case 1: NGA_Set_ghosts64(g, ghosts); break;
    case 2: cut_irregularly(g, m, grid); break;
    case 3: NGA_Set_block_cyclic64(g, block); break;
    case 4: NGA_Set_block_cyclic_proc_grid64(g, block, grid); break;
    case 5: NGA_Set_tiled_proc_grid64(g, block, grid); break;
    case 6: NGA_Set_restricted_range(g, (int)pick(0, test_size - 1), test_size - 1); break;
    case 7:
        GA_Destroy(g);
        CHECK_OK(GAX_Describe_tiled(
            GA_Pgroup_get_default(), m->type, m->ndim, m->dims,
            &(GAX_Options){.name = "random", .block = block, .ghosts = pick(0, 1) ? ghosts : NULL},
            NULL, &g));
        break;
    default: break;
    }
    return g;
}

static patch whole_of(const model *m) {
    patch p = {{0}, {0}};
    for (int d = 0; d < m->ndim; d++) p.hi[d] = m->dims[d] - 1;
    return p;
}

void array_put(int g, const model *m) {
    patch p = whole_of(m);
    int group = GA_Get_pgroup(g);
    GA_Pgroup_sync(group);
    if (m->count && GA_Pgroup_nodeid(group) == 0) NGA_Put64(g, p.lo, p.hi, m->bytes, m->dims + 1);
    GA_Pgroup_sync(group);
}

int array_random(const model *m) {
    int g = handle_random(m);
    CHECK(NGA_Allocate(g));
    array_put(g, m);
    return g;
}

bool array_holds(int g, const model *m) {
    int type, ndim;
    int64_t dims[GA_MAX_DIM];
    NGA_Inquire64(g, &type, &ndim, dims);
    if (type != m->type || ndim != m->ndim || memcmp(dims, m->dims, ndim * sizeof *dims) != 0)
        return false;
    patch p = whole_of(m);
    char *found = malloc(m->count * m->size + 1);
    if (m->count) NGA_Get64(g, p.lo, p.hi, found, m->dims + 1);
    bool same = !m->count || !memcmp(found, m->bytes, m->count * m->size);
    free(found);
    GA_Pgroup_sync(GA_Get_pgroup(g));
    return same;
}

/* ---- files ---- */

char *file_read(const char *path, int64_t *bytes) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    fseek(file, 0, SEEK_END);
    *bytes = ftell(file);
    rewind(file);
    char *data = calloc(*bytes + 1, 1);
    CHECK_EQ(fread(data, 1, *bytes, file), *bytes);
    fclose(file);
    return data;
}

void file_write(const char *path, const void *data, int64_t bytes) {
    GA_Sync();
    if (test_rank == 0) {
        FILE *file = fopen(path, "wb");
        CHECK(file);
        CHECK_EQ(fwrite(data, 1, bytes, file), bytes);
        fclose(file);
    }
    GA_Sync();
}

void file_write_npy(const char *path, const char *dictionary, const void *data, int64_t bytes) {
    int length = (int)strlen(dictionary);
    char *whole = malloc(length + bytes + 16);
    int start = sprintf(whole, "\x93NUMPY%c%c%c%c%s", 1, 0, length % 256, length / 256, dictionary);
    memcpy(whole + start, data, bytes);
    file_write(path, whole, start + bytes);
    free(whole);
}

void file_copy(const char *from, const char *to) {
    int64_t bytes = 0;
    GA_Sync();
    char *data = file_read(from, &bytes);
    CHECK(data);
    file_write(to, data, bytes);
    free(data);
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void file_remove(const char *path) {
    GA_Sync();
    if (test_rank == 0) nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    GA_Sync();
}

int file_count(const char *pattern) {
    glob_t found;
    GA_Sync();
    int count = glob(pattern, 0, NULL, &found) ? 0 : (int)found.gl_pathc;
    globfree(&found);
    GA_Sync();
    return count;
}
