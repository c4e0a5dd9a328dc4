"""The package installs with pip, outside the checkout, and runs with no variable set."""

import os
import subprocess
import sys

import pytest
from running import ROOT, succeed

pytestmark = pytest.mark.slow

CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
TESTS = ROOT / "tests/python"


def run(*command, **options):
    subprocess.run(command, env=CLEAN, check=True, **options)


def install(folder, *requirements):
    run(sys.executable, "-m", "venv", folder / "venv")
    compiler = f"--config-settings=cmake.define.MPI_C_COMPILER={os.environ['GA_TEST_MPICC']}"
    run(folder / "venv/bin/pip", "install", "--quiet", compiler, *requirements)
    python = folder / "venv/bin/python"
    example = ROOT / "examples/python/pca.py"
    assert "verified" in succeed(2, example, python=python, cwd=folder, env=CLEAN)
    return python


def test_from_git(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    python = install(tmp_path, f"git+file://{ROOT}", "pytest")
    guide = f"{TESTS}/jobs/test_listings.py::test_the_guide"
    run(python, "-c", "import garray, pathlib; next(pathlib.Path(*garray.__path__).glob('*.pyi'))")
    run(python, "-m", "pytest", "-c", TESTS / "pytest.ini", guide)


def test_from_the_sdist_on_the_oldest_numpy(tmp_path):
    run(sys.executable, "-m", "build", "--sdist", "--outdir", tmp_path, ROOT)
    oldest = "numpy==1.26.*" if sys.version_info < (3, 13) else "numpy"
    needs = oldest, "pytest", "hypothesis", "opt_einsum", "scipy"
    python = install(tmp_path, *tmp_path.glob("*.tar.gz"), *needs)
    # These compare with functions that NumPy 2 added or changed, or need the optional file formats.
    left_out = "array_api datasets fft joining numerics order random statistics"
    ignored = [f"--ignore={TESTS}/test_{name}.py" for name in left_out.split()]
    pytest_args = "-m", "pytest", "-c", TESTS / "pytest.ini", TESTS, f"--ignore={TESTS}/jobs"
    succeed(2, *pytest_args, *ignored, python=python, env=CLEAN | {"GA_TEST_EFFORT": "0.5"})
