/* For tests in which a rank stops its own process, agent and all, with SIGSTOP. */
#ifndef TESTS_SUPPORT_PAUSED_H
#define TESTS_SUPPORT_PAUSED_H

#include <signal.h>
#include <unistd.h>

#include "tests/support/harness.h"

static inline void test_await_stop(pid_t process) {
    char path[64], state = 0;
    snprintf(path, sizeof path, "/proc/%d/stat", (int)process);
    for (; state != 'T'; usleep(1000)) {
        FILE *file = fopen(path, "r");
        CHECK(file && fscanf(file, "%*d %*s %c", &state) == 1);
        fclose(file);
    }
    usleep(20000); /* for its other threads */
}

#endif
