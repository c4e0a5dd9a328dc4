#include "ga/companions/report.h"

#include <mpi.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static bool mpi_is_running(void) {
    int started, stopped;
    MPI_Initialized(&started);
    MPI_Finalized(&stopped);
    return started && !stopped;
}

void companion_complain(const char *call, const char *message) {
    int rank = 0;
    if (mpi_is_running()) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fprintf(stderr, "garray: rank %d: %s: %s\n", rank, call, message);
}

void companion_die(const char *call, const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    companion_complain(call, message);
    if (mpi_is_running()) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}
