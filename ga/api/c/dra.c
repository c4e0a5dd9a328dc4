/* The entry points of dra.h. */
#include "dra.h"

#include <sched.h>
#include <string.h>

#include "armci/job/wait.h"
#include "ga/api/files.h"
#include "ga/core/library.h"
#include "ga/io/disk_array.h"

#define DRA_FACE ((face){sizeof(dra_size_t), 0, true})

/* For calls that return 0, or end the job. */
#define SUCCEEDS(work) (CLASSIC(work), 0)

static api_section in_memory(int g_a, const int lo[], const int hi[]) {
    return (api_section){C_FACE, g_a, lo, hi};
}

static api_section on_disk(int d_a, const dra_size_t lo[], const dra_size_t hi[]) {
    return (api_section){DRA_FACE, d_a, lo, hi};
}

int DRA_Init(int max_arrays, double max_array_size, double total_disk_space, double max_memory) {
    (void)max_arrays, (void)max_array_size, (void)total_disk_space;
    return SUCCEEDS(api_dra_init(max_memory));
}

int DRA_Terminate(void) { return SUCCEEDS(api_dra_terminate()); }

int NDRA_Create(int type, int ndim, const dra_size_t dims[], const char *name, const char *filename,
                int mode, const dra_size_t reqdims[], int *d_a) {
    return DRA_OPENS(
        api_dra_create(DRA_FACE, type, ndim, dims, name, filename, mode, reqdims, d_a));
}

int DRA_Open(const char *filename, int mode, int *d_a) {
    return DRA_OPENS(api_dra_open(filename, mode, d_a));
}

int NDRA_Inquire(int d_a, int *type, int *ndim, dra_size_t dims[], char *name, char *filename) {
    dra_facts facts = {.name = "", .filename = ""};
    CLASSIC(api_dra_inquire(DRA_FACE, d_a, &facts, dims));
    if (type) *type = facts.type;
    if (ndim) *ndim = facts.ndim;
    if (name) memcpy(name, facts.name, strlen(facts.name) + 1);
    if (filename) memcpy(filename, facts.filename, strlen(facts.filename) + 1);
    return 0;
}

int DRA_Close(int d_a) { return SUCCEEDS(api_dra_close(d_a, false)); }
int DRA_Delete(int d_a) { return SUCCEEDS(api_dra_close(d_a, true)); }

int NDRA_Write(int g_a, int d_a, int *request) {
    return SUCCEEDS(
        api_dra_write(false, in_memory(g_a, NULL, NULL), on_disk(d_a, NULL, NULL), request));
}

int NDRA_Read(int g_a, int d_a, int *request) {
    return SUCCEEDS(
        api_dra_read(false, in_memory(g_a, NULL, NULL), on_disk(d_a, NULL, NULL), request));
}

int NDRA_Write_section(logical transp, int g_a, const int glo[], const int ghi[], int d_a,
                       const dra_size_t dlo[], const dra_size_t dhi[], int *request) {
    return SUCCEEDS(
        api_dra_write(transp, in_memory(g_a, glo, ghi), on_disk(d_a, dlo, dhi), request));
}

int NDRA_Read_section(logical transp, int g_a, const int glo[], const int ghi[], int d_a,
                      const dra_size_t dlo[], const dra_size_t dhi[], int *request) {
    return SUCCEEDS(
        api_dra_read(transp, in_memory(g_a, glo, ghi), on_disk(d_a, dlo, dhi), request));
}

int DRA_Wait(int request) { return SUCCEEDS(api_dra_wait(request)); }

int DRA_Probe(int request, int *compl_status) {
    return SUCCEEDS(api_dra_probe(request, compl_status));
}

void DRA_Flick(void) {
    if (library_running()) grt_progress();
    sched_yield();
}

void DRA_Set_debug(logical flag) { dra_config.verbose = flag; }
void DRA_Print_internals(int d_a) { CLASSIC(api_dra_print(DRA_FACE, d_a)); }

void DRA_Set_default_config(int numfiles, int numioprocs) {
    (void)numfiles;
    dra_config.movers = numioprocs > 0 ? numioprocs : 0;
}
