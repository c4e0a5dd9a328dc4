#include "armci/platform/thread.h"

#include <signal.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int thread_start(pthread_t *thread, const char *name, void *run(void *)) {
    sigset_t all, before; /* the thread inherits the mask */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error) pthread_setname_np(*thread, name);
    return error;
}

/* The scheduler prefers a thread that asks for short time slices. */
void thread_ask_to_run_promptly(void) {
    enum { SLICE_NS = 100000, TIMER_SLACK_NS = 5000 };
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } schedule = {0};
    if (syscall(SYS_sched_getattr, 0, &schedule, sizeof schedule, 0) == 0) {
        schedule.runtime = SLICE_NS;
        syscall(SYS_sched_setattr, 0, &schedule, 0);
    }
    prctl(PR_SET_TIMERSLACK, TIMER_SLACK_NS);
}
