"""A suite's description, as its suite.toml gives it."""

import tomllib
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

from .settings import SETTINGS

BENCH = Path(__file__).resolve().parent.parent
ROOT = BENCH.parent
DEBIAN = "Debian"

T = TypeVar("T")
Target = float | dict[str, float]


class BenchError(Exception):
    """A fault whose message is all that the user needs."""


def first_match(table: dict[str, T], case: str) -> T | None:
    return next((value for pattern, value in table.items() if fnmatchcase(case, pattern)), None)


def in_setting(target: Target | None, setting: str) -> float | None:
    return target.get(setting) if isinstance(target, dict) else target


@dataclass(frozen=True)
class Rate:
    unit: str
    factor: float
    power: float


@dataclass(frozen=True)
class Sweep:
    title: str
    cases: list[str]
    x: str
    rate: Rate | None = None

    def point(self, case: str) -> tuple[str, int] | None:
        """The line that a case lies on and its x, if it belongs to this sweep."""
        line, _, x = case.rpartition(".")
        belongs = x.isdigit() and int(x) > 0 and any(fnmatchcase(case, p) for p in self.cases)
        return (line, int(x)) if belongs else None


@dataclass(frozen=True)
class Suite:
    name: str
    title: str
    about: str
    build: list[str]
    command: list[str]
    settings: list[str] = field(default_factory=lambda: list(SETTINGS))
    launch: bool = True
    env: dict[str, str] = field(default_factory=dict)
    debian: bool = False
    targets: dict[str, dict[str, Target]] = field(default_factory=dict)
    floor: str | None = None
    mean_targets: dict[str, Target] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    limits: dict[str, float] = field(default_factory=dict)
    sweep: list[Sweep] = field(default_factory=list)

    @property
    def folder(self) -> Path:
        return BENCH / self.name

    def target(self, case: str, baseline: str, setting: str) -> float | None:
        return in_setting(first_match(self.targets.get(baseline, {}), case), setting)

    def named_settings(self) -> set[str]:
        targets = [target for table in self.targets.values() for target in table.values()]
        targets += self.mean_targets.values()
        return set(self.settings).union(*(t for t in targets if isinstance(t, dict)))


def suite_names() -> list[str]:
    return sorted(path.parent.name for path in BENCH.glob("*/suite.toml"))


def load_suite(name: str) -> Suite:
    if name not in suite_names():
        raise BenchError(f"there is no suite '{name}'; the suites are {', '.join(suite_names())}")
    path = BENCH / name / "suite.toml"
    try:
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        fields.setdefault("build", [f"bench_{name}"])
        fields.setdefault("command", [f"{{build}}/bench/{name}"])
        for sweep in fields.get("sweep", []):
            sweep["rate"] = Rate(**sweep["rate"]) if "rate" in sweep else None
        fields["sweep"] = [Sweep(**sweep) for sweep in fields.get("sweep", [])]
        suite = Suite(name=name, **fields)
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise BenchError(f"{path}: {error}") from error
    if unknown := sorted(suite.named_settings() - set(SETTINGS)):
        raise BenchError(f"{path}: '{unknown[0]}' is none of {', '.join(SETTINGS)}")
    return suite
