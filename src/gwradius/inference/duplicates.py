"""Refusing an event or a pulsar that would be counted twice."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gwradius import binary
from gwradius._support.types import Array
from gwradius.errors import GwradiusError, option
from gwradius.pipeline.frames import detector_masses
from gwradius.pipeline.inputs import Inputs
from gwradius.pipeline.parameters import Parameters
from gwradius.pipeline.redshift import distance_of
from gwradius.stats.intervals import quantiles

_CHANCE_BY_MASS, _CHANCE_BY_ALL = 0.042, 0.006
"""The two tests' chances of refusing a whole set of different events."""
_SPREADS = {"chirp": 0.16, "distance": 1.5, "ra": 6.0, "dec": 2.0, "ratio": 0.1, "tides": 1.0}
"""The range over which the medians of different events lie. Chirp mass, distance and tides are in
natural logarithms. That of the chirp mass is for a population as narrow as the Galaxy's."""
_CLOSEST = {"chirp": 3e-4, "detector_chirp": 1e-4, "distance": 0.02, "ra": 0.02, "dec": 0.02}
"""Analyses of one event differ by about this much, so closer medians are no further evidence."""
_SKY = {"right_ascension": "ra", "declination": "dec", "ra": "ra", "dec": "dec"}
_NEIGHBOURS = 4
_MARKS, _SHARED_MARKS = 48, 4
_EARLIEST_GPS_TIME = 6e8
_BEYOND_CHANCE = "agree in their masses and tides beyond chance"


class Spread(NamedTuple):
    """The median of a quantity, and half the width of its 68% interval."""

    median: float
    width: float

    @staticmethod
    def of(values: Array, weights: Array | None) -> "Spread":
        """Measure samples."""
        low, median, high = quantiles(values, [0.16, 0.5, 0.84], weights).tolist()
        return Spread(median, (high - low) / 2)


class Signature(NamedTuple):
    """What tells one event from another."""

    label: str
    file: str | None
    time: float | None
    injection: tuple[float, ...]
    spreads: dict[str, Spread]
    marks: tuple[int, ...]
    """The lowest hashes of its rows' tides. Copies and subsets share them, at any redshift."""
    place: tuple[float, ...] = ()
    """Its right ascension and declination, if the run held them fixed."""


@np.errstate(all="ignore")
def signature(label: str, inputs: Inputs) -> Signature:
    """Reduce an event to its signature."""
    post, pair = inputs.known.post, inputs.pair
    known, ratio = Parameters(post), np.minimum(*pair.masses) / np.maximum(*pair.masses)
    values = {
        "chirp": np.log(binary.chirp_mass(*pair.masses)),
        "ratio": ratio,
        "tides": np.log(np.maximum(pair.lambda_tilde, 1)),
    }
    if detector := detector_masses(known, inputs.settings):
        values["detector_chirp"] = np.log(binary.chirp_mass(*detector))
    if (distance := distance_of(known)) is not None:
        values["distance"] = np.log(distance)
    values |= {name: post[column] for column, name in _SKY.items() if column in post}
    spreads = {name: Spread.of(column, post.weights) for name, column in values.items()}
    # Simulations are often all put at one place, so agreeing on a fixed one is not by chance.
    fixed = [n for n in ("distance", "ra", "dec") if n in spreads and not spreads[n].width > 0]
    held = {name: round(spreads.pop(name).median, 3) for name in fixed}

    time = Spread.of(known["geocent_time"], None).median if "geocent_time" in known else 0.0
    other = ratio if pair.lambda_2 is None else pair.lambda_2
    return Signature(
        label,
        str(post.origin.path) if post.origin else None,
        time if time > _EARLIEST_GPS_TIME else None,
        tuple(value for name, value in sorted(post.injection.items()) if "mass" in name),
        spreads,
        _marks(other, ratio if pair.lambda_1 is None else pair.lambda_tilde, ratio),
        (held["ra"], held["dec"]) if held.keys() >= {"ra", "dec"} else (),
    )


def _marks(*columns: Array) -> tuple[int, ...]:
    hashes = np.zeros(len(columns[0]), np.uint64)
    for values in columns:
        digits = values.astype(np.float32).view(np.uint32) >> 8  # About five figures.
        hashes = (hashes + digits) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(31)
    hashes.sort()
    is_new = np.append(True, hashes[1:] != hashes[:-1])
    return tuple(hashes[is_new][:_MARKS].tolist())


def refuse_repeated_events(events: Sequence[Signature]) -> None:
    """Stop if two events share rows or a merger time, or agree more closely than chance allows."""
    for one, two, why in chain(_shared_rows(events), _shared_times(events), _suspects(events)):
        raise _twice(one.label, two.label, why, "event")


def refuse_known_events(events: Sequence[Signature], known: Sequence[Signature]) -> None:
    """Stop if a file holds a built-in event: it bears that name, or agrees beyond chance."""
    for built_in in known:
        for event in events:
            if built_in.label.removeprefix("GW") in f"{event.label} {Path(event.file or '').name}":
                raise _twice(event.label, f"the built-in {built_in.label}", "share a name", "event")
            if _are_one(event, built_in, _SPREADS["chirp"], len(events)):
                raise _twice(event.label, f"the built-in {built_in.label}", _BEYOND_CHANCE, "event")


def _twice(one: str, two: str, why: str, kind: str) -> GwradiusError:
    return GwradiusError(
        f"{one} and {two} {why}, so one {kind} would be counted twice. Give each {kind} once or, "
        f"if they really are different, pass {option('allow_duplicates', True)}."
    )


Pairs = Iterator[tuple[Signature, Signature, str]]


def _shared_rows(events: Sequence[Signature]) -> Pairs:
    owners: dict[int, int] = {}
    for index, event in enumerate(events):
        earlier = Counter(owners.setdefault(mark, index) for mark in event.marks)
        for other, count in earlier.items():
            # Simulations from one seed share some rows too, but not their distributions.
            if other != index and count >= _SHARED_MARKS and _same_tides(events[other], event):
                yield events[other], event, "hold the same samples"


def _same_tides(one: Signature, two: Signature) -> bool:
    first, second = one.spreads["tides"], two.spreads["tides"]
    return abs(first.median - second.median) <= 0.15 * first.width


def _by_time(events: Sequence[Signature]) -> list[list[Signature]]:
    """Group the events that have a merger time by the second in which it falls."""
    timed = sorted((event for event in events if event.time), key=lambda event: event.time or 0)
    groups, start = defaultdict(list), -math.inf
    for event in timed:
        start = start if (event.time or 0) - start < 1 else event.time or 0
        groups[start].append(event)
    return list(groups.values())


def _shared_times(events: Sequence[Signature]) -> Pairs:
    for one, two, *more in (group for group in _by_time(events) if len(group) > 1):
        # Many different simulations at one time show that the time was merely never changed.
        name = _chirp_name(one, two, *more)
        chirps = [event.spreads[name].median for event in (one, two, *more)]
        is_default_time = bool(more) and np.ptp(chirps) > 0.01
        if not is_default_time and not _have_different_injections(one, two):
            yield one, two, f"have the same merger time, GPS {one.time:.1f}"


def _have_different_injections(one: Signature, two: Signature) -> bool:
    return bool(one.injection and two.injection) and one.injection != two.injection


def _chirp_name(*events: Signature) -> str:
    """The detector-frame chirp mass is the sharper, and is the same for any redshift."""
    return "detector_chirp" if all("detector_chirp" in e.spreads for e in events) else "chirp"


def _suspects(events: Sequence[Signature]) -> Pairs:
    """Find the events that agree beyond chance, allowing for the number of pairs that could.

    Analyses in one file, or at one fixed place in the sky, are the likeliest to be of one event.
    If only some are, they are tested among themselves first, with half of the allowed chance.
    """
    kin: dict[object, list[Signature]] = defaultdict(list)
    for event in events:
        for key in filter(None, (event.file, event.place)):
            kin[key].append(event)
    groups = [group for group in kin.values() if 1 < len(group) < len(events)]
    among_kin = sum(map(_possible_pairs, groups))
    for group in groups:
        yield from _agreeing(group, 2 * among_kin)
    yield from _agreeing(events, _possible_pairs(events) * (2 if among_kin else 1))


def _possible_pairs(events: Sequence[Signature]) -> int:
    """Count the pairs of events that their merger times do not tell apart."""
    sizes = [len(group) for group in _by_time(events)]
    timed_apart = math.comb(sum(sizes), 2) - sum(math.comb(size, 2) for size in sizes)
    return math.comb(len(events), 2) - timed_apart


def _agreeing(events: Sequence[Signature], pairs: int) -> Pairs:
    for name in ("chirp", "detector_chirp"):
        ordered = sorted((e for e in events if name in e.spreads), key=lambda e: e.spreads[name])
        medians = [event.spreads[name].median for event in ordered]
        for index, one in enumerate(ordered):
            # Where many events crowd at one chirp mass, agreeing on it means less.
            near = medians[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]
            spread = _SPREADS["chirp"]
            if len(ordered) > _NEIGHBOURS:
                spread = min(spread, (near[-1] - near[0]) * len(ordered) / (len(near) - 1))
            for two in ordered[index + 1 : index + _NEIGHBOURS]:
                if _chirp_name(one, two) == name and _are_one(one, two, spread, pairs):
                    yield one, two, _BEYOND_CHANCE


def _are_one(one: Signature, two: Signature, chirp_spread: float, pairs: int) -> bool:
    """Whether two analyses agree better than any of so many pairs would by chance."""
    if not _are_alike(one, two):
        return False
    by_mass, by_all = _chances(one, two, chirp_spread)
    tried = max(pairs, 1)
    return by_mass * tried < _CHANCE_BY_MASS or by_all * tried < _CHANCE_BY_ALL


def _are_alike(one: Signature, two: Signature) -> bool:
    """Whether two analyses could be of one event: all their posteriors overlap."""
    if _have_different_injections(one, two) or (
        one.time and two.time and abs(one.time - two.time) > 1
    ):
        return False
    chirp = _chirp_name(one, two)
    for name in (one.spreads.keys() & two.spreads.keys()) - {"chirp", "detector_chirp"} | {chirp}:
        first, second = one.spreads[name], two.spreads[name]
        allowed = 1.5 * (first.width + second.width) + 3 * _CLOSEST.get(name, 0)
        if not abs(first.median - second.median) <= allowed + (0.003 if name == "chirp" else 0):
            return False
    return True


def _chances(one: Signature, two: Signature, chirp_spread: float) -> tuple[float, float]:
    """Give the chance that two different events agree this well, without and with q and tides.

    Those two change with the prior on the spins. The others do not.
    """

    def chance(name: str, spread: float) -> float:
        gap = abs(one.spreads[name].median - two.spreads[name].median)
        return min(2 * max(gap, _CLOSEST.get(name, 0.002)) / max(spread, 1e-12), 1)

    common = one.spreads.keys() & two.spreads.keys()
    by_mass = chance(_chirp_name(one, two), chirp_spread)
    steady = [by_mass, *(chance(n, _SPREADS[n]) for n in common & {"distance", "ra", "dec"})]
    every = [*steady, *(chance(name, _SPREADS[name]) for name in ("ratio", "tides"))]
    return min(by_mass, _combined(steady)) * min(len(steady), 2), _combined(every)


def _combined(chances: Sequence[float]) -> float:
    """Give the chance of so small a product of independent chances (Fisher's method)."""
    product = math.prod(chances)
    return product * sum((-math.log(product)) ** k / math.factorial(k) for k in range(len(chances)))


class Pulsar(NamedTuple):
    """What tells one pulsar from another."""

    label: str
    mass: Spread
    radius: Spread | None = None


def refuse_repeated_pulsars(pulsars: Sequence[Pulsar]) -> None:
    """Stop if two measurements are of one pulsar."""
    for one, two in combinations(pulsars, 2):
        if why := why_same_pulsar(one, two):
            raise _twice(one.label, two.label, why, "pulsar")


def why_same_pulsar(one: Pulsar, two: Pulsar) -> str | None:
    """Say if two measurements bear one pulsar's name, or have the same mass and error."""
    names = [re.search(r"[JB]\d{4}", pulsar.label) for pulsar in (one, two)]
    if names[0] and names[1]:
        return f"are both of {names[0][0]}" if names[0][0] == names[1][0] else None
    # X-ray samples of a heavy pulsar include its radio mass.
    is_heavy = min(one.mass.median, two.mass.median) > 1.8
    is_same_kind = (one.radius is None) == (two.radius is None)
    if _match(one.mass, two.mass) and _match(one.radius, two.radius) and (is_heavy or is_same_kind):
        return "have the same mass and error"
    return None


def _match(one: Spread | None, two: Spread | None) -> bool:
    if one is None or two is None:
        return True
    width = min(one.width, two.width)
    return (
        abs(one.median - two.median) <= 0.3 * width and abs(one.width - two.width) <= 0.15 * width
    )
