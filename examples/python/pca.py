"""Principal components of a .npy file that has a row for each sample.

    mpiexec -n 2 python pca.py [--components K] [--scores OUT.npy] [SAMPLES.npy]

Without a file it makes one, pca-demo.npy, with three strong directions in noise.
"""

import argparse
from pathlib import Path

import garray as ga
import numpy as np


def make_samples(path: Path) -> None:
    rng = ga.random.default_rng(1)
    signal = rng.standard_normal((20_000, 3)) * [9, 5, 3]
    ga.save(path, signal @ rng.standard_normal((3, 40)) + rng.standard_normal((20_000, 40)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path, nargs="?")
    parser.add_argument("--components", type=int, default=4)
    parser.add_argument("--scores", type=Path, help="where to save the projected samples")
    args = parser.parse_args()
    if args.samples is None:
        args.samples = Path("pca-demo.npy")
        make_samples(args.samples)

    x = ga.load(args.samples, split=0).astype(float, copy=False)
    if x.ndim != 2 or len(x) < 2 or not 1 <= args.components <= x.shape[1]:
        parser.error(f"can't take {args.components} components of an array of shape {x.shape}")
    x -= x.mean(axis=0)
    variances, directions = ga.linalg.eigh(x.T @ x / (len(x) - 1))
    strongest = np.s_[: -args.components - 1 : -1]
    scores = x @ directions[:, strongest]
    if args.scores:
        ga.save(args.scores, scores)

    # The scores must be uncorrelated, and have the variances that were found.
    covariance = np.asarray(scores.T @ scores) / (len(x) - 1)
    np.testing.assert_allclose(covariance, np.diag(variances[strongest]), atol=1e-9 * variances[-1])
    if ga.rank() == 0:
        for number, variance in enumerate(variances[strongest], 1):
            print(f"component {number}: {variance / variances.sum():.1%} of the variance")
        print("verified: the scores are uncorrelated")


if __name__ == "__main__":
    main()
