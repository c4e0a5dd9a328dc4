/* Jobs that run while the program computes. One thread in each rank takes them in order, and never
 * calls MPI. All calls are local. */
#ifndef GA_IO_BACKGROUND_H
#define GA_IO_BACKGROUND_H

#include "ga/io/job.h"

typedef struct background_job {
    job job; /* with DISK_NO_MPI */
    enum { JOB_QUEUED, JOB_RUNNING, JOB_DONE } stage;
    int status;
    char message[GRT_MESSAGE_BYTES];
    struct background_job *next;
} background_job;

/* The job, its file and its array must stay until background_finish has returned. */
void background_start(background_job *b);

bool background_is_done(const background_job *b);

/* Waits for the job, and gives its status and message. It may be called again. */
int background_finish(background_job *b);

#endif
