"""The CMake build that is measured, and the same programs on Debian's Global Arrays."""

import os
import platform
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .suite import BENCH, ROOT, BenchError, Suite

DEBIAN_COMPILER = "mpicc.openmpi"
DEBIAN_FLAGS = ["-O3", "-std=c11", "-D_GNU_SOURCE", "-DNDEBUG", "-DBENCH_DEBIAN", f"-I{BENCH}"]
DEBIAN_LIBRARIES = [
    *("-lga-openmpi", "-larmci-openmpi", "-lscalapack-openmpi"),
    *("-llapack", "-lblas", "-lgfortran", "-lmpi_mpifh", "-lm"),
]


def output_of(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise BenchError(f"{' '.join(command)} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


@dataclass(frozen=True)
class Build:
    folder: Path
    mpiexec: str
    open_mpi: bool

    @staticmethod
    def configure(folder: Path) -> "Build":
        output_of(["cmake", "-S", str(ROOT), "-B", str(folder)])
        text = (folder / "CMakeCache.txt").read_text()
        cache = dict(re.findall(r"^(\w+):\w+=(.*)$", text, re.MULTILINE))
        if cache["CMAKE_BUILD_TYPE"] != "Release" or cache["GA_SANITIZE"]:
            raise BenchError(f"{folder} is not a plain Release build; name another with --build")
        return Build(folder, cache["MPIEXEC_EXECUTABLE"], bool(cache["GARRAY_MPI_IS_OPENMPI"]))

    def make(self, suite: Suite) -> None:
        if suite.build:
            output_of(["cmake", "--build", str(self.folder), "-j", "--target", *suite.build])

    def can_compare_with_debian(self) -> bool:
        """Both sides must run on one MPI, and Debian's build works only on Open MPI."""
        if not self.open_mpi or not shutil.which(DEBIAN_COMPILER):
            return False
        found = output_of([DEBIAN_COMPILER, "-print-file-name=libga-openmpi.a"])
        return Path(found.strip()).is_absolute()

    def make_on_debian(self, suite: Suite) -> Path:
        program = self.folder / "bench" / f"{suite.name}-debian"
        sources = [str(path) for path in [BENCH / "timing.c", *sorted(suite.folder.glob("*.c"))]]
        output_of([DEBIAN_COMPILER, *DEBIAN_FLAGS, *sources, "-o", str(program), *DEBIAN_LIBRARIES])
        return program

    def describe_machine(self) -> str:
        processors = Path("/proc/cpuinfo").read_text()
        facts = dict(re.findall(r"^(.*?)\s*: (.*)$", processors, re.MULTILINE))
        model = facts.get("model name", platform.machine())
        if "cpu family" in facts:
            model += f" (family {facts['cpu family']}, model {facts['model']})"
        version = re.search(r"\d+\.\d+[.\d]*", output_of([self.mpiexec, "--version"]))
        mpi = f"{'Open MPI' if self.open_mpi else 'MPICH'} {version[0] if version else ''}"
        system = platform.freedesktop_os_release()["PRETTY_NAME"]
        return f"{model}, {len(os.sched_getaffinity(0))} cores, {system}, {mpi.strip()}"
