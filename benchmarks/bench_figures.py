"""Credible regions and the figure verbs, beside scipy, ArviZ, corner and bilby."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from contourpy import contour_generator
from harness import GWRADIUS, Row, main, time_call, time_command
from scipy.stats import gaussian_kde

import gwradius as gr
from gwradius.binary import component_masses
from gwradius.plot import style

EXAMPLE = Path(__file__).parents[1] / "examples" / "simulated_bns_result.hdf5"

# The shortest script that draws the same figure, without the fit error or the prior.
BILBY_SCRIPT = """
import sys, bilby, matplotlib, numpy as np
matplotlib.use("agg")
import corner, matplotlib.pyplot as plt
from scipy.stats import gaussian_kde
p = bilby.read_in_result(sys.argv[1]).posterior
for i in "12":
    m, tidal = p[f"mass_{i}_source"], p[f"lambda_{i}"]
    k2 = 0.0351 * np.log10(tidal) ** 2 * (m / (m + 2.05) - 0.109) + 0.0137
    p[f"radius_{i}"] = (1.5 * tidal / k2) ** 0.2 * 1.476625 * m
if sys.argv[3] == "corner":
    names = ["mass_1_source", "mass_2_source", "lambda_1", "lambda_2", "radius_1", "radius_2"]
    corner.corner(p[names].values, labels=names, levels=(0.5, 0.9), show_titles=True)
else:
    _, ((top, _), (plane, side)) = plt.subplots(2, 2, layout="constrained")
    for i in "12":
        r, m = p[f"radius_{i}"], p[f"mass_{i}_source"]
        x, y = np.linspace(r.min(), r.max(), 100), np.linspace(m.min(), m.max(), 100)
        z = gaussian_kde([r, m])(np.reshape(np.meshgrid(x, y), (2, -1)))
        s = np.sort(z)
        plane.contour(x, y, z.reshape(100, 100), np.interp([0.1, 0.5], s.cumsum() / s.sum(), s))
        top.plot(x, gaussian_kde(r)(x))
        side.plot(gaussian_kde(m)(y), y)
plt.savefig(sys.argv[2])
"""


def binary(size):
    rng = np.random.default_rng(size)
    heavy, light = component_masses(rng.normal(1.186, 1e-4, size), rng.beta(8, 1, size))
    tides = {"lambda_1": rng.gamma(2, 150, size), "lambda_2": rng.gamma(2, 300, size)}
    return {"mass_1_source": heavy, "mass_2_source": light} | tides


def regions(x, y):
    return [region.lines for region in gr.credible_regions(x, y)]


def scipy_grid(x, y):
    grid = np.meshgrid(np.linspace(x.min(), x.max(), 100), np.linspace(y.min(), y.max(), 100))
    return gaussian_kde([x, y])(np.reshape(grid, (2, -1)))


def arviz_lines(x, y):
    """The steps of ``arviz.plot_kde`` in ArviZ 0.23, without the drawing."""
    from arviz.stats.density_utils import _fast_kde_2d, _find_hdi_contours

    density = _fast_kde_2d(x, y)[0]
    generator = contour_generator(z=density)
    return [generator.lines(height) for height in _find_hdi_contours(density, (0.5, 0.9))]


def mass_radius(post):
    return style.render(gr.plot.mass_radius(post), ".pdf")


def rows(scratch: Path) -> Iterator[Row]:
    for size in (10**4, 10**5, 10**6, 10**7):
        samples = binary(size)
        pair = samples["mass_1_source"], samples["mass_2_source"]
        ours, text = time_call(partial(regions, *pair)), f"{size:.0e} samples"
        if size == 10**4:
            peer = time_call(partial(scipy_grid, *pair), repeats=2)
            yield Row("gr.credible_regions", text, ours, "gaussian_kde, 100 x 100", peer, "30x")
        arviz_lines(*pair)  # Compiles its histogram.
        peer = time_call(partial(arviz_lines, *pair), budget=1)
        yield Row("gr.credible_regions", text, ours, "ArviZ (uncalibrated)", peer, "linear")
    for size in (10**4, 10**6):
        post = gr.convert(binary(size), sampling_prior="flat")
        ours = time_call(partial(mass_radius, post), repeats=3)
        yield Row("gr.plot.mass_radius, to PDF", f"{size:.0e} samples", ours)

    text, pdf = f"{len(gr.read(EXAMPLE))} samples", scratch / "figure.pdf"
    for flags, peer_name in [([], "gaussian_kde"), (["--corner"], "corner")]:
        ours = time_command([GWRADIUS, "plot", EXAMPLE, *flags, "-o", pdf, "--force"], repeats=2)
        script = [sys.executable, "-c", BILBY_SCRIPT, EXAMPLE, pdf, peer_name]
        peer = time_command(script, repeats=2)
        task = f"`{' '.join(['plot', *flags])}`"
        yield Row(task, text, ours, f"bilby and {peer_name}", peer, "2x")
    for verb, output in [("compare", pdf), ("report", scratch / "report.html")]:
        ours = time_command([GWRADIUS, verb, EXAMPLE, "-o", output, "--force"], repeats=2)
        yield Row(f"`{verb}`", text, ours)

    seed = int(np.random.default_rng().integers(2**31))
    gr.simulate("MPA1", 10, snr=(12, 100), samples=8000, seed=seed).write(scratch / "ten")
    command = [GWRADIUS, "report", *sorted(scratch.glob("ten/*.npz")), "--force", "-o"]
    for task, name, target in (("`report`", "all.html", "5 s"), ("`report -o x.tex`", "x.tex", "")):
        ours = time_command([*command, scratch / name], repeats=2)
        yield Row(task, "10 x 8000", ours, target=target)


if __name__ == "__main__":
    main(rows)
