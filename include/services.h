/* The C++ calls that belong to no array. */
#ifndef GARRAY_SERVICES_H
#define GARRAY_SERVICES_H

#include <limits.h>

#include "GlobalArray.h"

extern "C++" {
namespace GA {

inline GlobalArray *createGA() { return new GlobalArray(); }
inline GlobalArray *createGA(const GlobalArray &model) { return new GlobalArray(model); }
inline GlobalArray *createGA(const GlobalArray *model, const char *name) {
    return new GlobalArray(*model, name);
}
inline GlobalArray *createGA(int type, int ndim, const int dims[], const char *name,
                             const int chunk[]) {
    return new GlobalArray(type, ndim, dims, name, chunk);
}
inline GlobalArray *createGA(int type, int ndim, const int dims[], const char *name,
                             const int nblock[], const int map[]) {
    return new GlobalArray(type, ndim, dims, name, nblock, map);
}
inline GlobalArray *createGA_Ghosts(int type, int ndim, const int dims[], const int width[],
                                    const char *name, const int chunk[]) {
    return new GlobalArray(type, ndim, dims, width, name, chunk, 'g');
}
inline GlobalArray *createGA_Ghosts(int type, int ndim, const int dims[], const int width[],
                                    const char *name, const int nblock[], const int map[]) {
    return new GlobalArray(type, ndim, dims, width, name, nblock, map, 'g');
}
inline int duplicate(int g_a, const char *name) { return GA_Duplicate(g_a, name); }
inline int registerType(size_t bytes) { return NGA_Register_type(bytes); }
inline int deregisterType(int type) { return NGA_Deregister_type(type); }

inline int nodeid() { return GA_Nodeid(); }
inline int nodes() { return GA_Nnodes(); }
inline int clusterNnodes() { return GA_Cluster_nnodes(); }
inline int clusterNodeid() { return GA_Cluster_nodeid(); }
inline int clusterProcNodeid(int rank) { return GA_Cluster_proc_nodeid(rank); }
inline int clusterNprocs(int node) { return GA_Cluster_nprocs(node); }
inline int clusterProcid(int node, int index) { return GA_Cluster_procid(node, index); }

inline void sync() { GA_Sync(); }
inline void maskSync(int first, int last) { GA_Mask_sync(first, last); }
inline void initFence() { GA_Init_fence(); }
inline void fence() { GA_Fence(); }
inline void nbWait(GANbhdl *request) { NGA_NbWait(request); }
inline int nbTest(GANbhdl *request) { return NGA_NbTest(request); }
inline int createMutexes(int count) { return GA_Create_mutexes(count); }
inline int destroyMutexes() { return GA_Destroy_mutexes(); }
inline void lock(int mutex) { GA_Lock(mutex); }
inline void unlock(int mutex) { GA_Unlock(mutex); }

inline void brdcst(void *buf, int bytes, int root) { GA_Brdcst(buf, bytes, root); }
inline void gop(int x[], int n, const char *op) { GA_Igop(x, n, op); }
inline void gop(long x[], int n, const char *op) { GA_Lgop(x, n, op); }
inline void gop(float x[], int n, const char *op) { GA_Fgop(x, n, op); }
inline void gop(double x[], int n, const char *op) { GA_Dgop(x, n, op); }
inline void igop(int x[], int n, const char *op) { GA_Igop(x, n, op); }
inline void lgop(long x[], int n, const char *op) { GA_Lgop(x, n, op); }
inline void dgop(double x[], int n, const char *op) { GA_Dgop(x, n, op); }

inline size_t inquireMemory() { return GA_Inquire_memory(); }
inline int memoryAvailable() {
    return GA_Memory_avail() < INT_MAX ? static_cast<int>(GA_Memory_avail()) : INT_MAX;
}
inline int memoryLimited() { return GA_Memory_limited(); }
inline void setMemoryLimit(size_t limit) { GA_Set_memory_limit(limit); }
inline int usesMA() { return GA_Uses_ma(); }
inline int usesFAPI() { return GA_Uses_fapi(); }

inline void error(const char *message, int code) { GA_Error(message, code); }
inline int getDebug() { return GA_Get_debug(); }
inline void setDebug(int on) { GA_Set_debug(on); }
inline void printStats() { GA_Print_stats(); }
inline void summarize(int verbose) { GA_Summarize(verbose); }
inline double wtime() { return GA_Wtime(); }

} // namespace GA
}

#endif
