/* Round trips and streams of 8 bytes. Rank 0 sends a rising number, which rank 1 checks. */
#include "cases.h"

enum { WINDOW = 64, STREAM = 16 * WINDOW, ROUND_TRIPS = 16 };

typedef struct {
    int me, function;
    int64_t sent, received, wrong;
    int64_t *inbox[2];
    ARMCIX_Notifications arrived;
} talk;

static void receive(talk *t, int64_t number) { t->wrong += number != ++t->received; }

/* `each` is how many messages an operation sends. */
static void report(talk *t, bench_op *op, int each, const char *name) {
    t->sent = t->received = t->wrong = 0;
    bench_result timed = bench_measure(op, t, BENCH_ALL);
    must(ARMCIX_Finish(ARMCIX_FOREVER));
    bool complete = t->me == 0 || t->received == timed.calls * each;
    bench_report(timed.seconds / each, !t->wrong && complete, "%s", name);
}

/* ---- round trips ---- */

static void send_and_receive(void *context) {
    talk *t = context;
    for (int64_t trip = 0, number; trip < ROUND_TRIPS; trip++) {
        number = ++t->sent;
        if (t->me == 0) MPI_Send(&number, 1, MPI_INT64_T, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(&number, 1, MPI_INT64_T, !t->me, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        receive(t, number);
        if (t->me == 1) MPI_Send(&number, 1, MPI_INT64_T, 0, 0, MPI_COMM_WORLD);
    }
}

static void put_and_wait(void *context) {
    talk *t = context;
    ARMCIX_Events events = {.notify = t->arrived};
    for (int64_t trip = 0, number; trip < ROUND_TRIPS; trip++) {
        number = ++t->sent;
        if (t->me == 0) must(ARMCIX_Put(&number, t->inbox[1], sizeof number, 1, &events));
        must(ARMCIX_Notified(t->arrived, 0, 1, ARMCIX_FOREVER));
        receive(t, number = *t->inbox[t->me]);
        if (t->me == 1) must(ARMCIX_Put(&number, t->inbox[0], sizeof number, 0, &events));
    }
}

void time_notifications(void) {
    talk t = {.me = GA_Nodeid()};
    if (ARMCI_Malloc((void **)t.inbox, sizeof(int64_t))) GA_Error("no memory", 1);
    must(ARMCIX_Notifications_create(1, &t.arrived));
    report(&t, put_and_wait, ROUND_TRIPS, "notify");
    report(&t, send_and_receive, ROUND_TRIPS, "notify@send");
    must(ARMCIX_Notifications_destroy(t.arrived));
    ARMCI_Free(t.inbox[t.me]);
}

/* ---- calls ---- */

static void echo(void *context, int caller, const void *arguments, int64_t bytes) {
    (void)caller;
    receive(context, *(const int64_t *)arguments);
    must(ARMCIX_Reply(arguments, bytes));
}

static void take(void *context, int caller, const void *arguments, int64_t bytes) {
    (void)caller, (void)bytes;
    receive(context, *(const int64_t *)arguments);
}

/* Rank 1 serves in the sync that ends each batch. */
static void call_and_wait(void *context) {
    talk *t = context;
    for (int64_t trip = 0; t->me == 0 && trip < ROUND_TRIPS; trip++) {
        int64_t number = ++t->sent, reply = 0;
        ARMCIX_Future done = ARMCIX_READY;
        ARMCIX_Answer answer = {&done, &reply, sizeof reply, NULL};
        must(ARMCIX_Call(t->function, &number, sizeof number, 1, &answer, ARMCIX_FOREVER));
        must(ARMCIX_Wait(done, ARMCIX_FOREVER));
        receive(t, reply);
    }
}

/* A timed batch has millions of calls, and credit lets only thousands be left at its end. */
static void stream_calls(void *context) {
    talk *t = context;
    for (int i = 0; t->me == 0 && i < STREAM; i++) {
        int64_t number = ++t->sent;
        must(ARMCIX_Call(t->function, &number, sizeof number, 1, NULL, ARMCIX_FOREVER));
    }
}

static void stream_messages(void *context) {
    talk *t = context;
    int64_t numbers[WINDOW];
    MPI_Request requests[WINDOW];
    for (int window = 0; window < STREAM / WINDOW; window++) {
        for (int i = 0; i < WINDOW; i++) {
            numbers[i] = t->me == 0 ? ++t->sent : 0;
            if (t->me == 0)
                MPI_Isend(&numbers[i], 1, MPI_INT64_T, 1, 0, MPI_COMM_WORLD, &requests[i]);
            else
                MPI_Irecv(&numbers[i], 1, MPI_INT64_T, 0, 0, MPI_COMM_WORLD, &requests[i]);
        }
        MPI_Waitall(WINDOW, requests, (MPI_Status[WINDOW]){0});
        for (int i = 0; t->me == 1 && i < WINDOW; i++) receive(t, numbers[i]);
    }
}

void time_calls(void) {
    static talk t;
    t.me = GA_Nodeid();
    if (bench_wanted("call")) {
        must(ARMCIX_Register("echo", echo, &t, &t.function));
        report(&t, call_and_wait, ROUND_TRIPS, "call");
        report(&t, send_and_receive, ROUND_TRIPS, "call@send");
    }
    if (bench_wanted("one_way")) {
        must(ARMCIX_Register("take", take, &t, &t.function));
        report(&t, stream_calls, STREAM, "one_way");
        report(&t, stream_messages, STREAM, "one_way@isend");
    }
}
