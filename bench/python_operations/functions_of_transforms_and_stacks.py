"""Fourier transforms, stacks of small matrices, ndarray's methods and the array API's functions."""

from collections.abc import Callable
from typing import Any

import numpy as np

CASES = {
    "fft": "r = np.fft.fft(waves)",
    "fft.prime": "r = np.fft.fft(waves[: 997 if N < 10_000 else 1_000_003])",
    "fft.rows": "r = np.fft.fft(a)",
    "fft.columns": "r = np.fft.fft(a, axis=0)",
    "fft.ifft": "r = np.fft.ifft(waves)",
    "fft.rfft": "r = np.fft.rfft(line)",
    "fft.irfft": "r = np.fft.irfft(waves[: N // 2 + 1])",
    "fft.hfft": "r = np.fft.hfft(waves[: N // 2 + 1])",
    "fft.fft2": "r = np.fft.fft2(a)",
    "fft.rfft2": "r = np.fft.rfft2(a)",
    "fft.fftn": "r = np.fft.fftn(cube)",
    "fft.rfftn": "r = np.fft.rfftn(cube)",
    "fft.irfftn": "r = np.fft.irfftn(spectrum)",
    "fft.fftshift": "r = np.fft.fftshift(a)",
    "fft.fftfreq": "r = xp.fft.fftfreq(N)",
    "stack.inv": "r = np.linalg.inv(stack)",
    "stack.solve": "r = np.linalg.solve(stack, stack[:, :, :1])",
    "stack.det": "r = np.linalg.det(stack)",
    "stack.slogdet": "r = np.linalg.slogdet(stack)",
    "stack.cholesky": "r = np.linalg.cholesky(stack)",
    "stack.qr": "r = np.linalg.qr(stack)",
    "stack.eigh": "r = np.linalg.eigh(stack[::8])",
    "stack.eig": "r = np.linalg.eig(stack[::16])",
    "stack.svd": "r = np.linalg.svd(stack[::16])",
    "stack.pinv": "r = np.linalg.pinv(stack[::16])",
    "stack.matrix_power": "r = np.linalg.matrix_power(stack, 5)",
    "stack.matrix_norm": "r = np.linalg.matrix_norm(stack)",
    "matrix_power": "r = np.linalg.matrix_power(a[:1000, :1000], 3)",
    "eig": "r = np.linalg.eig(a[:300, :300]).eigenvalues",
    "vecdot": "r = np.vecdot(a, b)",
    "vecdot.tall": "r = np.vecdot(tall, tall)",
    "cumulative_sum": "r = np.cumulative_sum(line, include_initial=True)",
    "outer.subtract": "r = np.subtract.outer(v, v)",
    "nan_to_num": "r = np.nan_to_num(gaps)",
    "sinc": "r = np.sinc(line)",
    "polyval": "r = np.polyval([1, 2, 3, 4], line)",
    "select": "r = np.select([mask, a > 0], [a, b])",
    "unravel_index": "r = np.unravel_index(places, (N // 10, 10))",
    "sliding_window": "r = np.lib.stride_tricks.sliding_window_view(line, 5).mean(-1)",
    "mT": "r = a.mT + b",
    "view": "r = a.view(np.int64) >> 52",
    "flat": "r = a.flat[::3]",
    "indices": "r = xp.indices(a.shape)",
    "mgrid": "r = xp.mgrid[0:1:len(a) * 1j, 0:len(a)]",
    "logspace": "r = xp.logspace(0, 3, N)",
    "tri": "r = xp.tri(len(a))",
    "c_": "r = xp.c_[line, other]",
}


def operands(size: int) -> dict[str, Callable[[np.random.Generator], Any]]:
    side = 256 if size > 10_000 else 10

    def positive_definite(rng: np.random.Generator) -> Any:
        factors = rng.standard_normal((size // 16, 4, 4))
        return factors @ factors.mT + np.eye(4)

    return {
        "waves": lambda rng: rng.standard_normal(2 * size).view(complex),
        "cube": lambda rng: rng.standard_normal((side,) * 3),
        "spectrum": lambda rng: np.fft.rfftn(rng.standard_normal((side,) * 3)),
        "stack": positive_definite,
    }
