/* MPI has no receive that sleeps, so the agent's thread polls. Its naps are a share of the time for
 * which it has had no work, which bounds both its cost and what it adds to the gaps between
 * requests. */
#include "armci/platform/thread.h"

#include <string.h>
#include <time.h>

#include "armci/transport/agent/internal.h"

static const double linger = 40e-6; /* awake after work, for the request that usually follows */
static const double shortest_nap = 30e-6, longest_nap = 900e-6, nap_share = 0.25;
static const double quiet_spell = 0.2, deep_nap = 1.8e-3; /* once the rank is silent too */

static pthread_t thread;
static pthread_mutex_t sleep_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t wake_up = PTHREAD_COND_INITIALIZER;
static bool woken, stopping;
static _Atomic double last_turn_by_caller;

void agent_turn_by_caller(void) {
    atomic_store_explicit(&last_turn_by_caller, grt_now(), memory_order_relaxed);
    agent_turn();
}

static void wake_with(bool *reason) {
    pthread_mutex_lock(&sleep_lock);
    *reason = true;
    pthread_mutex_unlock(&sleep_lock);
    pthread_cond_signal(&wake_up);
}

void agent_wake_thread(void) { wake_with(&woken); }

/* False once the thread is to end. */
static bool nap(double seconds, double *last_work) {
    double until = grt_now() + seconds;
    struct timespec deadline = {(time_t)until, (long)((until - (double)(time_t)until) * 1e9)};
    pthread_mutex_lock(&sleep_lock);
    if (!woken && !stopping)
        pthread_cond_clockwait(&wake_up, &sleep_lock, CLOCK_MONOTONIC, &deadline);
    if (woken) *last_work = grt_now() - linger;
    woken = false;
    bool go_on = !stopping;
    pthread_mutex_unlock(&sleep_lock);
    return go_on;
}

static double nap_length(double now, double last_work) {
    double last_call = atomic_load_explicit(&last_turn_by_caller, memory_order_relaxed);
    if (now > last_work + quiet_spell && now > last_call + quiet_spell) return deep_nap;
    double share = (now - last_work) * nap_share;
    return share < shortest_nap ? shortest_nap : share > longest_nap ? longest_nap : share;
}

static void *run(void *unused) {
    double last_work = 0, now;
    thread_ask_to_run_promptly();
    do {
        /* A message may take one turn to come in, and another to be seen. */
        for (int idle_turns = 0; (now = grt_now()) < last_work + linger || idle_turns < 2;) {
            if (now < atomic_load_explicit(&last_turn_by_caller, memory_order_relaxed) + linger / 4)
                break; /* the rank itself is serving */
            turn_outcome found = agent_turn();
            idle_turns = found == TURN_WORKED ? 0 : idle_turns + 1;
            if (found == TURN_WORKED) last_work = grt_now();
            /* MPI doesn't tell when it has moved part of a long message, so keep the naps short. */
            if (found == TURN_EXPECTING && last_work < now - 4 * shortest_nap)
                last_work = now - 4 * shortest_nap;
        }
    } while (nap(nap_length(now, last_work), &last_work));
    return unused;
}

void agent_start_thread(void) {
    stopping = false;
    int error = thread_start(&thread, "garray-agent", run);
    if (!error) return;
    grt_set_message("can't start the agent's thread (%s); GA_ROUTE=rma does without",
                    strerror(error));
    grt_die("the library");
}

void agent_end_thread(void) {
    if (stopping) return;
    wake_with(&stopping);
    pthread_join(thread, NULL);
}
