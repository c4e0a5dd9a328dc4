"""Differences, integrals, signals and random numbers. `operations.py` has the operands."""

CASES = {
    "cumsum": "r = np.cumsum(line)",
    "cumprod.1": "r = np.cumprod(np.sign(a), axis=1)",
    "diff": "r = np.diff(line)",
    "diff.second.0": "r = np.diff(a, 2, axis=0)",
    "diff.prepend": "r = np.diff(line, prepend=0)",
    "ediff1d": "r = np.ediff1d(a, to_end=0)",
    "gradient": "r = np.gradient(line, 0.5)",
    "gradient.2d": "r = np.gradient(a)",
    "gradient.tall.1": "r = np.gradient(tall, axis=1)",
    "gradient.uneven": "r = np.gradient(line, rising, edge_order=2)",
    "trapezoid": "r = np.trapezoid(line, rising)",
    "trapezoid.0": "r = np.trapezoid(a, dx=0.1, axis=0)",
    "interp.table": "r = np.interp(line, rising[:: N // 500], other[:500])",
    "interp.in_order": "r = np.interp(rising * 0.9, rising, other)",
    "interp.scattered": "r = np.interp(line[: N // 10], rising, other)",
    "convolve": "r = np.convolve(line, [0.25, 0.5, 0.25], 'same')",
    "convolve.100": "r = np.convolve(line, other[:100], 'valid')",
    "correlate.long": "r = np.correlate(line[:30_000], other[:30_000], 'full')",
    "cross": "r = np.cross(tall[:, :3], tall[:, 3:6])",
    "angle": "r = np.angle(line + 1j)",
    "unwrap": "r = np.unwrap(line)",
    "apply_along_axis": "r = np.apply_along_axis(np.linalg.norm, 1, a)",
    "apply_along_axis.0": "r = np.apply_along_axis(np.sort, 0, a)",
}

# The values differ from NumPy's, so each side checks the mean of its first ones.
DRAWS = {
    "random": ("random(N)", "0.4", "0.6"),
    "normal": ("normal(3, 1, N)", "2.8", "3.2"),
    "normal.arrays": ("normal(line, 2)", "-0.5", "0.5"),
    "integers": ("integers(10, size=N)", "4", "5"),
    "exponential": ("exponential(2, N)", "1.7", "2.3"),
    "poisson": ("poisson(few)", "0.8", "1.2"),
    "choice": ("choice(line, N)", "-0.3", "0.3"),
    "choice.weights": ("choice(3, N, p=[0.2, 0.3, 0.5])", "1.1", "1.5"),
    "choice.distinct": ("choice(N, N // 2, replace=False)", "0.4 * N", "0.6 * N"),
    "permutation": ("permutation(N)", "0.4 * N", "0.6 * N"),
    "permutation.values": ("permutation(line)", "-0.3", "0.3"),
    "permutation.rows": ("permutation(tall)", "-0.3", "0.3"),
}
for case, (call, low, high) in DRAWS.items():
    drawn = f"xp.random.default_rng(1).{call}"
    CASES[f"random.{case}"] = f"r = {low} < np.asarray({drawn}[:999]).mean() < {high}"
CASES["random.shuffle"] = "xp.random.default_rng(1).shuffle(w); r = w[:, 0].sum()"
