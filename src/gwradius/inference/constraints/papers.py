"""The papers behind the built-in constraints and the families of equations of state."""

from gwradius.fit import Citation

_APJL, _PRL, _PRX = "Astrophys. J. Lett.", "Phys. Rev. Lett.", "Phys. Rev. X"

AGAZIE = Citation(
    "Agazie2023",
    "Agazie, Gabriella and others",
    "The NANOGrav 15 yr Data Set: Observations and Timing of 68 Millisecond Pulsars",
    2023,
    "2306.16217",
    _APJL,
)
FONSECA = Citation(
    "Fonseca2021",
    "Fonseca, Emmanuel and others",
    "Refined Mass and Geometric Measurements of the High-mass PSR J0740+6620",
    2021,
    "2104.00880",
    _APJL,
)
RILEY = Citation(
    "Riley2019",
    "Riley, Thomas E. and others",
    "A NICER View of PSR J0030+0451: Millisecond Pulsar Parameter Estimation",
    2019,
    "1912.05702",
    _APJL,
)
SALMI = Citation(
    "Salmi2024",
    "Salmi, Tuomo and others",
    "The Radius of the High-mass Pulsar PSR J0740+6620 with 3.6 yr of NICER Data",
    2024,
    "2406.14466",
    "Astrophys. J.",
)
CHOUDHURY = Citation(
    "Choudhury2024",
    "Choudhury, Devarshi and others",
    "A NICER View of the Nearest and Brightest Millisecond Pulsar: PSR J0437-4715",
    2024,
    "2407.06789",
    _APJL,
)
MAUVIARD = Citation(
    "Mauviard2025",
    "Mauviard, Lucien and others",
    "A NICER View of the 1.4 Solar-mass Edge-on Pulsar PSR J0614-3329",
    2025,
    "2506.14883",
    "Astrophys. J.",
)
GWTC1 = Citation(
    "GWTC1",
    "Abbott, B. P. and others",
    "GWTC-1: A Gravitational-Wave Transient Catalog of Compact Binary Mergers Observed by LIGO "
    "and Virgo during the First and Second Observing Runs",
    2019,
    "1811.12907",
    _PRX,
)
GWTC21 = Citation(
    "GWTC21",
    "Abbott, R. and others",
    "GWTC-2.1: Deep Extended Catalog of Compact Binary Coalescences Observed by LIGO and Virgo "
    "During the First Half of the Third Observing Run",
    2024,
    "2108.01045",
    "Phys. Rev. D",
)
KOEHN = Citation(
    "Koehn2025",
    "Koehn, Hauke and others",
    "From Existing and New Nuclear and Astrophysical Constraints to Stringent Limits on the "
    "Equation of State of Neutron-Rich Dense Matter",
    2025,
    "2402.04172",
    _PRX,
)
KOMOLTSEV = Citation(
    "Komoltsev2022",
    "Komoltsev, Oleg and Kurkela, Aleksi",
    "How Perturbative QCD Constrains the Equation of State at Neutron-Star Densities",
    2022,
    "2111.05350",
    _PRL,
)
GORDA = Citation(
    "Gorda2023",
    "Gorda, Tyler and Komoltsev, Oleg and Kurkela, Aleksi",
    "Ab-initio QCD Calculations Impact the Inference of the Neutron-star-matter Equation of State",
    2023,
    "2204.11877",
    "Astrophys. J.",
)
PANG = Citation(
    "Pang2023",
    "Pang, Peter T. H. and Dietrich, Tim and Coughlin, Michael W. and others",
    "An updated nuclear-physics and multi-messenger astrophysics framework for binary neutron "
    "star mergers",
    2023,
    "2205.08513",
    "Nature Commun.",
)
MARGUERON = Citation(
    "Margueron2018",
    "Margueron, Jerome and Hoffmann Casali, Rudiney and Gulminelli, Francesca",
    "Equation of state for dense nucleonic matter from metamodeling. I. Foundational aspects",
    2018,
    "1708.06894",
    "Phys. Rev. C",
)
WOUTERS = Citation(
    "Wouters2025",
    "Wouters, Thibeau and Pang, Peter T. H. and Koehn, Hauke and others",
    "Leveraging differentiable programming in the inverse problem of neutron stars",
    2025,
    "2504.15893",
    "Phys. Rev. D",
)
LINDBLOM = Citation(
    "Lindblom2010",
    "Lindblom, Lee",
    "Spectral Representations of Neutron-Star Equations of State",
    2010,
    "1009.0738",
    "Phys. Rev. D",
)

OF_FAMILY = {"metamodel": (MARGUERON, WOUTERS), "spectral": (LINDBLOM,)}

MANDEL = Citation(
    "Mandel2019",
    "Mandel, Ilya and Farr, Will M. and Gair, Jonathan R.",
    "Extracting distribution parameters from multiple uncertain observations with selection biases",
    2019,
    "1809.02063",
    "Mon. Not. Roy. Astron. Soc.",
)
WYSOCKI = Citation(
    "Wysocki2020",
    "Wysocki, Daniel and O'Shaughnessy, Richard and Wade, Leslie and Lange, Jacob",
    "Inferring the neutron star equation of state simultaneously with the population of merging "
    "neutron stars",
    2020,
    "2001.01747",
)
