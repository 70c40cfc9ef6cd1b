"""The simulated signal, against LAL, bilby and astropy."""

import numpy as np
import pytest

from gwradius import binary
from gwradius.forecast.detectors import NETWORKS, SOLAR_MASS_SECONDS, final_frequency, sensitivity
from gwradius.forecast.waveform import Phasing, basis
from gwradius.pipeline import volume


@pytest.mark.parametrize(
    ("masses", "spins", "tides"),
    [((1.6, 1.2), (0.0, 0.0), (150.0, 900.0)), ((7.0, 1.4), (1e-3, -2e-3), (0.0, 500.0))],
)
def test_the_phase_is_that_of_taylor_f2(masses, spins, tides):
    import lal
    import lalsimulation as sim

    frequency = np.geomspace(20, 1000, 30)
    v = np.cbrt(np.pi * sum(masses) * SOLAR_MASS_SECONDS * frequency)

    def theirs(spins, tides):
        settings = lal.CreateDict()
        sim.SimInspiralWaveformParamsInsertTidalLambda1(settings, tides[0])
        sim.SimInspiralWaveformParamsInsertTidalLambda2(settings, tides[1])
        sim.SimInspiralWaveformParamsInsertPNTidalOrder(settings, 12)
        series = sim.SimInspiralTaylorF2AlignedPhasing(*masses, *spins, settings)
        return sum((series.v[k] + series.vlogv[k] * np.log(v)) * v ** (k - 5) for k in range(13))

    phase = Phasing(np.array([masses[1] / masses[0]]))
    leading, higher = basis(binary.chirp_mass(*masses), frequency)
    still, backward = theirs((0, 0), (0, 0)), theirs(-np.array(spins), (0, 0))
    differences = [
        leading[:, 2] + higher @ phase.point_masses()[:, 0] - still,
        higher @ (tides[0] * phase.tide(1) + tides[1] * phase.tide(2))[:, 0]
        - (theirs((0, 0), tides) - still),
        higher @ (spins[0] * phase.spin(1) + spins[1] * phase.spin(2))[:, 0]
        - (theirs(spins, (0, 0)) - backward) / 2,
    ]
    for difference in differences:
        assert np.ptp(difference) < 1e-7  # A constant is the phase of the merger.


@pytest.mark.parametrize(
    ("name", "curve"),
    [("current", "aLIGO_O4_high"), ("A+", "Aplus"), ("ET", "ET_D"), ("CE", "CE")],
)
def test_the_snr_is_that_of_a_lal_waveform_in_bilby_s_noise(name, curve):
    import bilby
    import lal
    import lalsimulation as sim

    lowest, step, chirp = NETWORKS[name].minimum_frequency, 1 / 16, binary.chirp_mass(1.5, 1.3)
    masses, band = (1.5 * lal.MSUN_SI, 1.3 * lal.MSUN_SI), (lowest, float(final_frequency(chirp)))
    plus, _ = sim.SimInspiralChooseFDWaveform(
        *masses, *[0] * 6, 1e8 * lal.PC_SI, *[0] * 5, step, *band, lowest, None, sim.TaylorF2
    )
    noise = bilby.gw.detector.PowerSpectralDensity(asd_file=f"{curve}_asd.txt")
    power = noise.power_spectral_density_interpolated(step * np.arange(plus.data.length))
    overhead = 4 * step * np.sum(abs(plus.data.data) ** 2 / power)
    sky_average = np.sqrt(2 / 5 * NETWORKS[name].detectors * overhead)
    assert sensitivity(name, lowest).unit_distance(chirp) / 100 == pytest.approx(sky_average, 3e-3)


def test_redshifts_follow_the_comoving_volume():
    from astropy.cosmology import Planck15

    redshift = np.linspace(0, 3, 3001)[1:]
    expected = Planck15.differential_comoving_volume(redshift).value * (1 + redshift) ** 1.7
    ours = volume.Redshifts(3, evolution=2.7)
    assert ours.density(redshift) == pytest.approx(expected / expected.sum() / 1e-3, rel=0.01)
    draws = ours.draw(100_000, np.random.default_rng(0))
    assert draws.mean() == pytest.approx(np.average(redshift, weights=expected), abs=0.007)
    assert volume.distance_at(redshift) == pytest.approx(
        Planck15.luminosity_distance(redshift).value, rel=1e-5
    )
