"""Distributed sparse arrays, with the names of `scipy.sparse`. `linalg` has the solvers.

Each rank holds some consecutive rows. An array doesn't change once it is made. SciPy is needed only
to convert to its arrays.
"""

from . import linalg
from ._csr import csr_array, issparse
from ._making import assemble, diags_array, eye_array, mmread, mmwrite

__all__ = [
    "assemble",
    "csr_array",
    "diags_array",
    "eye_array",
    "issparse",
    "linalg",
    "mmread",
    "mmwrite",
]
