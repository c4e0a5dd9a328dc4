#include "armci/platform/process.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

bool grt_forked;

static void enter_child(void) { grt_forked = true; }

static void install_fork_handler(void) { pthread_atfork(NULL, NULL, enter_child); }

void process_watch_forks(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_fork_handler);
}

static bool has_unread_output(int stream) {
    struct stat kind;
    int unread = 0;
    return !fstat(stream, &kind) && S_ISFIFO(kind.st_mode) && !ioctl(stream, FIONREAD, &unread) &&
           unread;
}

void process_drain_output(void) {
    fflush(NULL);
    for (int ms = 0; ms < 1000; ms++) {
        if (!has_unread_output(STDOUT_FILENO) && !has_unread_output(STDERR_FILENO)) return;
        usleep(1000);
    }
}
