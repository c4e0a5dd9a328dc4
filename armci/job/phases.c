#include "armci/job/phases.h"

#include <stddef.h>

grt_sequence job_sequence;

void grt_sequence_add(grt_sequence *sequence, grt_step *step) {
    grt_step *before = sequence->last;
    while (before && before->phase > step->phase) before = before->before;
    grt_step **forward = before ? &before->after : &sequence->first;
    step->before = before;
    step->after = *forward;
    *forward = step;
    *(step->after ? &step->after->before : &sequence->last) = step;
}

static void stop_from(grt_step *step) {
    for (; step; step = step->before) {
        if (step->started && step->stop) step->stop();
        step->started = false;
    }
}

GRT_STATUS grt_sequence_start(const grt_sequence *sequence) {
    for (grt_step *step = sequence->first; step; step = step->after) {
        step->started = true;
        int status = step->start ? step->start() : 0;
        if (!status) continue;
        step->started = false;
        stop_from(step->before);
        return status;
    }
    return 0;
}

void grt_sequence_stop(const grt_sequence *sequence) { stop_from(sequence->last); }
