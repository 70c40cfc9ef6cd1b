"""Inference from folders of simulated mergers in the Einstein Telescope, with their population."""

import os
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
from harness import GWRADIUS, Row, main, time_command

import gwradius as gr


def rows(scratch: Path) -> Iterator[Row]:
    output = scratch / "result.h5"
    for count, targets in ((1000, ("", "")), (10_000, ("300 s, 2 GB", "60 s"))):
        mergers = gr.simulate("APR", count, detector="ET", population="two-gaussians", samples=1000)
        mergers.write(folder := scratch / str(count))
        tasks = {"`infer` a folder": "flexible", "`infer` it again, `spectral`": "spectral"}
        with patch.dict(os.environ, GWRADIUS_CACHE=str(scratch / f"cache_{count}")):
            for (task, prior), target in zip(tasks.items(), targets, strict=True):
                command = [GWRADIUS, "infer", folder, "--eos-prior", prior, "-o", output, "--force"]
                timing = time_command(command, repeats=1)
                yield Row(task, f"{count} x 1000", timing, target=target)
                result = gr.read_all(output)[0]
                for name in ("radius_1p4", "lambda_1p4"):
                    points = np.quantile(result[name], [0.05, 0.5, 0.95]).round(2)
                    print(f"{name}: {points}, truth {getattr(mergers.curve, name):.2f}")


if __name__ == "__main__":
    main(rows)
