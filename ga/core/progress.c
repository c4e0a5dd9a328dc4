#include "ga/core/progress.h"

#include <stddef.h>

#include "armci/collectives/collective.h"

static struct {
    GAX_Progress *report;
    void *context;
} listener;

void progress_listen(GAX_Progress *report, void *context) {
    listener.report = report;
    listener.context = context;
}

void progress_report(progress *p, int64_t done, int64_t share) {
    if (!listener.report || !share) return;
    int percent = done < share ? (int)(100.0 * (double)done / (double)share) : 100;
    if (percent <= p->percent) return;
    p->percent = percent;
    int64_t bytes = p->total / 100 * percent + p->total % 100 * percent / 100;
    bool before = grt_mark_callback(true);
    listener.report(p->task, p->subject, bytes, p->total, listener.context);
    grt_mark_callback(before);
}
