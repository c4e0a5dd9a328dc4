/* The calls of services.h as methods, for programs that write GA::SERVICES.sync(). */
#ifndef GARRAY_GASERVICES_H
#define GARRAY_GASERVICES_H

#include "services.h"

extern "C++" {
namespace GA {

class GAServices {
  public:
    static GlobalArray *createGA() { return GA::createGA(); }
    static GlobalArray *createGA(const GlobalArray &model) { return GA::createGA(model); }
    static GlobalArray *createGA(const GlobalArray *model, const char *name) {
        return GA::createGA(model, name);
    }
    static GlobalArray *createGA(int type, int ndim, const int dims[], const char *name,
                                 const int chunk[]) {
        return GA::createGA(type, ndim, dims, name, chunk);
    }
    static GlobalArray *createGA(int type, int ndim, const int dims[], const char *name,
                                 const int nblock[], const int map[]) {
        return GA::createGA(type, ndim, dims, name, nblock, map);
    }
    static GlobalArray *createGA_Ghosts(int type, int ndim, const int dims[], const int width[],
                                        const char *name, const int chunk[]) {
        return GA::createGA_Ghosts(type, ndim, dims, width, name, chunk);
    }
    static GlobalArray *createGA_Ghosts(int type, int ndim, const int dims[], const int width[],
                                        const char *name, const int nblock[], const int map[]) {
        return GA::createGA_Ghosts(type, ndim, dims, width, name, nblock, map);
    }
    static int duplicate(int g_a, const char *name) { return GA::duplicate(g_a, name); }
    static int registerType(size_t bytes) { return GA::registerType(bytes); }
    static int deregisterType(int type) { return GA::deregisterType(type); }

    static int nodeid() { return GA::nodeid(); }
    static int nodes() { return GA::nodes(); }
    static int clusterNnodes() { return GA::clusterNnodes(); }
    static int clusterNodeid() { return GA::clusterNodeid(); }
    static int clusterProcNodeid(int rank) { return GA::clusterProcNodeid(rank); }
    static int clusterNprocs(int node) { return GA::clusterNprocs(node); }
    static int clusterProcid(int node, int index) { return GA::clusterProcid(node, index); }

    static void sync() { GA::sync(); }
    static void maskSync(int first, int last) { GA::maskSync(first, last); }
    static void initFence() { GA::initFence(); }
    static void fence() { GA::fence(); }
    static void nbWait(GANbhdl *request) { GA::nbWait(request); }
    static int nbTest(GANbhdl *request) { return GA::nbTest(request); }
    static int createMutexes(int count) { return GA::createMutexes(count); }
    static int destroyMutexes() { return GA::destroyMutexes(); }
    static void lock(int mutex) { GA::lock(mutex); }
    static void unlock(int mutex) { GA::unlock(mutex); }

    static void brdcst(void *buf, int bytes, int root) { GA::brdcst(buf, bytes, root); }
    static void gop(int x[], int n, const char *op) { GA::gop(x, n, op); }
    static void gop(long x[], int n, const char *op) { GA::gop(x, n, op); }
    static void gop(float x[], int n, const char *op) { GA::gop(x, n, op); }
    static void gop(double x[], int n, const char *op) { GA::gop(x, n, op); }
    static void igop(int x[], int n, const char *op) { GA::igop(x, n, op); }
    static void lgop(long x[], int n, const char *op) { GA::lgop(x, n, op); }
    static void dgop(double x[], int n, const char *op) { GA::dgop(x, n, op); }

    static size_t inquireMemory() { return GA::inquireMemory(); }
    static int memoryAvailable() { return GA::memoryAvailable(); }
    static int memoryLimited() { return GA::memoryLimited(); }
    static void setMemoryLimit(size_t limit) { GA::setMemoryLimit(limit); }
    static int usesMA() { return GA::usesMA(); }
    static int usesFAPI() { return GA::usesFAPI(); }

    static void error(const char *message, int code) { GA::error(message, code); }
    static int getDebug() { return GA::getDebug(); }
    static void setDebug(int on) { GA::setDebug(on); }
    static void printStats() { GA::printStats(); }
    static void summarize(int verbose) { GA::summarize(verbose); }
    static double wtime() { return GA::wtime(); }
};

/* It has no state, so each source file may have its own. */
static GAServices SERVICES __attribute__((unused));

} // namespace GA
}

#endif
