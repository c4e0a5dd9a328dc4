"""Runs a suite's programs in a setting, ours and Debian's in turn."""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from .build import Build
from .results import OURS, Results, parse_rows
from .settings import SETTINGS
from .suite import DEBIAN, ROOT, Suite

TIMEOUT_SECONDS = 600
SKIPPED_STATUS = 77
COMMON_ENV = {
    "OPENBLAS_NUM_THREADS": "1",
    "OPENBLAS_VERBOSE": "2",  # names its kernel on stderr
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


class SkippedError(Exception):
    """This machine can't run the suite in the setting."""


@dataclass(frozen=True)
class Job:
    build: Build
    suite: Suite
    setting: str
    debian_program: Path | None

    def launcher(self) -> list[str]:
        if SETTINGS[self.setting].hosts == 1:
            return [self.build.mpiexec, "-n", "2"]
        if self.build.open_mpi:
            return [str(ROOT / "tools/on-hosts"), "2", "1"]
        return [str(self.build.folder / "launch"), "2x1"]  # keeps MPICH from hanging at its end

    def run(self, command: list[str], env: dict[str, str]) -> subprocess.CompletedProcess[str]:
        context = {
            "MPIEXEC": self.build.mpiexec,
            "BENCH_SETTING": self.setting,
            "BENCH_LAUNCHER": shlex.join(self.launcher()),
        }
        return subprocess.run(
            ["timeout", str(TIMEOUT_SECONDS), *command],
            env=os.environ | COMMON_ENV | context | env | self.suite.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )

    def run_ours(self, cases: list[str], results: Results) -> None:
        folders = {"build": self.build.folder, "suite": self.suite.folder, "root": ROOT}
        command = [word.format_map(folders) for word in self.suite.command]
        launcher = self.launcher() if self.suite.launch else []
        done = self.run([*launcher, *command, *cases], SETTINGS[self.setting].env)
        if done.returncode == SKIPPED_STATUS:
            raise SkippedError(done.stderr.strip())
        results.blas_kernels.update(re.findall(r"^Core: (\w+)$", done.stderr, re.MULTILINE))
        for row in parse_rows(done.stdout):
            results.add(row)
        if done.returncode:
            results.failures.add(f"exit status {done.returncode}")
            print(done.stderr[-2000:], file=sys.stderr)
        elif not results.ours:
            results.failures.add("no case ran")

    def run_debian(self, cases: list[str], results: Results) -> None:
        """Its faults are not ours, but a wrong result is no baseline."""
        env = SETTINGS[self.setting].debian_env
        done = self.run([*self.launcher(), str(self.debian_program), *cases], env)
        for row in parse_rows(done.stdout):
            if row.ok and row.label == OURS:
                results.add(replace(row, label=DEBIAN))
            elif row.ok and row.label == self.suite.floor:
                results.add(row)
        if done.returncode:
            print(f"Debian's build ended with status {done.returncode}", file=sys.stderr)

    def measure(self, cases: list[str], rounds: int) -> Results:
        """Cases that fall short get as many rounds again, on both sides."""
        if SETTINGS[self.setting].needs_open_mpi and not self.build.open_mpi:
            raise SkippedError("it needs a build on Open MPI")
        results = Results(self.suite, self.setting)
        for done in range(2 * rounds):
            chosen = cases if done < rounds else results.slow_cases()
            if results.failures or (done >= rounds and not chosen):
                break
            print(f"{self.suite.name}, {self.setting}: round {done + 1}", *chosen, file=sys.stderr)
            self.run_ours(chosen, results)
            if self.debian_program:
                self.run_debian(chosen, results)
        return results
