"""Integration, stored traces and their drawing."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.integrate import quad

from pqoffline.device.energy import plot
from pqoffline.device.energy import trace as traces
from pqoffline.device.energy.phases import Phase
from pqoffline.device.energy.trace import InvalidTrace, Trace
from pqoffline.measure.energy_records import Recording
from pqoffline.measure.energy_result import EnergyTrace

STORED = Path(__file__).with_name("format-1.npz")


@given(st.integers(0, 1 << 30), st.floats(0, 0.49), st.floats(0.5, 1))
def test_joules_are_the_integral_of_power(seed, low, high):
    widths, amperes, volts = np.random.default_rng(seed).uniform(0.1, 1, (3, 12))
    seconds = np.append(0, widths.cumsum())
    start, end = low * seconds[-1], high * seconds[-1]
    watts = amperes * volts
    expected, _ = quad(lambda t: watts[(seconds[1:-1] <= t).sum()], start, end, points=seconds)
    trace = Trace(seconds, amperes, volts, None, "measured")
    assert trace.joules(start, end) == pytest.approx(expected)


@given(st.integers(0, 199_999), st.integers(0, 199_999))
def test_a_long_trace_is_reduced_with_its_peaks(peak, dip):
    amperes = np.full(200_000, 0.01)
    amperes[dip], amperes[peak] = 0.001, 0.09
    trace = Trace(np.arange(200_001) / 1e5, amperes, np.ones(1), None, "measured")
    edges, low, mean, high = plot.envelope(trace, slice(0, 200_000))
    assert len(mean) == plot.BINS
    assert (low.min(), high.max()) == (amperes.min(), 0.09)
    assert edges[high.argmax()] <= peak / 1e5 < edges[high.argmax() + 1]


def test_the_drawing_reaches_a_peak_of_one_sample():
    amperes = np.full(200_000, 0.01)
    amperes[77_777] = 0.09
    axes = Figure().subplots()
    trace = Trace(np.arange(200_001) / 1e5, amperes, np.ones(1), None, "measured")
    plot.draw_trace(axes, trace, [Phase("online", 0.1, 1.9)])
    assert axes.collections[0].get_paths()[0].vertices[:, 1].max() == 90 < axes.get_ylim()[1]


def test_format_1_still_loads():
    """30 mA for 1 ms over an idle 6 mA, at 3 V, from a simulated PPK2."""
    result = EnergyTrace(Recording.load(STORED))
    assert [r.mean for r in result.records] == pytest.approx([90e-6, 72e-6], rel=0.01)
    assert len(result.trace.raw) == 4 * 140
    assert result.records[0].provenance["trace"]["calibration"]["R3"] == 0.955


def test_other_files_are_refused(tmp_path, monkeypatch):
    for content in (b"", b"time,current\n", STORED.read_bytes()[:-200]):
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(InvalidTrace, match="damaged or is not a stored trace"):
            Recording.load(tmp_path / "bad")
    recording = Recording.load(STORED)
    with monkeypatch.context() as patch:
        patch.setattr(traces, "FORMAT", 2)
        recording.save(tmp_path / "new.npz")
    with pytest.raises(InvalidTrace, match=r"format 2.*upgrade"):
        Recording.load(tmp_path / "new.npz")
