"""The study on a board, on no device, and from stored device records."""

import os
import select
import threading
import tty
from contextlib import ExitStack
from pathlib import Path

import pytest

import pqoffline as pq
from pqoffline.studies.devices import UNSTATED_ERROR, device_runs
from pqoffline.studies.lazy_falcon import STUDY
from pqoffline.studies.results import Results
from pqoffline.studies.study import Reproduction
from pqoffline.targets.device.boards import FIRMWARE
from pqoffline.targets.device.cores import M4_MODEL
from pqoffline.targets.device.emulator import Emulator

SMALL = {
    "runs": 2,
    "device_runs": 1,
    "sigmas": [215],
    "signatures_per_sigma": 4,
    "leakage_keys": 3,
    "leakage_counts": [2],
    "recovery_sigmas": [],
    "recovery_int8": False,
    "recovery_keys": 1,
    "recovery_control": 1024,
    "estimate_keys": 3,
}
DEVICE_FIGURES = {"cortex-m-paper-scope", "cortex-m-bytes-to-bytes", "cortex-m-ram", "energy"}


class Bench(ExitStack):
    """A serial port that outlives each flashing. Behind it, the emulator runs the last image."""

    def __init__(self):
        super().__init__()
        self.near, far = os.openpty()
        tty.setraw(far)
        self.port = os.ttyname(far)
        self.callback(os.close, self.near)
        self.callback(os.close, far)
        self.running = self.enter_context(ExitStack())
        self.flashed = []

    def flash(self, image, board, *_):
        self.running.close()
        self.flashed.append(str(image.scheme))
        emulator = self.running.enter_context(Emulator(image.elf, board.core))
        chip = os.open(emulator.port, os.O_RDWR | os.O_NOCTTY)
        self.running.callback(os.close, chip)
        stop = threading.Event()
        wire = threading.Thread(target=self.relay, args=[chip, stop], daemon=True)
        wire.start()
        self.running.callback(wire.join)
        self.running.callback(stop.set)

    def relay(self, chip, stop):
        while not stop.is_set():
            for end in select.select([self.near, chip], [], [], 0.02)[0]:
                os.write(chip if end == self.near else self.near, os.read(end, 4096))


@pytest.fixture(scope="module")
def on_board(tmp_path_factory):
    text = (FIRMWARE / "boards" / "m4" / "board.toml").read_text(encoding="utf-8")
    for old, new in {
        'name = "m4"': 'name = "mine"',
        "Emulated Cortex-M4": "My board",
        "emulated = true": "wait_states = 1",
        "24_000_000": "48_000_000",
        "../emulated.c": "emulated.c",
    }.items():
        text = text.replace(old, new)
    board = tmp_path_factory.mktemp("board") / "board.toml"
    board.write_text(text.partition("[power]")[0] + "[defines]\nBOARD_EMULATED = 1\n")
    with Bench() as bench, pytest.MonkeyPatch.context() as patch:
        patch.setattr("pqoffline.targets.device.flashing.flash", bench.flash)
        study = pq.reproduce(target=str(board), port=bench.port, parameters=SMALL)
    assert len(set(bench.flashed)) == len(bench.flashed) == 7
    return study


@pytest.fixture(scope="module")
def reference(stored_run):
    return stored_run("lazy-falcon")


def words(figure):
    """All the text of a figure, as one line."""
    texts = [text.get_text() for text in figure.findobj(lambda part: hasattr(part, "get_text"))]
    titles = [axes.get_title("left") for axes in figure.axes]
    return " ".join(" ".join([*texts, *titles]).split())


def test_a_board_takes_the_place_of_the_emulated_cores(on_board):
    frame = on_board.results
    counts = frame[(frame.metric == "cycles") & (frame.basis != "quoted")]
    assert set(zip(counts.target, counts.basis, strict=True)) == {("mine", "measured")}
    claims = on_board.claims.set_index("id")
    assert claims.basis["cycles-m4"] == claims.basis["online-m4"] == "measured"
    assert claims.verdict["cycles-m7"] == claims.verdict["side-channel"] == "not run"
    for name in DEVICE_FIGURES - {"energy"}:
        text = words(on_board.figures[name])
        assert "My board (measured)" in text and "modelled" not in text
    assert "48 MHz, with 1 flash wait" in words(on_board.figures["cortex-m-paper-scope"])


def test_a_boards_energy_is_modelled_from_its_cycles(on_board):
    frame = on_board.results.set_index(["scheme", "arithmetic", "operation"])
    energy = frame[frame.metric == "energy_joules"]
    cycles = frame[(frame.metric == "cycles") & (frame.target == "mine")]["mean"]
    assert len(energy) == 13 and set(energy.basis) == {"modelled"}
    joules_a_cycle = 238e-6 / 1e6 * 3.3  # 238 uA/MHz, whatever the clock
    assert list(energy["mean"]) == pytest.approx(list(cycles[energy.index] * joules_a_cycle))
    text = words(on_board.figures["energy"])
    assert "Modelled, not measured: an assumed 11.4 mA" in text
    assert "3.3 V, over measured mean cycles at 48 MHz" in text


def test_without_the_extra_the_study_runs_and_names_the_cure(monkeypatch):
    monkeypatch.setattr("pqoffline.targets.device.find_spec", lambda name: None)
    study = pq.reproduce(parameters=SMALL)
    assert set(STUDY.drawings) - set(study.figures) == DEVICE_FIGURES | {"side-channel"}
    skipped = study.claims[study.claims.verdict == "not run"]
    assert set(skipped.id) == {"cycles-m4", "online-m4", "cycles-m7", "side-channel"}
    assert skipped.reason.str.contains("-m pip install 'pqoffline[device]'", regex=False).all()
    with pytest.raises(pq.DeviceError, match=r"pqoffline\[device\]"):
        pq.reproduce(target="m4", parameters=SMALL)


def test_figures_say_what_is_modelled_and_quote_the_authors(reference):
    inner = words(reference.figures["cortex-m-paper-scope"])
    for part in ("M3 (modelled)", "M4 (modelled)", "include flash wait states", "at worst"):
        assert part in inner
    assert all(count in inner for count in ("39.6 M", "10.5 M", "7.24 M", "174 k"))
    whole = words(reference.figures["cortex-m-bytes-to-bytes"])
    assert all(count in whole for count in ("24.0 M", "411 k", "5.22 M", "1.80 M"))
    assert "ML-DSA-44: online, from coupons" in whole


def test_fixed_point_is_shown_if_the_run_has_it(on_board):
    older = Results([r for r in on_board.run.records if r.options.get("arithmetic") != "fixed"])
    for name in DEVICE_FIGURES - {"cortex-m-paper-scope"}:
        assert "Falcon, fixed point" in words(on_board.figures[name])
        text = words(STUDY.drawings[name].draw(older))
        assert "Falcon, doubles" in text and "fixed point" not in text


def test_an_m7_board_is_judged_with_native_doubles_and_assumes_no_current(reference):
    records = [r for r in reference.run.records if "board" not in r.provenance]
    for record in reference.run.select(target="m4"):
        if record.metric != "energy_joules":
            emulated = record.options.get("arithmetic") == "emulated"
            doubles = {"arithmetic": "native"} if emulated else {}
            changes = {"target": "mine", "basis": "measured", "options": record.options | doubles}
            records.append(record.model_copy(update=changes).with_provenance({"core": "m7"}))
    study = Reproduction(STUDY, Results(records))
    claims = study.claims.set_index("id")
    assert claims.ours["cycles-m7"] == reference.claims.set_index("id").ours["cycles-m4"]
    assert claims.verdict[["cycles-m7", "cycles-m4"]].tolist() == ["differs", "not run"]
    assert "1.14 M" in words(study.figures["cortex-m-paper-scope"])
    assert "energy" not in study.figures and "[power]" in study.caveats[-1]


@pytest.mark.parametrize("damage", [{"core": "m0"}, {"clock_hz": 0}, {"trace": None}])
def test_damaged_device_records_are_refused(reference, damage):
    records = [r.with_provenance(damage) if r.target == "m4" else r for r in reference.run.records]
    with pytest.raises(pq.Error, match="measure again"):
        STUDY.drawings["energy"].draw(Results(records))


def test_a_run_is_judged_with_the_error_that_its_records_state(reference):
    def m4(**provenance):
        records = [r.with_provenance(provenance) for r in reference.run.select(target="m4")]
        return device_runs(Results(records))[0]

    stated = m4(model_error_percent={"mean": 20, "worst": 30, "on": "AES"})
    assert stated.error == 0.3
    assert "on AES is 20% on average and 30% at worst" in stated.conditions
    assert m4(model_error_percent=None).error == M4_MODEL.worst_error / 100
    assert m4(model_error_percent=None, cycle_model=1).error == UNSTATED_ERROR


def test_stored_results_without_devices_draw():
    study = pq.reproduce(results=Path(__file__).with_name("host-only.jsonl"))
    missing = DEVICE_FIGURES | {"side-channel", "key-recovery"}
    missing |= {"security-sigma", "security-hints", "security-cost"}
    assert set(STUDY.drawings) - set(study.figures) == missing
