#include "ga/core/tallies.h"

#include <pthread.h>

/* When a thread ends, its set passes to the next new thread, so that no count is lost. */
typedef struct tally_set {
    tally kinds[TALLY_KINDS];
    bool in_use;
    struct tally_set *next;
} tally_set;

_Thread_local tally *thread_tallies;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t thread_key;
static tally_set *sets;

static void release_set(void *set) {
    pthread_mutex_lock(&lock);
    ((tally_set *)set)->in_use = false;
    pthread_mutex_unlock(&lock);
}

static void create_key(void) { pthread_key_create(&thread_key, release_set); }

static GRT_COLD tally *claim_set(void) {
    pthread_once(&key_once, create_key);
    pthread_mutex_lock(&lock);
    tally_set **link = &sets;
    while (*link && (*link)->in_use) link = &(*link)->next;
    if (!*link) *link = grt_new(1, sizeof **link);
    tally_set *set = *link;
    set->in_use = true;
    pthread_mutex_unlock(&lock);
    pthread_setspecific(thread_key, set);
    return set->kinds;
}

void tally_count(const array *a, tally_kind kind, int64_t bytes, int64_t bytes_off_node) {
    if (!thread_tallies) thread_tallies = claim_set();
    tally *t = &thread_tallies[kind];
    tally_add(&t->calls, 1);
    tally_add(&t->bytes, bytes);
    tally_add(&t->bytes_off_node, bytes_off_node);
    if (GRT_UNLIKELY(array_observer))
        array_observer((array *)a, kind < TALLY_CREATE ? bytes : 0, bytes_off_node);
}

void tally_totals(tally totals[TALLY_KINDS]) {
    pthread_mutex_lock(&lock);
    for (int kind = 0; kind < TALLY_KINDS; kind++) {
        totals[kind] = (tally){0};
        for (const tally_set *set = sets; set; set = set->next) {
            tally_add(&totals[kind].calls, set->kinds[kind].calls);
            tally_add(&totals[kind].bytes, set->kinds[kind].bytes);
            tally_add(&totals[kind].bytes_off_node, set->kinds[kind].bytes_off_node);
        }
    }
    pthread_mutex_unlock(&lock);
}

void tallies_reset(void) {
    pthread_mutex_lock(&lock);
    for (tally_set *set = sets; set; set = set->next)
        for (tally *t = set->kinds; t < set->kinds + TALLY_KINDS; t++)
            t->calls = t->bytes = t->bytes_off_node = 0;
    pthread_mutex_unlock(&lock);
}
