#include "armci/routes/route.h"

#include "armci/core/collective.h"
#include "armci/routes/agent.h"
#include "armci/routes/rma.h"
#include "armci/routes/window.h"

static int choose(grt_route route, const char *reason) {
    static const char *const names[] = {"auto", "rma", "agent", "mixed", "local"};
    if (route == GRT_ROUTE_AGENT || route == GRT_ROUTE_MIXED) agent_start();
    grt_job.route = route;
    grt_job.route_name = names[route];
    grt_job.route_reason = reason;
    return 0;
}

static int no_windows(void) {
    return GRT_FAIL(ARMCIX_ERR_MPI,
                    "%s. Either start MPI with MPI_THREAD_MULTIPLE and leave GA_ROUTE unset, so "
                    "that no window is needed, or give MPI a one-sided component for this network "
                    "(Open MPI 4 over TCP: OMPI_MCA_osc=sm,pt2pt, without threads)",
                    ARMCIX_Error_message());
}

int route_start(void) {
    static const char *const as_set = "GA_ROUTE asks for it";
    grt_route wanted = (grt_route)grt_job.settings.route;
    if (grt_job.nodes == 1) return choose(GRT_ROUTE_LOCAL, "the job is on one node");

    int64_t threadless = !grt_job.threads;
    grt_agree_max(grt_job.world, 0, &threadless, 1);
    if (threadless && (wanted == GRT_ROUTE_AGENT || wanted == GRT_ROUTE_MIXED))
        return GRT_FAIL(ARMCIX_ERR_MPI,
                        "GA_ROUTE asks for the agent, which needs MPI to be started "
                        "with MPI_THREAD_MULTIPLE on every rank");
    if (wanted == GRT_ROUTE_AGENT) return choose(wanted, as_set);

    bool unaided = false, by_trial = wanted == GRT_ROUTE_AUTO && !threadless;
    int status = window_try(by_trial ? &unaided : NULL);
    if (by_trial && status) return choose(GRT_ROUTE_AGENT, "MPI has threads, and makes no windows");
    if (by_trial)
        return unaided ? choose(GRT_ROUTE_MIXED, "MPI has threads, and windows that work unaided")
                       : choose(GRT_ROUTE_AGENT,
                                "MPI has threads, and its windows wait for their owners");
    if (status) return no_windows();
    if (wanted != GRT_ROUTE_AUTO) return choose(wanted, as_set);
    return choose(GRT_ROUTE_RMA,
                  "MPI was started without MPI_THREAD_MULTIPLE, which the agent needs");
}

void route_stop(void) {
    if (grt_has_agent()) agent_stop();
    rma_stop();
    grt_job.route = GRT_ROUTE_LOCAL;
}

int route_expose(slab *s, int64_t bytes) {
    if (route_needs_window(s->group)) GRT_TRY(window_open(s->group, s->own, bytes, &s->window));
    if (grt_has_agent() && s->group->nodes > 1) agent_serve_slab(s);
    return 0;
}

void route_withdraw(slab *s) {
    if (grt_has_agent() && s->group->nodes > 1) agent_forget_slab(s);
    if (s->window == MPI_WIN_NULL) return;
    rma_forget_slab(s);
    window_close(&s->window);
}
