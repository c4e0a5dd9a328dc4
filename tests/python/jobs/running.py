"""Starts whole jobs."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]


def command(shape, *args, python=sys.executable):
    return [os.environ["GA_TEST_LAUNCH"], str(shape), str(python), *map(str, args)]


def launch(shape, *args, python=sys.executable, **options):
    """A hang is a failure. `timeout` lets the launcher end its ranks."""
    limited = ["timeout", "120", *command(shape, *args, python=python)]
    done = subprocess.run(limited, capture_output=True, text=True, check=False, **options)
    assert done.returncode != 124, "the job hung"
    return done


def succeed(shape, *args, **options):
    done = launch(shape, *args, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def has_mpi4py():
    """Whether it was built on this build's MPI. This process never starts MPI."""
    on_mpich = "mpich" in Path(os.environ["GA_TEST_MPICC"]).resolve().name
    return not on_mpich and importlib.util.find_spec("mpi4py") is not None
