import signal
import socket
from itertools import count, islice

import pytest

from gwradius._support.workers import run_tasks
from gwradius.errors import GwradiusError, on_command_line, option

HARMLESS, DEADLY = signal.SIGCONT, signal.SIGKILL


def test_results_keep_their_order_and_tasks_may_be_endless():
    results = run_tasks(abs, count(0, -1), jobs=2)
    assert list(islice(results, 30)) == list(range(30))
    results.close()


def test_a_worker_names_options_as_its_parent_does():
    with on_command_line():
        assert list(run_tasks(option, ["bh_spin"], jobs=2)) == ["--bh-spin"]
    assert list(run_tasks(option, ["bh_spin"], jobs=2)) == ["bh_spin="]


def test_only_the_task_that_kills_its_worker_is_lost():
    tasks = [HARMLESS] * 3 + [DEADLY] + [HARMLESS] * 10
    results = run_tasks(signal.raise_signal, tasks, jobs=2, on_crash=lambda task: "lost")
    assert list(results) == [None] * 3 + ["lost"] + [None] * 10
    with pytest.raises(GwradiusError, match="keeps dying"):
        list(run_tasks(signal.raise_signal, [DEADLY], jobs=2))


@pytest.mark.slow
def test_a_scheduler_that_is_down_gets_a_message():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(GwradiusError, match="No dask scheduler"):
            list(run_tasks(abs, [1], scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}"))
