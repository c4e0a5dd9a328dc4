#include "armci/api/directory.h"

#include <pthread.h>
#include <stdlib.h>

#define WRITE(field, value) atomic_store_explicit(&(field), value, memory_order_release)

_Atomic(directory_listing *) directory;

/* Held to change a listing, or to follow an entry to its allocation. */
static pthread_mutex_t directory_lock = PTHREAD_MUTEX_INITIALIZER;

void *allocation_address(const allocation *a, int rank) {
    if (!a->block[rank].bytes) return NULL;
    char *mapped = grt_address((grt_place){a->segment, rank, 0});
    return mapped ? mapped : (void *)a->block[rank].at_owner;
}

/* ---- changes ---- */

static void set_entry(directory_entry *entry, const allocation *a, int rank) {
    WRITE(entry->start, (uintptr_t)allocation_address(a, rank));
    WRITE(entry->bytes, a->block[rank].bytes);
    WRITE(entry->segment, a->segment);
    WRITE(entry->rank, rank);
    entry->of = a;
}

static void copy_entry(directory_entry *to, directory_entry *from) {
    WRITE(to->start, from->start);
    WRITE(to->bytes, from->bytes);
    WRITE(to->segment, from->segment);
    WRITE(to->rank, from->rank);
    to->of = from->of;
}

static directory_entry *make_room(directory_listing *listing) {
    directory_page *page = listing->page;
    int count = listing->count;
    if (page && count < page->capacity) return page->entry;

    int capacity = 2 * count + 1;
    directory_page *larger = grt_new(1, sizeof *larger + capacity * sizeof *larger->entry);
    larger->outgrown = page;
    larger->capacity = capacity;
    for (int i = 0; page && i < count; i++) copy_entry(&larger->entry[i], &page->entry[i]);
    WRITE(listing->page, larger);
    return larger->entry;
}

static void insert(directory_listing *listing, const allocation *a, int rank) {
    directory_entry *entry = make_room(listing);
    uintptr_t start = (uintptr_t)allocation_address(a, rank);
    int at = listing->count;
    for (; at > 0 && entry[at - 1].start > start; at--) copy_entry(&entry[at], &entry[at - 1]);
    set_entry(&entry[at], a, rank);
    listing->count++;
}

static void erase(directory_listing *listing, const allocation *a, int rank) {
    directory_entry *first = listing->page->entry;
    directory_entry *last = first + listing->count - 1;
    uintptr_t start = (uintptr_t)allocation_address(a, rank);
    for (directory_entry *e = directory_search(first, listing->count, start); e < last; e++)
        copy_entry(e, e + 1);
    listing->count--;
}

static void change(const allocation *a, void edit(directory_listing *, const allocation *, int)) {
    const grt_group *group = a->segment->group;
    pthread_mutex_lock(&directory_lock);
    if (!directory) directory = grt_new(grt_job.size, sizeof(directory_listing));
    for (int rank = 0; rank < group->size; rank++) {
        if (!a->block[rank].bytes) continue;
        directory_listing *listing = &directory[group->world_rank[rank]];
        listing->version++;
        edit(listing, a, rank);
        listing->version++;
    }
    pthread_mutex_unlock(&directory_lock);
}

void directory_add(const allocation *a) { change(a, insert); }
void directory_remove(const allocation *a) { change(a, erase); }

void directory_close(void) {
    if (!directory) return;
    for (int proc = 0; proc < grt_job.size; proc++) {
        for (directory_page *page = directory[proc].page, *next; page; page = next) {
            next = page->outgrown;
            free(page);
        }
    }
    free(directory);
    directory = NULL;
}

/* ---- the rarer searches ---- */

const allocation *directory_own(const void *address) {
    const allocation *found = NULL;
    pthread_mutex_lock(&directory_lock);
    directory_listing *own = directory ? &directory[grt_job.rank] : NULL;
    if (own && own->count) {
        directory_entry *entry = directory_search(own->page->entry, own->count, (uintptr_t)address);
        if (entry->start == (uintptr_t)address) found = entry->of;
    }
    pthread_mutex_unlock(&directory_lock);
    return found;
}

void *directory_translate(const void *address, int proc) {
    uintptr_t translated = (uintptr_t)address;
    pthread_mutex_lock(&directory_lock);
    for (int i = 0; directory && i < directory[proc].count; i++) {
        directory_entry *entry = &directory[proc].page->entry[i];
        uintptr_t offset = (uintptr_t)address - entry->of->block[entry->rank].at_owner;
        if (offset < (uintptr_t)entry->bytes) translated = entry->start + offset;
    }
    pthread_mutex_unlock(&directory_lock);
    return (void *)translated;
}

static int fail_outside(const void *address, int proc) {
    grt_place place;
    for (int other = 0; other < grt_job.size; other++)
        if (directory_find(address, other, &place))
            return GRT_FAIL(ARMCIX_ERR_INDEX,
                            "address %p is in no allocation of rank %d, but in one of rank %d",
                            address, proc, other);
    return GRT_FAIL(ARMCIX_ERR_INDEX,
                    "address %p is in no allocation of rank %d: remote memory comes from "
                    "ARMCI_Malloc, and lasts until ARMCI_Free",
                    address, proc);
}

int directory_locate_slowly(const void *address, int64_t span, int proc, grt_place *place) {
    GRT_TRY(check_pointer(address, "the remote address"));
    int64_t room = directory_find(address, proc, place);
    if (!room && proc == grt_job.rank) {
        *place = (grt_place){NULL, proc, (intptr_t)address};
        return 0;
    }
    /* A neighbour may have sent its own address for a block that is mapped elsewhere here. */
    if (!room) room = directory_find(directory_translate(address, proc), proc, place);
    if (!room) return fail_outside(address, proc);
    if (span <= room) return 0;
    return GRT_FAIL(ARMCIX_ERR_INDEX,
                    "%lld bytes from offset %lld run past the end of rank %d's block of %lld bytes",
                    (long long)span, (long long)place->offset, proc,
                    (long long)(place->offset + room));
}
