"""Flags for compiled code that shares arrays with Python, and so must use the package's libga."""

from pathlib import Path

PACKAGE = Path(__file__).parent


def compile_flags() -> list[str]:
    """Return the flags with which mpicc finds the package's C and Fortran headers. Local."""
    return [f"-I{PACKAGE / 'include'}"]


def link_flags() -> list[str]:
    """Return the flags that link a shared library to the package's own libga. Local."""
    return [f"-L{PACKAGE / 'lib'}", f"-Wl,-rpath,{PACKAGE / 'lib'}", "-lga", "-larmci"]
