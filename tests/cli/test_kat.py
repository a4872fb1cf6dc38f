"""pqoffline kat"""

import json
from dataclasses import replace

import pytest

import pqoffline as pq
from pqoffline import testing
from pqoffline.cli import main
from pqoffline.testing import vector_files
from tests.models import rsp

ALL_MATCH = "2 of 2 signatures match; 2 of 2 key pairs derived from their seeds\n"


@pytest.fixture
def kat(capsys, tmp_path):
    """Run the command on a file with these contents, for its status and all that it prints."""

    def run(contents, *options):
        path = tmp_path / "[bold]answers"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        status = main(["kat", str(path), *options])
        out, err = capsys.readouterr()
        assert err.count("\n") == (status != 0)
        return status, out + err

    return run


@pytest.fixture(scope="module")
def records():
    return list(rsp.generate(pq.scheme("falcon-512"), 2))


@pytest.fixture
def lazy():
    return json.loads(testing.LAZY_VECTOR_FILES["lazy-falcon-512"].read_text())


def as_file(records):
    return "# Falcon\n\n" + "\n".join(map(rsp.as_text, records))


def altered(value):
    if isinstance(value, int):
        return value + 1
    return value[:-3] + bytes([value[-3] ^ 1]) + value[-2:]


def test_with_no_file_the_shipped_vectors_are_checked(capsys):
    assert main(["kat"]) == 0
    assert [line.split(";")[0] for line in capsys.readouterr().out.splitlines()] == [
        "lazy-falcon-512 (research): 18 of 18 signatures match",
        "lazy-falcon-1024 (research): 18 of 18 signatures match",
    ]
    assert main(["kat", "--scheme", "lazy-falcon-1024:arithmetic=emulated"]) == 0
    assert capsys.readouterr().out.startswith("lazy-falcon-1024:arithmetic=emulated (research): 18")
    assert main(["kat", "--scheme", "falcon-512"]) == 2
    assert "give a FILE" in capsys.readouterr().err


@pytest.mark.parametrize("name", [name for name in pq.scheme_names() if name.startswith("falcon")])
def test_the_scheme_is_inferred(kat, name):
    text = as_file(rsp.generate(pq.scheme(name), 1))
    assert kat(text) == (0, f"{name} (standard): {ALL_MATCH.replace('2', '1')}")


def test_a_named_scheme_is_the_one_checked(kat, records, lazy):
    text = as_file(records)
    assert kat(text, "--scheme", "falcon-512:arithmetic=emulated")[0] == 0
    assert kat(text, "--scheme", "falcon-padded-512")[0] == 1
    assert kat(text, "--scheme", "falcon-1024")[0] == 1
    assert kat(text, "--scheme", "ed25519")[0] == 2
    assert kat(json.dumps(lazy), "--scheme", "lazy-falcon-1024")[0] == 2


@pytest.mark.parametrize("field", ["seed", "mlen", "msg", "pk", "sk", "smlen", "sm"])
def test_the_altered_field_is_named(kat, records, field):
    changed = replace(records[1], **{field: altered(getattr(records[1], field))})
    status, output = kat(as_file([records[0], changed]))
    assert status == 1
    assert output.startswith(f"error: record 1: {field} differs")


@pytest.mark.parametrize("n", [512, 1024])
def test_an_official_file_passes_and_says_which_keys_were_not_derived(kat, vectors, n):
    status, output = kat((vectors / "falcon" / f"falcon{n}-KAT.rsp").read_bytes())
    assert status == 0
    assert "100 of 100 signatures match" in output
    loaded = output.split("Not derived: count = ")[1].split(".")[0].split(", ")
    assert f"{100 - len(loaded)} of 100 key pairs derived" in output
    assert set(map(int, loaded)) <= (
        {50} if n == 512 else {1, 4, 14, 25, 35, 42, 61, 65, 83, 90, 94}
    )


def test_a_record_whose_key_is_not_derived_is_checked_as_strictly(kat, vectors):
    official = testing.read_rsp(vectors / "falcon" / "falcon512-KAT.rsp")
    record = official[50]
    for field in "seed", "msg", "pk", "sk", "sm":
        status, output = kat(as_file([replace(record, **{field: altered(getattr(record, field))})]))
        assert status == 1
        assert output.startswith(f"error: record 50: {field} differs")

    drbg = testing.NistDrbg(record.seed)
    _, nonce, seed = (drbg.random_bytes(length) for length in (48, 40, 48))
    other = pq.scheme("falcon-512").load_private_key(official[0].sk)
    signed = testing.attach(
        testing.sign_with(other, record.msg, nonce=nonce, seed=seed), record.msg
    )
    swapped = replace(record, pk=official[0].pk, sk=official[0].sk, sm=signed, smlen=len(signed))
    assert kat(as_file([swapped]))[0] == 1


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", " \t\n\n"),
        lambda text: text.replace("\n\n", "\n").rstrip(),
        lambda text: text.replace(" = ", "="),
        lambda text: "[Falcon-512]\n" + text,
        str.lower,
        str.upper,
    ],
)
def test_other_ways_of_saving_a_file_give_the_same_result(kat, records, save):
    assert kat(save(as_file(records))) == (0, f"falcon-512 (standard): {ALL_MATCH}")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "no records"),
        (lambda text: text.encode("utf-16"), "not UTF-8"),
        (lambda text: "My results\n" + text, "line 1 is not 'name = value'"),
        (lambda text: text[: text.rindex("smlen")], "record 1 has no smlen"),
        (lambda text: text[:-2], "line 19: sm is not hexadecimal"),
        (lambda text: text.replace("count = 1", "count = 0"), "a second record has count = 0"),
        (lambda text: text.replace("count = 1\n", ""), "seed has no count line"),
        (lambda text: text.replace("mlen = 33", "mlen = 3.3e1"), "not a whole number"),
        (lambda text: text.replace("sm = ", "ct = "), "'ct' is none of the fields"),
        (lambda text: text[: text.index("pk = ") + 5], ".req file"),
        (lambda text: text.replace("sk = ", "sk = 00"), "fits neither"),
        (lambda text: "{" + text, "not valid JSON"),
    ],
)
def test_an_unreadable_file_is_bad_input_with_a_cause(kat, records, damage, cause):
    status, output = kat(damage(as_file(records)))
    assert status == 2
    assert "[bold]answers: " in output
    assert cause in output


def test_an_oversized_file_is_refused(kat, records, monkeypatch):
    monkeypatch.setattr(vector_files, "MAX_CHARACTERS", 100)
    status, output = kat(as_file(records))
    assert status == 2
    assert "split it" in output


@pytest.mark.parametrize("number", [1, 5], ids=["valid", "over the bound"])
@pytest.mark.parametrize(
    ("field", "change", "named"),
    [
        ("signature", lambda text: altered(bytes.fromhex(text)).hex(), "signature"),
        ("message", lambda text: text + "00", "signature"),
        # A small change of the blinding mostly rounds to the same lattice point and signature.
        ("u1", lambda u1: u1[::-1], "signature"),
        ("u0", lambda u0: u0[1:], "the token"),
        ("squared_norm", altered, "squared_norm"),
        ("valid", lambda valid: not valid, "valid"),
    ],
)
def test_an_altered_lazy_case_is_named(kat, lazy, number, field, change, named):
    case = lazy["keys"][2]["cases"][number]
    case[field] = change(case[field])
    status, output = kat(json.dumps(lazy))
    assert status == 1
    assert output.startswith(f"error: key 2, case {number}: {named} differs")


@pytest.mark.parametrize("field", ["private_key", "public_key"])
def test_an_altered_lazy_key_is_named(kat, lazy, field):
    lazy["keys"][1][field] = altered(bytes.fromhex(lazy["keys"][1][field])).hex()
    status, output = kat(json.dumps(lazy))
    assert status == 1
    assert output.startswith(f"error: key 1: {field} differs")


@pytest.mark.parametrize(
    ("header", "status", "cause"),
    [
        ({"squared_bound": 5}, 1, "squared_bound differs"),
        ({"squared_bound": "5"}, 2, "not a whole number"),
        ({"scheme": "falcon-512"}, 2, "the scheme is 'falcon-512'"),
        ({"keys": []}, 2, "keys is empty"),
        ({"keys": [7]}, 2, "key 0 has no 'cases'"),
        ({"scheme": "Lazy-Falcon-512", "comment": "mine"}, 0, "18 of 18"),
    ],
)
def test_the_header_of_lazy_vectors_is_checked(kat, lazy, header, status, cause):
    found, output = kat("\ufeff" + json.dumps(lazy | header, indent=1).replace("\n", "\r\n"))
    assert found == status
    assert cause in output
