"""The shipped code is proved, and every proof rejects planted bugs."""

import json
import shutil
from types import SimpleNamespace

import pytest

pytest.importorskip("bitwuzla")
pytest.importorskip("pypcode")
pytest.importorskip("z3")

from pqoffline.cli import main
from pqoffline.proofs import addition, barrett, fft_range, multiplication, runner, shipped
from pqoffline.proofs.theorems import NotProved, Subject
from pqoffline.targets.device.boards import CSRC
from pqoffline.targets.device.toolchains import compile_program

FLUSH_FIRST = (
    "up |= ~pqo_mask_nonzero32((uint32_t)exponent) & 1;",
    "up &= pqo_mask_negative32(-exponent);",
)
FLUSH_AFTER_53_BITS = ("up |= ~pqo_mask_nonzero32((uint32_t)exponent) & 1;", "")
TIES_UP = ("0x3FF + (low >> 11 & 1)", "0x400")
NO_STICKY_PRODUCT = (" | is_nonzero(low));", " | (is_nonzero(low) & low >> 40));")
NO_STICKY_SUM = ("aligned |= is_nonzero(pqo_shift_left(whole << 1, 63 - gap));", "")
MINUS_ZERO = (" - (a >> 63);", ";")
ZERO_HAS_A_ONE = ("(0 - (uint32_t)exponent_of(a)) >> 31", "(0 - (uint32_t)1) >> 31")
# Wrong only when one limb of a partial sum is all ones, which no random test meets.
RARE_CARRY = (
    "a0, b1) + (uint32_t)first;",
    "a0, b1) + (uint32_t)first - (((uint32_t)first + 1ull) >> 32);",
)
NO_LOW_PRODUCT = ("uint64_t bottom = pqo_multiply_wide(a0, b0);", "uint64_t bottom = 0;")


def planted(folder, core, name, bug, *files):
    """The function, from copies of the sources of which one has the bug."""
    changed = 0
    for file in files:
        text = (CSRC / file).read_text()
        changed += text.count(bug[0])
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(text.replace(*bug))
    assert changed == 1
    return Subject(compile_program([folder / files[0]], core, includes=[folder]), name, core)


def planted_double(folder, core, name, bug):
    return planted(
        folder, core, f"pqo_soft_{name}", bug, "kernels/fft/soft_float.c", "arch/words.h"
    )


def test_the_quick_proofs_hold_and_are_cached(capsys):
    assert main(["prove", "--quick", "--json", "--jobs", "1"]) == 0
    first = {row["name"]: row for row in map(json.loads, capsys.readouterr().out.splitlines())}
    for core in ("m3", "m4"):
        assert first[f"add/{core}"]["status"] == "sampled"
        for name in ("multiply", "barrett", "constant-time-add", "constant-time-ntt"):
            assert first[f"{name}/{core}"]["status"] == "proved"
    for name in ("add/m0plus", "divide/m0plus", "add/m33", "divide/m33", "ntt/m33"):
        assert first[f"constant-time-{name}"]["status"] == "proved"
    assert first["multiply/m3"]["cached"] == first["multiply/m4"]["cached"] == 0
    assert main(["prove", "multiply/m3"]) == 0
    text = capsys.readouterr().out
    assert "3 of 3 cases, 3 from the cache" in text
    assert all(f"\n  {part}: " in text for part in ("theorem", "domain", "assumes"))
    assert main(["prove", "multiply/m3", "--no-cache"]) == 0
    assert "cache" not in capsys.readouterr().out


@pytest.mark.skipif(not shutil.which("arm-none-eabi-gcc"), reason="no arm-none-eabi-gcc")
def test_gccs_multiplication_is_proved_too():
    assert main(["prove", "multiply", "--toolchain", "gcc"]) == 0


@pytest.mark.parametrize("core", ["m3", "m4"])
@pytest.mark.parametrize(
    ("bug", "case", "cause"),
    [
        (FLUSH_FIRST, "normal operands", "rounds some product wrongly"),
        (FLUSH_AFTER_53_BITS, "normal operands", "rounds some product wrongly"),
        (TIES_UP, "normal operands", "rounds some product wrongly"),
        (NO_STICKY_PRODUCT, "normal operands", "rounds some product wrongly"),
        (RARE_CARRY, "normal operands", "carry is lost"),
        (NO_LOW_PRODUCT, "normal operands", "each pair of bits exactly once"),
        (ZERO_HAS_A_ONE, "a zero operand", "product with a = 0x0"),
        (FLUSH_FIRST, "hardware", "a = 0x.*IEEE = 0x8?0?0?10000000000000"),
    ],
)
def test_a_wrong_multiplication_is_rejected(tmp_path, core, bug, case, cause):
    theorem = multiplication.theorem(planted_double(tmp_path, core, "multiply", bug))
    with pytest.raises(NotProved, match=cause):
        theorem.check(case, 60)


@pytest.mark.parametrize(
    ("bug", "case"),
    [
        (NO_STICKY_SUM, "equal signs, gap -53"),
        (TIES_UP, "equal signs, gap 0"),
        (MINUS_ZERO, "opposite signs, gap 0"),
        (ZERO_HAS_A_ONE, "opposite signs, gap 12"),
    ],
)
def test_a_wrong_addition_is_rejected(tmp_path, bug, case):
    theorem = addition.theorem(planted_double(tmp_path, "m3", "add", bug))
    assert case in theorem.cases
    with pytest.raises(NotProved, match="sum is wrong; counterexample: a = 0x"):
        theorem.check(case, 60)


def test_a_missing_case_of_addition_is_noticed(tmp_path, monkeypatch):
    theorem = addition.theorem(planted_double(tmp_path, "m3", "add", (TIES_UP[0],) * 2))
    monkeypatch.setattr(addition, "_SPLITS", addition._SPLITS[1:])
    with pytest.raises(NotProved, match="leave a gap"):
        theorem.check("coverage", 60)


@pytest.mark.parametrize(
    "bug",
    [
        ("uxth \\scratch, \\x", "sxth \\scratch, \\x"),
        ("asr \\f_high, \\f_high, #16", "lsr \\f_high, \\f_high, #16"),
        ("mls \\x,", "mla \\x,"),
    ],
)
def test_a_wrong_barrett_is_rejected(tmp_path, bug):
    files = "arch/armv7m/barrett.S", "arch/armv7m/barrett.inc"
    subject = planted(tmp_path, "m3", "pqo_barrett_multiply_armv7m", bug, *files)
    (outcome,) = runner.prove([barrett.theorem(subject)])
    assert (outcome.status, outcome.cases) == ("failed", 0)
    assert "counterexample" in outcome.failure


@pytest.mark.parametrize("quarters", [(0, 13), (-1, 12)])
def test_barretts_range_is_no_narrower(quarters):
    with pytest.raises(NotProved, match="leaves its range"):
        barrett.prove_range(8380417, 60, quarters)


def test_the_range_theorems_build_no_firmware(monkeypatch, capsys):
    monkeypatch.delattr("pqoffline.proofs.shipped.build_image")
    assert main(["prove", "range-fixed", "--jobs", "1"]) == 0
    assert capsys.readouterr().out.count(": proved") == 2


def test_each_theorem_is_found_by_its_name_and_builds_only_its_image(monkeypatch):
    built = []

    def build_image(core, *_):
        built.append(core)
        return SimpleNamespace(elf=None)

    monkeypatch.setattr(shipped, "build_image", build_image)
    for name in [theorem.name for theorem in shipped.theorems()]:
        built.clear()
        assert name in [theorem.name for theorem in shipped.theorems(starts=[name])]
        assert all(f"/{core}".startswith(name[name.index("/") :]) for core in built)


def test_a_range_that_is_too_narrow_is_rejected(monkeypatch):
    monkeypatch.setitem(fft_range.LIMITS, ("inverse", 1024), (-1000, 39))
    (outcome,) = runner.prove([fft_range.theorem("inverse", 1024)])
    assert (outcome.status, outcome.failure[:22]) == ("failed", "the bounds of layer 10")


def test_a_time_out_is_a_failure_and_is_not_cached(tmp_path, capsys):
    assert main(["prove", "add/m3", "--quick", "--seconds", "0.001", "--jobs", "1"]) == 1
    out, err = capsys.readouterr()
    assert "add/m3: failed" in out
    assert "timed out" in out
    assert err == "error: not proved: add/m3\n"
    assert len(list((tmp_path / "proofs").iterdir())) < 8


def test_a_users_own_image(tmp_path, capsys):
    (tmp_path / "own.c").write_text(
        "static const unsigned char box[256] = {1, 2, 3};\n"
        "unsigned look_up(const unsigned char *key, unsigned n) { return box[key[n - 1]]; }\n"
        "unsigned fold(const unsigned char *key, unsigned n) {\n"
        "    unsigned sum = 0; while (n--) sum = 3 * sum + key[n]; return sum; }\n"
    )
    elf = compile_program([tmp_path / "own.c"], "m3")

    def prove(line):
        status = main(["prove", "--elf", str(elf), *line.split()])
        return status, "".join(capsys.readouterr())

    assert prove("constant-time --function fold --arg secret:16 --arg 16")[0] == 0
    for line, status, cause in [
        ("constant-time --function look_up --arg secret:16 --arg 16", 1, "chooses an address"),
        ("constant-time --function fold --arg secret:16 --arg secret", 1, "branches"),
        ("constant-time --function fold --arg secret:16 --arg 17", 1, "undefined memory"),
        ("constant-time --function fold --arg secret:99999", 2, "not an argument"),
        ("constant-time --function folt", 2, "did you mean 'fold'"),
        ("add multiply --function fold", 2, "one theorem"),
        ("multiply --function fold", 1, "failed"),
    ]:
        found, text = prove(line)
        assert (found, cause in text) == (status, True), text
    assert main(["prove", "add", "--elf", str(tmp_path / "own.c"), "--function", "f"]) == 2
    assert main(["prove", "multipy"]) == 2
    assert "did you mean 'multiply'" in capsys.readouterr().err
