#include "ga/core/observe.h"

#include <pthread.h>
#include <stdlib.h>

#include "armci/job/wait.h"
#include "ga/core/profile.h"
#include "ga/core/trace.h"

/* A thread's tallies pass to a later thread when it ends, so they are never freed or lost. */
typedef struct thread_tallies {
    tally kinds[TALLY_KINDS];
    bool taken;
    struct thread_tallies *next;
} thread_tallies;

bool observing;
_Thread_local tally *fast_tallies;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t thread_key;
static thread_tallies *all_tallies;
static _Thread_local thread_tallies *own_tallies;
static _Thread_local observed_call present;
static _Thread_local int depth; /* a program's callback may call the library again */

static void leave_tallies(void *tallies) {
    pthread_mutex_lock(&lock);
    ((thread_tallies *)tallies)->taken = false;
    pthread_mutex_unlock(&lock);
}

static void create_key(void) { pthread_key_create(&thread_key, leave_tallies); }

static void take_tallies(void) {
    pthread_once(&key_once, create_key);
    pthread_mutex_lock(&lock);
    thread_tallies **link = &all_tallies;
    while (*link && (*link)->taken) link = &(*link)->next;
    if (!*link) *link = grt_new(1, sizeof **link);
    own_tallies = *link;
    own_tallies->taken = true;
    pthread_mutex_unlock(&lock);
    pthread_setspecific(thread_key, own_tallies);
}

void observe_count(const array *a, tally_kind kind, int64_t bytes, int64_t bytes_off_node) {
    if (!own_tallies) take_tallies();
    tally *t = &own_tallies->kinds[kind];
    tally_add(&t->calls, 1);
    tally_add(&t->bytes, bytes);
    tally_add(&t->bytes_off_node, bytes_off_node);
    fast_tallies = own_tallies->kinds;
    if (!observing) return;
    observe_array((array *)a);
    if (kind >= TALLY_CREATE) return;
    present.bytes += bytes;
    present.bytes_off_node += bytes_off_node;
    if (grt_job.settings.profile) profile_count_bytes((array *)a, bytes, bytes_off_node);
}

static void visit_tallies(tally totals[TALLY_KINDS]) {
    pthread_mutex_lock(&lock);
    for (thread_tallies *t = all_tallies; t; t = t->next)
        for (int kind = 0; kind < TALLY_KINDS; kind++) {
            tally *one = &t->kinds[kind];
            if (!totals) {
                one->calls = one->bytes = one->bytes_off_node = 0;
                continue;
            }
            tally_add(&totals[kind].calls, one->calls);
            tally_add(&totals[kind].bytes, one->bytes);
            tally_add(&totals[kind].bytes_off_node, one->bytes_off_node);
        }
    pthread_mutex_unlock(&lock);
}

void observe_totals(tally totals[TALLY_KINDS]) {
    for (int kind = 0; kind < TALLY_KINDS; kind++) totals[kind] = (tally){0};
    visit_tallies(totals);
}

void observe_enter(const char *call) {
    if (depth++) return;
    present = (observed_call){.name = call, .start = grt_now()};
    grt_name_call(call);
}

void observe_array(array *a) {
    if (depth && !present.array && (grt_job.settings.profile || grt_job.settings.trace))
        present.array = profile_of(a);
}

void observe_leave(void) {
    if (!depth || --depth) return; /* the call that starts the library was never entered */
    grt_name_call(NULL);
    present.end = grt_now();
    if (grt_job.settings.profile) profile_record(&present);
    if (grt_job.settings.trace) trace_record(&present);
}

int observe_start(void) {
    const grt_settings *settings = &grt_job.settings;
    visit_tallies(NULL);
    if (settings->trace) GRT_TRY(trace_start(settings->trace));
    profile_start();
    depth = 0;
    observing = settings->profile || settings->trace || settings->watchdog_ms;
    return 0;
}

void observe_stop(void) {
    observing = false;
    grt_name_call(NULL);
    if (grt_job.settings.trace) trace_stop();
    if (grt_job.settings.profile) profile_report();
    profile_stop();
}
