"""Kills programs that write checkpoints, and starts them again on other numbers of ranks.

check_kills.py LAUNCH writer TEST-IO STRIDE   at every STRIDE-th call that changes a file
check_kills.py LAUNCH heat HEAT               the example, on 4 ranks and then on 3
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def writer(launch, folder, program, stride):
    def run(ranks, **variables):
        result = subprocess.run(
            [launch, str(ranks), program, "checkpoint_until_killed"],
            env={**os.environ, "GA_TEST_FOLDER": str(folder), **variables},
            capture_output=True,
            text=True,
            check=False,
        )
        found = re.search(r"found step (\d+)", result.stdout)
        assert found, result.stdout + result.stderr
        return int(found[1]), result.returncode != 0

    step, kills = run(2)[0] + 1, 0
    for point in range(1, 200, int(stride)):
        found, killed = run(1 + kills % 3, GA_TEST_KILL_AT=str(point))
        assert found in (step, step + 1), (point, step, found)
        step = found
        if not killed:
            break
        kills += 1
    assert kills >= 12 // int(stride), kills
    assert run(2) == (step + 1, False)
    left = sorted(path.name for path in (folder / "killed").iterdir())
    assert len(left) == 3 and left[:2] == [".garray-lock", "checkpoint.manifest"], left
    print(f"{kills} kills")


def descendants(pid):
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, children.read_text().split()):
            yield child
            yield from descendants(child)


def heat(launch, folder, program):
    def command(ranks, output, *options):
        return [launch, str(ranks), program, "--steps", "3000", "--save", folder / output, *options]

    subprocess.run(command(2, "unbroken.npy"), check=True, stdout=subprocess.DEVNULL)
    restartable = ("--checkpoint", folder / "state")
    with subprocess.Popen(command(4, "broken.npy", *restartable)) as job:
        while not (folder / "state" / "checkpoint.manifest").exists():
            assert job.poll() is None
            time.sleep(0.001)
        os.kill(list(descendants(job.pid))[-1], signal.SIGKILL)
    assert job.returncode != 0 and not (folder / "broken.npy").exists()
    output = subprocess.check_output(command(3, "broken.npy", *restartable), text=True)
    assert re.search(r"resuming after step [1-9]", output), output
    assert (folder / "broken.npy").read_bytes() == (folder / "unbroken.npy").read_bytes()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=".") as name:
        scenario = {"writer": writer, "heat": heat}[sys.argv[2]]
        scenario(sys.argv[1], Path(name).resolve(), *sys.argv[3:])
