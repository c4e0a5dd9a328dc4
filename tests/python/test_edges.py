"""Odd lines of NumPy give NumPy's values, types and errors. A line leaves its result in r, or a."""

from copy import deepcopy

import garray as ga
import numpy as np
import pytest
from support import assert_like_numpy

LINES = """
r = a[True]
r = a[False]
r = a[[]]
r = a[[], []]
r = a[np.array(1)]
r = a[a.argmax(0)[0, ...]]
r = a[xp.asarray(3), xp.asarray(2)]
r = a[1, 2, ...][()]
r = a[1, 2, ...][None]
r = a[1, 2, ...][True]
r = a[..., a[0]>0]
r = a[None, a[:, 0]>0, None]
r = a[a[:, 0]>0, 3]
r = a.reshape(3, 4, 9)[a[:3, :4]>0]
r = a.reshape(3, 4, 9)[:, a[:4]>0]
r = a.reshape(3, 4, 9)[[0, 1], :, [1, 2]]
r = a[[12]]
r = a[xp.arange(13)]
r = a[a[0]>0]
r = a[a]
r = a[xp.arange(3).astype(np.uint8)]
a[a>0] = [1]
a[a>0] = [1, 2]
a[a>99] = []
a[a>99] = a[a>99]
a[:, a[0]>0] = a[:, :1].copy()
a[[0, 12]] = 1
a[[0, 0, 1]] = [[1], [2], [3]]
a[0] = 1j
a[0] = a[1]+1j
a[0] = None
a[0] = "3"
a[0] = range(9)
a[0, 0] = a[1, 1, ...]
a[0, 0] = a[1]
a[0], a[1] = a[1], a[0]
a[:, :] = np.ma.ones((12, 9))
a[:] = model.astype('>f8')[::-1]
a[:] = model.astype(object)
a[:, 0] += np.arange(12)
a **= 2
a[1:] **= 0.5
a //= a.T.copy().T
b = a[:9]; b @= b
r = a.astype(int); r += 1.5
r = a.astype(np.int8)+300
r = a.astype(np.uint8)==-1
r = (a>0)**2
r = a==None
r = a=="x"
r = np.modf(a, out=(a, None))[1]
r = np.divmod(a, 2, out=(np.zeros((12, 9)), None))[0]
r = np.add(1, 2, out=a[0])
r = np.add(a[0], 1, out=a)
r = np.add(a, 1, out=a[0])
r = np.add(a, 1, out=np.zeros((12, 9), int))
r = np.add(a, 1, out=np.zeros((12, 9), '>f4'))
r = np.add(a, 1, out=np.broadcast_to(0., (12, 9)))
r = np.add(model, 1, where=a>0, out=model.copy())
r = a.sum(out=np.zeros(()))
r = a.sum(out=a[0, 0, ...])
r = a.sum(())
r = a.sum((), keepdims=True)
r = a[1, 1, ...].sum(0)
r = a[1, 1, ...].mean()
r = a[1, 1, ...].std()
r = a[1, 1, ...].argmax()
r = a[1, 1, ...].cumsum()
r = a[:0].sum(0)
r = a[:0].mean(0)
r = a[:0].std()
r = a[:0].cumsum(0)
r = a[:0].max()
r = np.count_nonzero(a[:0], axis=0)
r = a[:0].T@a[:0]
r = a[:0, 0]@a[:0, 0]
r = a[:0][a[:0]>0]
r = (xp.full((5, 3), 2**62)).mean()
r = (xp.full((5, 3), 2**62)).std(0)
r = xp.full(5, 2**63+5, np.uint64).sum()
r = (a*100).astype(np.int8).sum(dtype=np.int8)
r = (a*100).astype(np.int8).prod(0)
r = (a>0).sum(0, dtype=bool)
r = (a>0).mean(1)
r = (a>0).var()
r = a.sum(dtype=int)
r = a.mean(0, dtype='f')
r = a.astype('f').var(0, dtype='d')
r = a.astype('g').std(1)
r = (a+1j*a[::-1]).var(0)
r = (a+1j*a[::-1]).astype('F').std()
r = a.var(ddof=200)
r = np.broadcast_to(a[0], (5, 4, 9)).sum((0, 1))
r = np.broadcast_to(a[0], (5000, 4, 9)).sum(1)
r = np.broadcast_to(a[0], (50, 9)).argmax()
r = np.broadcast_to(a[0], (50, 9)).cumsum(0)
r = np.broadcast_to(a[0], (50, 9)).sum(where=True)
r = np.fmax.reduce(np.broadcast_to(a[0], (50, 9)), 1)
r = np.lcm.reduce((a*3).astype(int), 0)
r = np.logical_xor.reduce(a>0)
r = np.logaddexp.reduce(a, 1)
r = np.hypot.reduce(a[:1], 0)
r = np.gcd.reduce((a[:1]*9).astype(int), 0)
r = a[::-1, ::-1].argmax()
r = (a>0)[::-1].argmax(0)
r = a.T.argmin(keepdims=True)
r = np.round(a, 1, out=a)
r = np.clip(a, a[0], None)
r = np.clip(model, a, 2)
r = np.where(model>0, a, 0)
r = np.where(a>0, 1, 0.5)
r = np.isclose(a, 1, atol=[1]*9)
r = np.array_equal(a, model)
r = np.diagonal(a, offset=2)
r = np.broadcast_to(array=a, shape=(2, 12, 9))
r = np.squeeze(a[:1], 0)
r = np.expand_dims(a, (0, 2))
r = np.reshape(a, (9, -1), order='F')
r = np.ravel(a.T, 'K')
r = np.transpose(a, axes=(1, 0))
r = np.real(a)+np.imag(a)
r = np.zeros_like(a.T[1:])
r = np.full_like(a[1:], a[0])
r = np.ones_like(a, shape=())
r = deepcopy(a[1:])
r = list(a[:2, 0])
r = len(a[2:]), a[2:].nbytes
r = f"{a[1, 1, ...]:.2f}"==f"{model[1, 1]:.2f}"
r = model[a>0]
r = model[xp.arange(3)]
m = model.copy(); m[1:] = a[1:]; r = m
m = model.copy(); m[1:] += a[1:]; r = m
r = np.linalg.norm(a[1:].T, axis=0)
r = np.linalg.inv(a[:9].T)
r = np.linalg.solve(a[:9], a[10])
r = np.linalg.svd(a[::2], compute_uv=False)
r = np.linalg.pinv(a.T)
r = np.linalg.lstsq(a[:, 1:], a[:, 0], rcond=None)[0]
r = np.dot(a[0], model[0])
r = model@a[0]
r = (a>0)@(a>0).T
r = a.real@(a+1j).imag.T
r = xp.zeros(())+1
r = xp.asarray(3.0)*a
r = xp.arange(100000, dtype='f')[::999]*0.1
r = xp.arange(5, 100000, 3, dtype=np.int8)
r = xp.arange(0.1, 9000, 0.1)
r = xp.arange(40000, dtype='D')
r = xp.fromfunction(lambda i:i*2, (50000,), dtype=int)
r = xp.eye(4, 6, 9)
np.add.at(a, ([0, 0],), a[1].copy())
np.add.at(a, 0, 1)
np.add.at(a, a>0, 1)
np.maximum.at(a, ([1, 1], [2, 2]), [5, 9])
r = a.astype(int); np.add.at(r, [1, 1], 1.5)
r = a.astype(np.int8); np.add.at(r, [1, 1], 100)
r = a>0; np.add.at(r, [1, 1], True)
r = a.astype('g'); np.add.at(r, [1, 1], 2)
r = a.astype('f'); np.add.at(r, [1, 1], 0.1)
r = abs(a).astype(np.uint64); np.add.at(r, [1, 1], 1)
np.add.at(a, [1], None)
np.add.at(a, [1])
""".strip().splitlines()


@pytest.mark.parametrize("line", LINES)
def test_line(line):
    model = np.random.default_rng(0).normal(size=(12, 9))

    def run(xp, a):
        names = {"np": np, "xp": xp, "a": a, "model": model.copy(), "deepcopy": deepcopy}
        exec(line, names)
        return np.array(names.get("r", a))

    for layout in {}, {"block": 2}:
        ours = ga.asarray(model, **layout)
        assert_like_numpy(run, [ga, ours], [np, model.copy()], tolerance=1000)
