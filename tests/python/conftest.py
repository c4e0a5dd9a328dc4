"""Every rank runs the same tests. The first failure on any rank ends the job."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

# Hypothesis keeps a cache, which ranks must not share.
cache = tempfile.TemporaryDirectory()
os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = cache.name


def running():
    return sys.modules.get("garray")


@pytest.hookimpl(trylast=True)
def pytest_collection_finish(session):
    ga = running()
    if ga and ga.rank() > 0:
        session.config.get_terminal_writer()._file = open(os.devnull, "w")  # noqa: SIM115


def pytest_runtest_logreport(report):
    ga = running()
    if report.failed and ga and ga.size() > 1:
        text = f"\nrank {ga.rank()}: {report.nodeid} failed\n{report.longreprtext}\n"
        os.write(2, text.encode())
        ga._core.abort(1)


@pytest.fixture
def folder():
    """A folder that all ranks share."""
    ga = running()
    path = ga.world._team.broadcast(tempfile.mkdtemp() if ga.rank() == 0 else None, 0)
    yield Path(path)
    ga.sync()
    if ga.rank() == 0:
        shutil.rmtree(path)
