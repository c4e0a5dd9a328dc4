#include "armci/transport/route.h"

#include "armci/collectives/collective.h"
#include "armci/transport/agent/agent.h"
#include "armci/transport/rma/rma.h"
#include "armci/transport/rma/window.h"

grt_route route_in_use = GRT_ROUTE_LOCAL;
static const char *route_name, *route_reason;

const char *grt_route_name(void) { return route_name; }
const char *grt_route_reason(void) { return route_reason; }
bool grt_targets_may_compute(void) { return grt_has_agent(); }

static int expose(slab *s, int64_t bytes);
static void withdraw(slab *s);

static int choose(grt_route route, const char *reason) {
    static const char *const names[] = {"auto", "rma", "agent", "mixed", "local"};
    if (route == GRT_ROUTE_AGENT || route == GRT_ROUTE_MIXED) agent_start();
    route_in_use = route;
    slab_network = (slab_exposure){grt_has_windows(), route != GRT_ROUTE_RMA, expose, withdraw};
    wait_serve = grt_has_agent() ? agent_progress : NULL;
    route_name = names[route];
    route_reason = reason;
    return 0;
}

static int no_windows(void) {
    return GRT_FAIL(ARMCIX_ERR_MPI,
                    "%s. Either start MPI with MPI_THREAD_MULTIPLE and leave GA_ROUTE unset, so "
                    "that no window is needed, or give MPI a one-sided component for this network "
                    "(Open MPI 4 over TCP: OMPI_MCA_osc=sm,pt2pt, without threads)",
                    ARMCIX_Error_message());
}

int transport_start(void) {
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

void transport_end_threads(void) {
    if (grt_has_agent()) agent_end_thread();
}

void transport_stop(void) {
    wait_serve = NULL;
    if (grt_has_agent()) agent_stop();
    rma_stop();
    route_in_use = GRT_ROUTE_LOCAL;
}

static int expose(slab *s, int64_t bytes) {
    if (grt_has_windows()) GRT_TRY(window_open(s->group, s->own, bytes, &s->window));
    if (grt_has_agent()) agent_serve_slab(s);
    return 0;
}

static void withdraw(slab *s) {
    if (grt_has_agent()) agent_forget_slab(s);
    if (s->window == MPI_WIN_NULL) return;
    rma_forget_slab(s);
    window_close(&s->window);
}
