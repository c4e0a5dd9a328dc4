"""MP2 and coupled-cluster doubles (CCD) for water, on PySCF's integrals and to PySCF's energies.

    mpiexec -n 2 python coupled_cluster.py [BASIS]

Rank 0 runs Hartree-Fock in PySCF. All the rest is contractions of distributed tensors, in spin
orbitals: i, j, k and l are occupied, and a, b, c and d virtual.
"""

import argparse
from typing import Any

import garray as ga
import numpy as np

WATER = "O 0 0 0.1173; H 0 0.7572 -0.4692; H 0 -0.7572 -0.4692"


def from_pyscf(basis: str) -> list[Any]:
    """The integrals, the orbitals, their energies, and PySCF's MP2 and CCD correlation energies."""
    from pyscf import gto, lib, mp, scf  # type: ignore[import-untyped]
    from pyscf.cc.ccd import CCD  # type: ignore[import-untyped]

    lib.num_threads(1)  # the other cores have ranks on them
    molecule = gto.M(atom=WATER, basis=basis, verbose=0)
    field = scf.RHF(molecule).run(conv_tol=1e-12)
    expected = [mp.MP2(field).run().e_corr, CCD(field).run(conv_tol=1e-10).e_corr]
    return [molecule.intor("int2e"), field.mo_coeff, field.mo_energy, expected]


def spin_orbital_integrals(atomic: ga.Array, orbitals: ga.Array) -> ga.Array:
    """<pq||rs>, where orbitals 2n and 2n + 1 are the two spins of spatial orbital n."""
    spatial = np.einsum("wxyz,wp,xq,yr,zs->pqrs", atomic, *[orbitals] * 4)
    chemists = np.kron(spatial, np.einsum("pq,rs->pqrs", np.eye(2), np.eye(2)))
    integrals: ga.Array = np.einsum("prqs->pqrs", chemists) - np.einsum("psqr->pqrs", chemists)
    return integrals


def residual(g: ga.Array, t: ga.Array, o: slice, v: slice) -> ga.Array:
    """The doubles equations, without the terms of the orbitals' energies."""
    oovv = g[o, o, v, v]
    holes = g[o, o, o, o] + 0.5 * np.einsum("klcd,ijcd->klij", oovv, t)
    ring = g[o, v, v, o] + 0.5 * np.einsum("klcd,jlbd->kbcj", oovv, t)

    r: ga.Array = oovv + 0.5 * np.einsum("abcd,ijcd->ijab", g[v, v, v, v], t)
    r += 0.5 * np.einsum("klij,klab->ijab", holes, t)
    x = np.einsum("kbcj,ikac->ijab", ring, t)
    # These two change sign under one of the swaps below already, and so count twice.
    x -= 0.25 * np.einsum("klcd,ijac,klbd->ijab", oovv, t, t)
    x -= 0.25 * np.einsum("klcd,ikab,jlcd->ijab", oovv, t, t)
    x = x - x.transpose(1, 0, 2, 3)
    r += x - x.transpose(0, 1, 3, 2)
    return r


def correlation_energies(g: ga.Array, energies: ga.Array, electrons: int) -> list[float]:
    o, v = slice(electrons), slice(electrons, None)
    e = np.kron(np.asarray(energies), np.ones(2))
    gaps = ga.asarray(np.subtract.outer(e[o], e[v]))
    denominators = gaps[:, None, :, None] + gaps[None, :, None, :]

    def energy(t: ga.Array) -> float:
        return float(np.einsum("ijab,ijab->", g[o, o, v, v], t)) / 4

    t = g[o, o, v, v] / denominators
    mp2 = energy(t)
    for _ in range(100):
        t, former = residual(g, t, o, v) / denominators, t
        if np.abs(t - former).max() < 1e-9:
            return [mp2, energy(t)]
    raise SystemExit("FAILED: the amplitudes don't converge")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("basis", nargs="?", default="cc-pvdz")
    basis = parser.parse_args().basis
    given = from_pyscf(basis) if ga.rank() == 0 else [None] * 4
    atomic, orbitals, energies, expected = (ga.asarray(x, root=0) for x in given)

    found = correlation_energies(spin_orbital_integrals(atomic, orbitals), energies, electrons=10)
    if ga.rank() == 0:
        for method, ours, theirs in zip(("MP2", "CCD"), found, np.asarray(expected), strict=True):
            print(f"{method} correlation energy {ours:.9f}, and by PySCF {theirs:.9f}")
    if not np.allclose(found, np.asarray(expected), rtol=0, atol=1e-7):
        raise SystemExit("FAILED: the energies differ")
    if ga.rank() == 0:
        print("verified against PySCF")


if __name__ == "__main__":
    main()
