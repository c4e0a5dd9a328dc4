"""`python -m garray` prints the flags that build a compiled kernel."""

from . import compile_flags, link_flags

print(*compile_flags(), *link_flags())
