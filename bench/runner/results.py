"""The figures of one suite in one setting, and how they stand against the targets."""

import math
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from statistics import geometric_mean

from .suite import DEBIAN, Suite, first_match, in_setting

OURS = "Garray"
NOISE_ALLOWANCE = 0.8
NEAR_FLOOR = 1.1


@dataclass(frozen=True)
class Row:
    case: str
    label: str
    figure: float
    ok: bool


def parse_rows(output: str) -> list[Row]:
    """The rows among a program's output. Other lines are passed over."""
    rows = []
    for line in output.splitlines():
        match line.split("\t"):
            case [name, figure, "ok" | "WRONG" as verdict]:
                case, _, label = name.partition("@")
                try:
                    value = float(figure)
                except ValueError:
                    value = math.nan
                rows.append(Row(case, label or OURS, value, verdict == "ok"))
    return rows


@dataclass(frozen=True)
class Comparison:
    speedup: float
    target: float | None

    @property
    def slow(self) -> bool:
        return self.target is not None and self.speedup < NOISE_ALLOWANCE * self.target


@dataclass
class Results:
    suite: Suite
    setting: str
    best: dict[str, dict[str, float]] = field(default_factory=dict)  # by label, then by case
    wrong: set[str] = field(default_factory=set)
    failures: set[str] = field(default_factory=set)
    blas_kernels: set[str] = field(default_factory=set)

    def add(self, row: Row) -> None:
        usable = math.isfinite(row.figure) and (row.figure > 0 or self.unit(row.case) is not None)
        if not row.ok or not usable:
            self.wrong.add(row.case if row.label == OURS else f"{row.case}@{row.label}")
        if usable:
            figures = self.best.setdefault(row.label, {})
            figures[row.case] = min(row.figure, figures.get(row.case, math.inf))

    @property
    def ours(self) -> dict[str, float]:
        return self.best.get(OURS, {})

    @property
    def baselines(self) -> list[str]:
        return sorted((label for label in self.best if label != OURS), key=lambda x: x != DEBIAN)

    def unit(self, case: str) -> str | None:
        return first_match(self.suite.units, case)

    def limit(self, case: str) -> float | None:
        return first_match(self.suite.limits, case)

    def compare(self, case: str, baseline: str) -> Comparison | None:
        theirs = self.best[baseline].get(case)
        if theirs is None or self.unit(case):
            return None
        target = self.suite.target(case, baseline, self.setting)
        if target and (floor := self.best.get(self.suite.floor or "", {}).get(case)):
            target = min(target, theirs / (NEAR_FLOOR * floor))
        return Comparison(theirs / self.ours[case], target)

    def comparisons(self, baseline: str) -> dict[str, Comparison]:
        return {case: found for case in self.ours if (found := self.compare(case, baseline))}

    def mean(self, baseline: str) -> Comparison | None:
        """The geometric mean over every case that both sides ran, with a target or without."""
        speedups = [c.speedup for c in self.comparisons(baseline).values()]
        target = in_setting(self.suite.mean_targets.get(baseline), self.setting)
        return Comparison(geometric_mean(speedups), target) if speedups else None

    def slow_cases(self) -> list[str]:
        slow = (k for b in self.baselines for k, c in self.comparisons(b).items() if c.slow)
        return list(dict.fromkeys(slow))

    def cases_over_limit(self) -> list[str]:
        return [case for case, value in self.ours.items() if value > (self.limit(case) or math.inf)]

    def missing(self) -> list[str]:
        """Targets that nothing was measured for. Debian's build need not be installed."""
        absent = []
        for baseline, table in self.suite.targets.items():
            if baseline == DEBIAN and DEBIAN not in self.best:
                cases = list(self.ours)
            else:
                cases = [case for case in self.best.get(baseline, {}) if case in self.ours]
            for pattern, target in table.items():
                measured = any(fnmatchcase(case, pattern) for case in cases)
                if in_setting(target, self.setting) and not measured:
                    absent.append(f"{pattern}@{baseline}")
        return absent

    def low_means(self) -> list[str]:
        means = {b: self.mean(b) for b in self.baselines}
        return [b for b, mean in means.items() if mean and mean.speedup < (mean.target or 0)]

    def faults(self, all_cases_ran: bool) -> list[str]:
        kinds = {
            "failed": sorted(self.failures),
            "wrong": sorted(self.wrong),
            "slow": self.slow_cases(),
            "over the limit": self.cases_over_limit(),
            "missing": self.missing() if all_cases_ran else [],
            "mean under its target against": self.low_means() if all_cases_ran else [],
        }
        return [f"{kind}: {', '.join(names)}" for kind, names in kinds.items() if names]
