"""The settings: where a program's two ranks run, and which route joins them."""

from dataclasses import dataclass, field

WINDOWS_OVER_TCP = {"OMPI_MCA_osc": "sm,pt2pt"}  # Debian's Open MPI turns these off

# Plain MPI_Init gives this level too, but not to a program that makes windows of its own over
# Open MPI 4's TCP, as some baselines do.
THREADS = {"BENCH_THREAD_MULTIPLE": "1"}


@dataclass(frozen=True)
class Setting:
    about: str
    hosts: int
    env: dict[str, str] = field(default_factory=dict)
    debian_env: dict[str, str] = field(default_factory=dict)
    needs_open_mpi: bool = False


SETTINGS = {
    "one-host": Setting("Two ranks that share memory.", hosts=1),
    "two-hosts": Setting(
        "Two pretend hosts joined by TCP, on the default route, which is the agent.",
        hosts=2,
        env=THREADS,
        debian_env=WINDOWS_OVER_TCP,
    ),
    "two-hosts-rma": Setting(
        "Two pretend hosts joined by TCP, with `GA_ROUTE=rma`.",
        hosts=2,
        env=WINDOWS_OVER_TCP | {"GA_ROUTE": "rma"},
        debian_env=WINDOWS_OVER_TCP,
    ),
    "unaided-windows": Setting(
        "A stand-in for an RDMA network: one host as two nodes, between which Open MPI's gets and "
        "puts need no help from their target.",
        hosts=1,
        env=THREADS | {"GA_RANKS_PER_NODE": "1"},
        debian_env={"ARMCI_USE_WIN_ALLOCATE": "0"},  # or its windows would be shared memory
        needs_open_mpi=True,
    ),
}
