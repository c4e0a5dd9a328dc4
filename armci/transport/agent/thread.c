/* The agent's thread, which serves while its rank computes. It shares the rank's core, so it sleeps
 * as much as it can, but MPI has no receive that sleeps.
 *
 * Over TCP, data on one of MPI's connections wakes the thread. On other networks it has to poll.
 * Its naps are then a share of the time for which it has had no work, which bounds both its cost
 * and what it adds to the gaps between requests. */
#include "armci/platform/thread.h"

#include <math.h>
#include <string.h>

#include "armci/platform/sleeper.h"
#include "armci/transport/agent/internal.h"

/* In seconds. */
static const double shortest_nap = 30e-6, longest_nap = 900e-6, nap_share = 0.25;
static const double quiet_spell = 0.2, deep_nap = 1.8e-3; /* once the rank is silent too */
static const double linger = 40e-6; /* polling after work, for the request that usually follows */
/* A rank that took a turn this recently is still waiting. Waking the thread takes much of it. */
static const double caller_gap = 30e-6;
static const double demand_spell = 5e-3;
static const double first_search = 1e-3, last_search = 1; /* between searches for connections */

static pthread_t thread;
static sleeper bed;
static atomic_bool stopping = true;
static _Atomic double last_turn_by_caller;
static atomic_bool muted;
static atomic_bool in_demand; /* data has lately woken the thread for work, and it is listening */

typedef struct {
    double last_work;
    bool announced;     /* data on a connection woke the thread for that work */
    bool woken_in_vain; /* the last time, by data that brought no work */
    bool deaf;          /* in its present nap */
    double stand_back;  /* the length of the last such nap, until the thread is of use again */
    double next_search, search_interval;
} history;

bool agent_turn_by_caller(void) {
    atomic_store_explicit(&last_turn_by_caller, grt_now(), memory_order_relaxed);
    return agent_turn() == TURN_WORKED;
}

void agent_wake_thread(void) { sleeper_wake(&bed); }

/* This costs two system calls, which only pays where ranks take turns to compute and to wait. */
bool agent_mute_thread(void) {
    if (!atomic_load_explicit(&in_demand, memory_order_relaxed)) return false;
    sleeper_mute(&bed, true);
    atomic_store_explicit(&muted, true, memory_order_relaxed);
    return true;
}

void agent_unmute_thread(void) {
    atomic_store_explicit(&last_turn_by_caller, grt_now() - caller_gap, memory_order_relaxed);
    atomic_store_explicit(&muted, false, memory_order_relaxed);
    sleeper_mute(&bed, false);
}

static double since_caller(double now) {
    return now - atomic_load_explicit(&last_turn_by_caller, memory_order_relaxed);
}

/* Work that came unannounced may have come over a new connection. */
static void search_for_connections(history *h, double now) {
    if (now < h->next_search) return;
    sleeper_watch_connections(&bed);
    h->next_search = now + h->search_interval;
    h->search_interval = fmin(2 * h->search_interval, last_search);
}

/* The rank itself takes what comes in, in the library or in its own MPI. So unless it has muted the
 * thread, that stops listening for a while. */
static double stand_back(history *h) {
    if (atomic_load_explicit(&muted, memory_order_relaxed)) return longest_nap;
    h->deaf = true;
    return h->stand_back = fmin(fmax(2 * h->stand_back, shortest_nap), longest_nap);
}

/* Takes turns for as long as they are of use. Gives the length of the next nap. */
static double serve(history *h, wake_reason reason) {
    if (h->woken_in_vain) sleeper_ignore_old_data(&bed);
    h->woken_in_vain = reason == WOKEN_BY_DATA;
    bool was_listening = !h->deaf;
    h->deaf = false;
    double now;
    turn_outcome outcome = TURN_IDLE;
    /* A message may take one turn to come in, and another to be seen. */
    for (int idle_turns = 0;
         now = grt_now(), idle_turns < 2 || (!h->announced && now < h->last_work + linger);) {
        if (since_caller(now) < caller_gap || (outcome = agent_turn()) == TURN_MISSED)
            return stand_back(h);
        idle_turns++;
        if (outcome != TURN_WORKED) continue;
        h->last_work = grt_now();
        h->woken_in_vain = false;
        if (was_listening && reason != WOKEN_BY_BELL) h->announced = reason == WOKEN_BY_DATA;
        if (!h->announced) search_for_connections(h, now);
        h->stand_back = 0;
        idle_turns = 0;
    }
    if (h->woken_in_vain) return stand_back(h);
    if (was_listening) h->stand_back = 0;
    /* MPI moves a long message only while it is called. */
    if (outcome == TURN_EXPECTING) return shortest_nap;
    if (now > h->last_work + quiet_spell && since_caller(now) > quiet_spell) return deep_nap;
    if (h->announced) return longest_nap;
    return fmin(fmax((now - h->last_work) * nap_share, shortest_nap), longest_nap);
}

static void *run(void *unused) {
    history h = {.search_interval = first_search};
    thread_ask_to_run_promptly();
    search_for_connections(&h, grt_now());
    for (wake_reason reason = WOKEN_BY_TIME; !stopping;) {
        double nap = serve(&h, reason);
        bool demand = h.announced && !h.deaf && grt_now() < h.last_work + demand_spell;
        atomic_store_explicit(&in_demand, demand, memory_order_relaxed);
        reason = sleeper_sleep(&bed, nap, !h.deaf);
    }
    return unused;
}

void agent_start_thread(void) {
    stopping = muted = false;
    int error = sleeper_open(&bed);
    if (!error) error = thread_start(&thread, "garray-agent", run);
    if (!error) return;
    grt_set_message("can't start the agent's thread (%s); GA_ROUTE=rma does without",
                    strerror(error));
    grt_die("the library");
}

void agent_end_thread(void) {
    if (atomic_exchange(&stopping, true)) return;
    sleeper_wake(&bed);
    pthread_join(thread, NULL);
}

void agent_close_thread(void) {
    agent_end_thread();
    sleeper_close(&bed);
}
