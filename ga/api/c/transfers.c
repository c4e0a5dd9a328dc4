/* The C entry points of ga-transfers.h. */
#include "ga/api/transfers.h"

#include "ga.h"
#include "ga/api/queries.h"

/* ---- patches ---- */

void NGA_Get(int g_a, const int lo[], const int hi[], void *buf, const int ld[]) {
    CLASSIC_TRANSFER(C_FACE, GRT_GET, g_a, lo, hi, buf, ld, NULL);
}
void NGA_Get64(int g_a, const int64_t lo[], const int64_t hi[], void *buf, const int64_t ld[]) {
    CLASSIC_TRANSFER(C64_FACE, GRT_GET, g_a, lo, hi, buf, ld, NULL);
}
void NGA_Put(int g_a, const int lo[], const int hi[], const void *buf, const int ld[]) {
    CLASSIC_TRANSFER(C_FACE, GRT_PUT, g_a, lo, hi, buf, ld, NULL);
}
void NGA_Put64(int g_a, const int64_t lo[], const int64_t hi[], const void *buf,
               const int64_t ld[]) {
    CLASSIC_TRANSFER(C64_FACE, GRT_PUT, g_a, lo, hi, buf, ld, NULL);
}
void NGA_Acc(int g_a, const int lo[], const int hi[], const void *buf, const int ld[],
             const void *alpha) {
    CLASSIC_TRANSFER(C_FACE, GRT_ACCUMULATE, g_a, lo, hi, buf, ld, alpha);
}
void NGA_Acc64(int g_a, const int64_t lo[], const int64_t hi[], const void *buf, const int64_t ld[],
               const void *alpha) {
    CLASSIC_TRANSFER(C64_FACE, GRT_ACCUMULATE, g_a, lo, hi, buf, ld, alpha);
}

long NGA_Read_inc(int g_a, const int subscript[], long increment) {
    return api_classic_read_increment(__func__, C_FACE, g_a, subscript, increment);
}
long NGA_Read_inc64(int g_a, const int64_t subscript[], long increment) {
    return api_classic_read_increment(__func__, C64_FACE, g_a, subscript, increment);
}

#define STRIDED(f, verb, alpha)                                                                    \
    CLASSIC(api_transfer(                                                                          \
        f, verb, &(patch_call){g_a, {lo, hi, buf, ld, alpha, .skip = skip}, .strided = true}))
#define FIELD(verb, ...)                                                                           \
    CLASSIC(api_transfer(C_FACE, verb,                                                             \
                         &(patch_call){g_a,                                                        \
                                       {lo, hi, buf, .ld = ld},                                    \
                                       .by_field = true,                                           \
                                       .field_offset = offset,                                     \
                                       .field_size = bytes,                                        \
                                       __VA_ARGS__}))

void NGA_Strided_get(int g_a, const int lo[], const int hi[], const int skip[], void *buf,
                     const int ld[]) {
    STRIDED(C_FACE, GRT_GET, NULL);
}
void NGA_Strided_get64(int g_a, const int64_t lo[], const int64_t hi[], const int64_t skip[],
                       void *buf, const int64_t ld[]) {
    STRIDED(C64_FACE, GRT_GET, NULL);
}
void NGA_Strided_put(int g_a, const int lo[], const int hi[], const int skip[], const void *buf,
                     const int ld[]) {
    STRIDED(C_FACE, GRT_PUT, NULL);
}
void NGA_Strided_put64(int g_a, const int64_t lo[], const int64_t hi[], const int64_t skip[],
                       const void *buf, const int64_t ld[]) {
    STRIDED(C64_FACE, GRT_PUT, NULL);
}
void NGA_Strided_acc(int g_a, const int lo[], const int hi[], const int skip[], const void *buf,
                     const int ld[], const void *alpha) {
    STRIDED(C_FACE, GRT_ACCUMULATE, alpha);
}
void NGA_Strided_acc64(int g_a, const int64_t lo[], const int64_t hi[], const int64_t skip[],
                       const void *buf, const int64_t ld[], const void *alpha) {
    STRIDED(C64_FACE, GRT_ACCUMULATE, alpha);
}
void NGA_Periodic_get(int g_a, const int lo[], const int hi[], void *buf, const int ld[]) {
    CLASSIC_PERIODIC(C_FACE, GRT_GET, g_a, lo, hi, buf, ld, NULL);
}
void NGA_Periodic_get64(int g_a, const int64_t lo[], const int64_t hi[], void *buf,
                        const int64_t ld[]) {
    CLASSIC_PERIODIC(C64_FACE, GRT_GET, g_a, lo, hi, buf, ld, NULL);
}
void NGA_Periodic_put(int g_a, const int lo[], const int hi[], const void *buf, const int ld[]) {
    CLASSIC_PERIODIC(C_FACE, GRT_PUT, g_a, lo, hi, buf, ld, NULL);
}
void NGA_Periodic_put64(int g_a, const int64_t lo[], const int64_t hi[], const void *buf,
                        const int64_t ld[]) {
    CLASSIC_PERIODIC(C64_FACE, GRT_PUT, g_a, lo, hi, buf, ld, NULL);
}
void NGA_Periodic_acc(int g_a, const int lo[], const int hi[], const void *buf, const int ld[],
                      const void *alpha) {
    CLASSIC_PERIODIC(C_FACE, GRT_ACCUMULATE, g_a, lo, hi, buf, ld, alpha);
}
void NGA_Periodic_acc64(int g_a, const int64_t lo[], const int64_t hi[], const void *buf,
                        const int64_t ld[], const void *alpha) {
    CLASSIC_PERIODIC(C64_FACE, GRT_ACCUMULATE, g_a, lo, hi, buf, ld, alpha);
}
void NGA_Get_field(int g_a, const int lo[], const int hi[], int offset, int bytes, void *buf,
                   const int ld[]) {
    FIELD(GRT_GET, .handle = NULL);
}
void NGA_Put_field(int g_a, const int lo[], const int hi[], int offset, int bytes, const void *buf,
                   const int ld[]) {
    FIELD(GRT_PUT, .handle = NULL);
}

/* ---- nonblocking transfers ---- */

void NGA_NbGet(int g_a, const int lo[], const int hi[], void *buf, const int ld[],
               ga_nbhdl_t *request) {
    CLASSIC_START(C_FACE, GRT_GET, g_a, lo, hi, buf, ld, NULL, request);
}
void NGA_NbGet64(int g_a, const int64_t lo[], const int64_t hi[], void *buf, const int64_t ld[],
                 ga_nbhdl_t *request) {
    CLASSIC_START(C64_FACE, GRT_GET, g_a, lo, hi, buf, ld, NULL, request);
}
void NGA_NbPut(int g_a, const int lo[], const int hi[], const void *buf, const int ld[],
               ga_nbhdl_t *request) {
    CLASSIC_START(C_FACE, GRT_PUT, g_a, lo, hi, buf, ld, NULL, request);
}
void NGA_NbPut64(int g_a, const int64_t lo[], const int64_t hi[], const void *buf,
                 const int64_t ld[], ga_nbhdl_t *request) {
    CLASSIC_START(C64_FACE, GRT_PUT, g_a, lo, hi, buf, ld, NULL, request);
}
void NGA_NbAcc(int g_a, const int lo[], const int hi[], const void *buf, const int ld[],
               const void *alpha, ga_nbhdl_t *request) {
    CLASSIC_START(C_FACE, GRT_ACCUMULATE, g_a, lo, hi, buf, ld, alpha, request);
}
void NGA_NbAcc64(int g_a, const int64_t lo[], const int64_t hi[], const void *buf,
                 const int64_t ld[], const void *alpha, ga_nbhdl_t *request) {
    CLASSIC_START(C64_FACE, GRT_ACCUMULATE, g_a, lo, hi, buf, ld, alpha, request);
}
void NGA_Nbget_field(int g_a, const int lo[], const int hi[], int offset, int bytes, void *buf,
                     const int ld[], ga_nbhdl_t *request) {
    FIELD(GRT_GET, .handle = request);
}
void NGA_Nbput_field(int g_a, const int lo[], const int hi[], int offset, int bytes,
                     const void *buf, const int ld[], ga_nbhdl_t *request) {
    FIELD(GRT_PUT, .handle = request);
}
void NGA_NbWait(ga_nbhdl_t *request) { CLASSIC(api_wait(request)); }
int NGA_NbTest(ga_nbhdl_t *request) { RETURN_ANSWER(int, api_test(request, &answer)); }

/* ---- scattered elements ---- */

#define EACH(f) ((point_list){f, n, .pointers = (const void *const *)subscripts})
#define FLAT(f) ((point_list){f, n, .flat = subscripts})

void NGA_Gather(int g_a, void *values, int *subscripts[], int n) {
    CLASSIC(api_points(GRT_GET, g_a, values, EACH(C_FACE), NULL));
}
void NGA_Gather64(int g_a, void *values, int64_t *subscripts[], int64_t n) {
    CLASSIC(api_points(GRT_GET, g_a, values, EACH(C64_FACE), NULL));
}
void NGA_Gather_flat(int g_a, void *values, const int subscripts[], int n) {
    CLASSIC(api_points(GRT_GET, g_a, values, FLAT(C_FACE), NULL));
}
void NGA_Gather_flat64(int g_a, void *values, const int64_t subscripts[], int64_t n) {
    CLASSIC(api_points(GRT_GET, g_a, values, FLAT(C64_FACE), NULL));
}
void NGA_Scatter(int g_a, const void *values, int *subscripts[], int n) {
    CLASSIC(api_points(GRT_PUT, g_a, values, EACH(C_FACE), NULL));
}
void NGA_Scatter64(int g_a, const void *values, int64_t *subscripts[], int64_t n) {
    CLASSIC(api_points(GRT_PUT, g_a, values, EACH(C64_FACE), NULL));
}
void NGA_Scatter_flat(int g_a, const void *values, const int subscripts[], int n) {
    CLASSIC(api_points(GRT_PUT, g_a, values, FLAT(C_FACE), NULL));
}
void NGA_Scatter_flat64(int g_a, const void *values, const int64_t subscripts[], int64_t n) {
    CLASSIC(api_points(GRT_PUT, g_a, values, FLAT(C64_FACE), NULL));
}
void NGA_Scatter_acc(int g_a, const void *values, int *subscripts[], int n, const void *alpha) {
    CLASSIC(api_points(GRT_ACCUMULATE, g_a, values, EACH(C_FACE), alpha));
}
void NGA_Scatter_acc64(int g_a, const void *values, int64_t *subscripts[], int64_t n,
                       const void *alpha) {
    CLASSIC(api_points(GRT_ACCUMULATE, g_a, values, EACH(C64_FACE), alpha));
}
void NGA_Scatter_acc_flat(int g_a, const void *values, const int subscripts[], int n,
                          const void *alpha) {
    CLASSIC(api_points(GRT_ACCUMULATE, g_a, values, FLAT(C_FACE), alpha));
}
void NGA_Scatter_acc_flat64(int g_a, const void *values, const int64_t subscripts[], int64_t n,
                            const void *alpha) {
    CLASSIC(api_points(GRT_ACCUMULATE, g_a, values, FLAT(C64_FACE), alpha));
}

/* Lists are sorted in batches of a fixed size, so there is no buffer to set aside. */
void NGA_Alloc_gatscat_buf(int n) { (void)n; }
void NGA_Free_gatscat_buf(void) {}

/* ---- ghost cells ---- */

void GA_Update_ghosts(int g_a) { CLASSIC(api_update_ghosts(g_a, NULL)); }
void NGA_Update_ghosts_nb(int g_a, ga_nbhdl_t *request) {
    CLASSIC(api_update_ghosts(g_a, request));
}
void GA_Set_ghost_corner_flag(int g_a, int flag) { CLASSIC(api_set_ghost_corners(g_a, flag)); }
int NGA_Update_ghost_dir(int g_a, int axis, int direction, int corners) {
    return CLASSIC_SUCCEEDS(api_update_ghost_side(C_FACE, g_a, axis, direction, corners));
}
void NGA_NbGet_ghost_dir(int g_a, const int mask[], ga_nbhdl_t *request) {
    CLASSIC(api_start_ghost_region(C_FACE, g_a, mask, request));
}
void NGA_NbGet_ghost_dir64(int g_a, const int64_t mask[], ga_nbhdl_t *request) {
    CLASSIC(api_start_ghost_region(C64_FACE, g_a, mask, request));
}
void NGA_Get_ghost_block(int g_a, const int lo[], const int hi[], void *buf, const int ld[]) {
    CLASSIC(api_get_ghost_block(C_FACE, g_a, lo, hi, buf, ld));
}
void NGA_Get_ghost_block64(int g_a, const int64_t lo[], const int64_t hi[], void *buf,
                           const int64_t ld[]) {
    CLASSIC(api_get_ghost_block(C64_FACE, g_a, lo, hi, buf, ld));
}

/* ---- direct access ---- */

void NGA_Access(int g_a, const int lo[], const int hi[], void *ptr, int ld[]) {
    LOCAL(api_access(C_FACE, g_a, lo, hi, ptr, ld));
}
void NGA_Access64(int g_a, const int64_t lo[], const int64_t hi[], void *ptr, int64_t ld[]) {
    LOCAL(api_access(C64_FACE, g_a, lo, hi, ptr, ld));
}
void NGA_Access_block(int g_a, int block, void *ptr, int ld[]) {
    LOCAL(api_access_block(C_FACE, g_a, block, ptr, ld));
}
void NGA_Access_block64(int g_a, int64_t block, void *ptr, int64_t ld[]) {
    LOCAL(api_access_block(C64_FACE, g_a, block, ptr, ld));
}
void NGA_Access_block_grid(int g_a, const int place[], void *ptr, int ld[]) {
    LOCAL(api_access_block_at(C_FACE, g_a, place, ptr, ld));
}
void NGA_Access_block_grid64(int g_a, const int64_t place[], void *ptr, int64_t ld[]) {
    LOCAL(api_access_block_at(C64_FACE, g_a, place, ptr, ld));
}
void NGA_Access_block_segment(int g_a, int rank, void *ptr, int *length) {
    LOCAL(api_access_segment(C_FACE, g_a, rank, ptr, length));
}
void NGA_Access_block_segment64(int g_a, int rank, void *ptr, int64_t *length) {
    LOCAL(api_access_segment(C64_FACE, g_a, rank, ptr, length));
}
void NGA_Access_ghosts(int g_a, int dims[], void *ptr, int ld[]) {
    LOCAL(api_access_ghosts(C_FACE, g_a, dims, ptr, ld));
}
void NGA_Access_ghosts64(int g_a, int64_t dims[], void *ptr, int64_t ld[]) {
    LOCAL(api_access_ghosts(C64_FACE, g_a, dims, ptr, ld));
}
void NGA_Access_ghost_element(int g_a, void *ptr, const int subscript[], int ld[]) {
    LOCAL(api_access_ghost_element(C_FACE, g_a, subscript, ptr, ld));
}
void NGA_Access_ghost_element64(int g_a, void *ptr, const int64_t subscript[], int64_t ld[]) {
    LOCAL(api_access_ghost_element(C64_FACE, g_a, subscript, ptr, ld));
}

/* An access gives the array's own memory, so there is nothing to write back, and what is being
 * released doesn't matter. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
void NGA_Release(int g_a, const int lo[], const int hi[]) { LOCAL(api_release(g_a)); }
void NGA_Release64(int g_a, const int64_t lo[], const int64_t hi[]) { LOCAL(api_release(g_a)); }
void NGA_Release_block(int g_a, int block) { LOCAL(api_release(g_a)); }
void NGA_Release_block_grid(int g_a, const int place[]) { LOCAL(api_release(g_a)); }
void NGA_Release_block_segment(int g_a, int rank) { LOCAL(api_release(g_a)); }
void NGA_Release_ghosts(int g_a) { LOCAL(api_release(g_a)); }
void NGA_Release_ghost_element(int g_a, const int subscript[]) { LOCAL(api_release(g_a)); }
void NGA_Release_ghost_element64(int g_a, const int64_t subscript[]) { LOCAL(api_release(g_a)); }

ALIAS(NGA_Release_update, NGA_Release);
ALIAS(NGA_Release_update64, NGA_Release64);
ALIAS(NGA_Release_update_block, NGA_Release_block);
ALIAS(NGA_Release_update_block_grid, NGA_Release_block_grid);
ALIAS(NGA_Release_update_block_segment, NGA_Release_block_segment);
ALIAS(NGA_Release_update_ghosts, NGA_Release_ghosts);
ALIAS(NGA_Release_update_ghost_element, NGA_Release_ghost_element);
ALIAS(NGA_Release_update_ghost_element64, NGA_Release_ghost_element64);
ALIAS(NGA_Update_ghosts, GA_Update_ghosts);
