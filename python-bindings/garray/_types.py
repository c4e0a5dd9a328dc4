"""Types that the modules share."""

import os
from typing import Any, TypeAlias

from numpy.typing import NDArray

Local: TypeAlias = NDArray[Any]
Box: TypeAlias = tuple[slice, ...]  # with bounds that are 0 or more, and no step
Shape: TypeAlias = tuple[int, ...]
Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
