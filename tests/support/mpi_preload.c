/*
 * Preloaded into test programs under MPICH or a sanitizer. The two faults of MPICH over UCX were
 * seen in MPICH 4.0.2 with UCX 1.13, in programs that use nothing but MPI.
 */
#include <dlfcn.h>
#include <sched.h>
#include <stddef.h>

/* MPICH spins in a blocking call, so with more ranks than cores a small reduction takes 10 ms. */
unsigned ucp_worker_progress(void *worker) {
    static _Thread_local unsigned (*real_progress)(void *);
    if (!real_progress)
        *(void **)&real_progress = dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_progress");
    unsigned events = real_progress(worker);
    if (events == 0) sched_yield();
    return events;
}

/* Over TCP, MPICH's MPI_Finalize often hangs, waiting for a peer that no longer answers. The
 * connections close with their worker, after the launcher's barrier. NULL stands for success. */
void *ucp_disconnect_nb(void *endpoint) {
    (void)endpoint;
    return NULL;
}

/* Keeps MPI's plugins loaded, so that a sanitizer can tell their leaks from ours. */
int dlclose(void *handle) {
    (void)handle;
    return 0;
}
