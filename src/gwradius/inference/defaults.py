"""Defaults and limits that the command's help shows without loading the rest."""

EOS_PRIOR = "flexible"
MIN_MAX_MASS = 1.97
NAMED_EOS = ("WFF1", "APR", "SLy4", "BSk21", "NL3")
SAMPLES = 5000
BANK_SIZE = 20_000
RANGES = {"samples": (200, 200_000), "bank_size": (100, 1_000_000), "jobs": (1, 1024)}
BUILT_IN = (
    *("pulsars", "nicer", "J0030", "J0740", "J0437", "J0614"),
    *("chiral-eft", "pqcd", "GW170817", "GW190425"),
)
POPULATION = SELECTION = "auto"
MOST_EVENTS = 200_000
MOST_EVENTS_WITH_ROWS = 1000
"""A result of more events has a table of them, in place of the rows of each."""
