#include "armci/transport/agent/agent.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "armci/transport/agent/agent_wire.h"

MPI_Comm agent_comm;

/* ---- the engine ---- */

enum { MOST_WATCHED = INBOXES + REPLIES + 3 * MESSAGES };

typedef struct {
    void (*done)(void *);
    void *context;
} watcher;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static MPI_Request watched[MOST_WATCHED];
static watcher watchers[MOST_WATCHED];
static int watched_count;
static _Atomic double last_turn_by_caller;

void engine_lock(void) { pthread_mutex_lock(&lock); }
void engine_unlock(void) { pthread_mutex_unlock(&lock); }

MPI_Request *engine_watch(void (*done)(void *), void *context) {
    watchers[watched_count] = (watcher){done, context};
    return &watched[watched_count++];
}

/* One MPI call tests everything. True if something had completed. */
static bool collect(void) {
    int count, indices[MOST_WATCHED], kept = 0;
    MPI_Status statuses[MOST_WATCHED];
    watcher finished[MOST_WATCHED];
    MPI_Testsome(watched_count, watched, &count, indices, statuses);
    if (count <= 0) return false;
    for (int i = 0; i < count; i++) finished[i] = watchers[indices[i]];
    for (int i = 0; i < watched_count; i++) {
        if (watched[i] == MPI_REQUEST_NULL) continue;
        watchers[kept] = watchers[i];
        watched[kept++] = watched[i];
    }
    watched_count = kept;
    for (int i = 0; i < count; i++) finished[i].done(finished[i].context);
    return true;
}

typedef enum { IDLE, EXPECTING, WORKED } activity;

static activity turn(void) {
    if (pthread_mutex_trylock(&lock)) return IDLE;
    outbox_flush();
    bool worked = collect();
    bool replying = serve_arrivals();
    encode_backlog();
    bool asking = outbox_flush();
    engine_unlock();
    return worked ? WORKED : replying || asking ? EXPECTING : IDLE;
}

void agent_progress(void) {
    atomic_store_explicit(&last_turn_by_caller, grt_now(), memory_order_relaxed);
    turn();
}

/* ---- the thread ---- */

/* MPI has no receive that sleeps, so the thread polls. Its naps are a share of the time for which
 * it has had no work, which bounds both its cost and what it adds to the gaps between requests. */
static const double linger = 40e-6; /* awake after work, for the request that usually follows */
static const double shortest_nap = 30e-6, longest_nap = 900e-6, nap_share = 0.25;
static const double quiet_spell = 0.2, deep_nap = 1.8e-3; /* once the rank is silent too */

static pthread_t thread;
static pthread_mutex_t bed = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t alarm_clock;
static bool woken, stopping;

void engine_wake(void) {
    pthread_mutex_lock(&bed);
    woken = true;
    pthread_mutex_unlock(&bed);
    pthread_cond_signal(&alarm_clock);
}

/* False once the thread is to end. */
static bool nap(double seconds, double *last_work) {
    double until = grt_now() + seconds;
    struct timespec deadline = {(time_t)until, (long)((until - (double)(time_t)until) * 1e9)};
    pthread_mutex_lock(&bed);
    if (!woken && !stopping) pthread_cond_timedwait(&alarm_clock, &bed, &deadline);
    if (woken) *last_work = grt_now() - linger;
    woken = false;
    bool go_on = !stopping;
    pthread_mutex_unlock(&bed);
    return go_on;
}

/* The thread shares a core with its rank. Asking for short time slices makes Linux run it as soon
 * as it wakes, without giving it a larger share. */
static void ask_to_run_promptly(void) {
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } schedule = {0};
    if (syscall(SYS_sched_getattr, 0, &schedule, sizeof schedule, 0) == 0) {
        schedule.runtime = 100000;
        syscall(SYS_sched_setattr, 0, &schedule, 0);
    }
    prctl(PR_SET_TIMERSLACK, 5000);
}

static double nap_length(double now, double last_work) {
    double last_call = atomic_load_explicit(&last_turn_by_caller, memory_order_relaxed);
    if (now > last_work + quiet_spell && now > last_call + quiet_spell) return deep_nap;
    double share = (now - last_work) * nap_share;
    return share < shortest_nap ? shortest_nap : share > longest_nap ? longest_nap : share;
}

static void *run_agent(void *unused) {
    double last_work = 0, now;
    pthread_setname_np(pthread_self(), "garray-agent");
    ask_to_run_promptly();
    do {
        /* A message may take one turn to come in, and another to be seen. */
        for (int idle_turns = 0; (now = grt_now()) < last_work + linger || idle_turns < 2;) {
            if (now < atomic_load_explicit(&last_turn_by_caller, memory_order_relaxed) + linger / 4)
                break; /* the rank itself is serving */
            activity found = turn();
            idle_turns = found == WORKED ? 0 : idle_turns + 1;
            if (found == WORKED) last_work = grt_now();
            /* MPI needs our calls to move a long message, and doesn't tell when it has moved some.
             */
            if (found == EXPECTING && last_work < now - 4 * shortest_nap)
                last_work = now - 4 * shortest_nap;
        }
    } while (nap(nap_length(now, last_work), &last_work));
    return unused;
}

/* Open MPI 4 over TCP drops a connection, with a long warning, if one thread accepts it while
 * another is first addressing that peer. So jobs that can afford it make contact before the thread
 * starts. */
static void greet_other_nodes(void) {
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION == 4
    enum { MOST_GREETED = 128 };
    if (grt_job.size > MOST_GREETED) return;
    MPI_Request greetings[2 * MOST_GREETED];
    int count = 0;
    for (int rank = 0; rank < grt_job.size; rank++) {
        if (grt_job.world->node_rank[rank] >= 0) continue;
        MPI_Irecv(NULL, 0, MPI_BYTE, rank, TAG_REPLY, agent_comm, &greetings[count++]);
        MPI_Isend(NULL, 0, MPI_BYTE, rank, TAG_REPLY, agent_comm, &greetings[count++]);
    }
    for (int i = 0; i < count; i++)
        grt_wait_mpi(&greetings[i], MPI_STATUS_IGNORE, "a first message", GRT_ANY_RANK);
#endif
}

void agent_start(void) {
    MPI_Comm_dup(grt_job.world->comm, &agent_comm);
    greet_other_nodes();
    serve_start();

    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&alarm_clock, &monotonic);
    pthread_condattr_destroy(&monotonic);
    stopping = false;

    sigset_t all, before; /* the thread inherits the mask, and so takes no signal */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread, NULL, run_agent, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error) return;
    grt_set_message("can't start the agent's thread (%s); GA_ROUTE=rma does without",
                    strerror(error));
    grt_die("the library");
}

void agent_end_thread(void) {
    if (stopping) return;
    pthread_mutex_lock(&bed);
    stopping = true;
    pthread_mutex_unlock(&bed);
    pthread_cond_signal(&alarm_clock);
    pthread_join(thread, NULL);
}

void agent_stop(void) {
    agent_end_thread();
    pthread_cond_destroy(&alarm_clock);
    while (turn() != IDLE) {
    }
    for (int i = 0; i < watched_count; i++) { /* only the inboxes are left */
        MPI_Cancel(&watched[i]);
        MPI_Wait(&watched[i], MPI_STATUS_IGNORE);
    }
    watched_count = 0;
    serve_stop();
    outbox_stop();
    MPI_Comm_free(&agent_comm);
}
