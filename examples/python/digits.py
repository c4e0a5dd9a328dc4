"""Handwritten digits, from an HDF5 file through cleaning, statistics and PCA to a picture.

    mpiexec -n 2 python digits.py [--file digits.h5] [--scores scores.h5] [PICTURE.png]

If the file is missing, it is made from the copy of the data that scikit-learn ships.

The data: E. Alpaydin and C. Kaynak, "Optical Recognition of Handwritten Digits" (1998), UCI Machine
Learning Repository. Each image has 8 by 8 counts of inked pixels, from 0 to 16.
"""

import argparse
from pathlib import Path
from typing import Any

import garray as ga
import h5py
import numpy as np
from matplotlib.figure import Figure

CREDIT = "Data: E. Alpaydin and C. Kaynak (1998), UCI Machine Learning Repository"
MOST_POINTS = 5000  # in the picture


def make_file(path: Path) -> None:
    from sklearn.datasets import load_digits

    digits = load_digits()
    with h5py.File(path, "w") as file:
        file.attrs["credit"] = CREDIT
        file.create_dataset(
            "images", data=digits.images, dtype="u1", chunks=(100, 8, 8), compression="gzip"
        )
        file["labels"] = digits.target


def draw(path: Path, scores: Any, labels: Any, patterns: Any, shares: Any) -> None:
    """One rank alone fetches what the picture shows."""
    figure = Figure(figsize=(9, 6), layout="constrained")
    axes = figure.subplot_mosaic([["map", "map", "map", number] for number in "123"])
    step = -(-len(labels) // MOST_POINTS)
    points, digits = np.asarray(scores[::step]), np.asarray(labels[::step])
    for digit in range(10):
        x, y = points[digits == digit, :2].T
        axes["map"].scatter(x, y, s=8, color=f"C{digit}", alpha=0.7)
        box = {"boxstyle": "circle", "facecolor": "white", "edgecolor": f"C{digit}", "lw": 2}
        axes["map"].text(np.median(x), np.median(y), str(digit), ha="center", va="center", bbox=box)
    axes["map"].set(xlabel="component 1", ylabel="component 2", title="Handwritten digits")
    for number, pattern, share in zip("123", patterns, shares, strict=True):
        axes[number].imshow(pattern.reshape(8, 8), cmap="RdBu_r", vmin=-0.4, vmax=0.4)
        axes[number].set(title=f"component {number}: {share:.0%}", xticks=[], yticks=[])
    figure.supxlabel(CREDIT, fontsize="small")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, nargs="?", default=Path("digits.png"))
    parser.add_argument("--file", type=Path, default=Path("digits.h5"))
    parser.add_argument("--scores", type=Path, help="an HDF5, NetCDF or Zarr path for the results")
    args = parser.parse_args()
    if ga.rank() == 0 and not args.file.exists():
        make_file(args.file)

    images, labels = ga.load(args.file, "images", float), ga.load(args.file, "labels")
    x = images.reshape(len(images), -1)

    # Cleaning: drop the faintest and heaviest images, and the pixels that are almost never inked.
    ink = x.sum(axis=1)
    low, high = np.percentile(ink, [0.5, 99.5])
    usual = (low <= ink) & (ink <= high)
    inked = np.asarray((x > 0).mean(axis=0) > 0.01)
    x, labels = x[usual][:, inked], labels[usual]

    median_ink = [float(np.median(ink[usual][labels == digit])) for digit in range(10)]
    counts = np.asarray(np.bincount(labels))

    variances, directions = np.linalg.eigh(np.cov(x, rowvar=False))
    strongest = np.asarray(directions[:, :-4:-1])
    strongest = strongest * np.sign(strongest.sum(axis=0))  # an eigenvector's sign is arbitrary
    scores = (x - x.mean(axis=0)) @ strongest
    variances = np.asarray(variances)[::-1]
    np.testing.assert_allclose(np.asarray(scores.var(axis=0, ddof=1)), variances[:3])
    if args.scores:
        ga.save(args.scores, {"scores": scores, "labels": labels}, compress=True)

    if ga.rank() == 0:
        print(f"kept {len(x)} of {len(images)} images, and {inked.sum()} of {len(inked)} pixels")
        for digit in range(10):
            print(f"digit {digit}: {counts[digit]} images, median ink {median_ink[digit]:.0f}")
        patterns = np.zeros((3, len(inked)))
        patterns[:, inked] = strongest.T
        draw(args.picture, scores, labels, patterns, variances[:3] / variances.sum())
        print(f"verified: the scores have the variances that were found; drew {args.picture}")


if __name__ == "__main__":
    main()
