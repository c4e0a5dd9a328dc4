#include "armci/base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "armci/job/job.h"

static _Thread_local char message[GRT_MESSAGE_BYTES];

const char *ARMCIX_Error_message(void) { return message; }

void grt_set_message(const char *format, ...) {
    char text[GRT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    /* Names and paths come from users, and must neither break the line nor drive a terminal. */
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f) *c = '?';
    memcpy(message, text, strlen(text) + 1);
}

void grt_report(const char *call) {
    int rank = grt_job.rank;
    if (!grt_job.world && grt_mpi_running()) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fflush(stdout);
    fprintf(stderr, "garray: rank %d: %s: %s\n", rank, call, message);
}

static bool has_unread_output(int stream) {
    struct stat kind;
    int unread = 0;
    return !fstat(stream, &kind) && S_ISFIFO(kind.st_mode) && !ioctl(stream, FIONREAD, &unread) &&
           unread;
}

void grt_drain_output(void) {
    fflush(NULL);
    for (int ms = 0; ms < 1000; ms++) {
        if (!has_unread_output(STDOUT_FILENO) && !has_unread_output(STDERR_FILENO)) return;
        usleep(1000);
    }
}

void grt_abort(int code) {
    if (code % 256 == 0) code = 1;
    grt_drain_output();
    if (grt_mpi_running()) MPI_Abort(MPI_COMM_WORLD, code);
    _Exit(code);
}

void grt_die(const char *call) {
    grt_report(call);
    grt_abort(1);
}

void *grt_new(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (memory) return memory;
    grt_set_message("out of memory for %s of bookkeeping",
                    grt_describe_size((double)count * (double)size).text);
    grt_die("the library");
}

void *grt_extend(void *entries, size_t count, size_t more, size_t size) {
    void *longer = grt_new(count + more, size);
    if (entries) memcpy(longer, entries, count * size);
    free(entries);
    return longer;
}

void *grt_clone(const void *entries, size_t count, size_t size) {
    return entries ? memcpy(grt_new(count, size), entries, count * size) : NULL;
}

grt_size_text grt_describe_size(double bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    for (; bytes >= 1024 && unit + 1 < GRT_COUNT_OF(units); unit++) bytes /= 1024;
    grt_size_text size;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit ? 1 : 0, bytes, units[unit]);
    return size;
}
