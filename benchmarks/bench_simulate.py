"""Simulated posteriors: sampling them, and writing a large catalogue."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import GWRADIUS, Row, Timing, main, time_call, time_command

import gwradius as gr


def rows(scratch: Path) -> Iterator[Row]:
    for case, options in (
        ("current detectors", {}),
        ("black holes", {"black_holes": 1}),
        ("ET at SNR 400", {"detector": "ET", "snr": 400}),
    ):
        mergers = gr.simulate("SLy4", 200, samples=1000, **options)
        each = time_call(partial(list, mergers)).seconds / len(mergers)
        yield Row(f"`gr.simulate`, {case}", "per event of 1000 samples", Timing(each))

    command = [GWRADIUS, "simulate", "SLy4", "--detector", "ET", "--samples", 1000]
    for ending, count, target in (("npz", 10_000, "60 s"), ("hdf5", 1000, "")):
        options = ["-n", count, "--file-format", ending, "-o", scratch / ending]
        timing = time_command([*command, *options], repeats=1)
        yield Row(f"`simulate`, {ending}", f"{count:,} events", timing, target=target)


if __name__ == "__main__":
    main(rows)
