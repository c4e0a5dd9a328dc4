#include "armci/platform/process.h"

#include <pthread.h>
#include <signal.h>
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

static void do_nothing(int signal) { (void)signal; }

/* Unlike SIG_IGN, a handler isn't passed on to the programs that this one runs. */
void process_survive_closed_connections(void) {
    struct sigaction present, quiet = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, NULL, &present);
    if (present.sa_handler == SIG_DFL) sigaction(SIGPIPE, &quiet, NULL);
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
