"""How every benchmark is timed and tabulated."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

GWRADIUS = str(Path(sys.executable).with_name("gwradius"))
IS_CPU_TIME = os.environ.get("BENCHMARK_CLOCK") == "cpu"
"""Whether times are CPU seconds, which other work on the machine disturbs less."""
_clock = time.process_time if IS_CPU_TIME else time.perf_counter

# A child's peak memory starts at its parent's, so commands are started by this small process.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float | None = None


@dataclass(frozen=True)
class Row:
    task: str
    size: str
    ours: Timing
    peer_name: str = ""
    """The fastest other package, or a floor such as "floor: h5py and numpy"."""
    peer: Timing | None = None
    target: str = ""


def _best(measure: Callable[[], Timing], repeats: int, budget: float) -> Timing:
    timings = [measure()]
    while len(timings) < repeats and sum(t.seconds for t in timings) < budget:
        timings.append(measure())
    return min(timings, key=lambda timing: timing.seconds)


def time_call(function: Callable[[], object], *, repeats: int = 5, budget: float = 3) -> Timing:
    """Best time of up to `repeats` calls, stopping once `budget` seconds are spent."""

    def measure() -> Timing:
        start = _clock()
        function()
        return Timing(_clock() - start)

    return _best(measure, repeats, budget)


def time_command(argv: Iterable[object], *, repeats: int = 5, budget: float = 3) -> Timing:
    """Best time of a whole command, with its peak memory."""
    command = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, argv)]
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}

    def measure() -> Timing:
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        if done.returncode:
            raise RuntimeError(done.stderr[-2000:])
        wall, cpu, megabytes = map(float, done.stdout.split())
        return Timing(cpu if IS_CPU_TIME else wall, megabytes)

    return _best(measure, repeats, budget)


def _rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"


def _cell(timing: Timing | None) -> str:
    if timing is None:
        return ""
    units = [(1, "s"), (1e-3, "ms"), (1e-6, "µs")]
    scale, unit = next((pair for pair in units if timing.seconds >= pair[0]), units[-1])
    text = f"{_rounded(timing.seconds / scale)} {unit}"
    return f"{text}, {timing.megabytes:.0f} MB" if timing.megabytes else text


HEADER = (
    "| Task | Size | gwradius | Peer or floor | Its time | Speed-up | Target |\n" + "|---" * 7 + "|"
)


def line(row: Row) -> str:
    """One row of the Markdown table."""
    ratio = f"{_rounded(row.peer.seconds / row.ours.seconds)}x" if row.peer else ""
    cells = [row.task, row.size, _cell(row.ours), row.peer_name, _cell(row.peer)]
    return "| " + " | ".join([*cells, ratio, row.target]) + " |"


def main(rows: Callable[[Path], Iterator[Row]]) -> None:
    """Run one area's benchmarks and print its table."""
    print(HEADER)
    with tempfile.TemporaryDirectory() as scratch:
        for row in rows(Path(scratch)):
            print(line(row), flush=True)
