"""The extension and the TLS provider under ASan with UBSan, and under TSan."""

import re

import pytest

import pqoffline as pq
from pqoffline._core._native import lib
from pqoffline._core.descriptor import find
from pqoffline.tls.provider import tls_schemes
from tests.assurance import rows, sanitized

NO_PROVIDER = sanitized.why_no_provider()
needs_provider = pytest.mark.skipif(bool(NO_PROVIDER), reason=NO_PROVIDER)

OWN = "tests/assurance/under_sanitizers.py"
FOR_MEMORY = {
    "schemes": [
        OWN,
        f"--deselect={OWN}::test_threads_share_a_key",
        "tests/schemes/test_falcon.py::test_the_first_record_has_the_published_digest",
        "tests/schemes/test_lazy_falcon.py::test_the_vectors",
        "tests/schemes/batch/test_tree.py",
    ],
    "kernels and glue": [
        *(f"tests/core/test_{name}.py" for name in ("fft", "ring", "extensions", "keygen_kernels")),
        "-knot gemss",  # as in test_gemss_keys
        "tests/core/test_ring32.py::test_products_at_the_edges_of_the_range",
        "tests/core/test_ring32.py::test_dot_products_and_residues_of_the_largest_words",
        *(
            f"tests/analysis/test_kernels.py::test_{name}"
            for name in (
                "nussbaumer[host]",
                "transforms[host-montgomery]",
                "barrett[host-8380417]",
                "montgomery[host-8380417]",
                "long_products[host-False-2147483648]",
                "long_products[host-True-1073741823]",
            )
        ),
        "tests/analysis/test_floating_point.py::"
        "test_the_recording_is_a_transform_and_its_inverse_within_the_bounds",
        "tests/targets/test_emulator.py::test_several_words_must_be_aligned",
    ],
    "provider": [
        "tests/tls/test_stock_openssl.py::"
        "test_signatures_pass_between_openssl_and_python_and_damage_does_not",
        "tests/tls/test_stock_openssl.py::test_s_client_connects_to_s_server[falcon-512]",
    ],
}
FOR_THREADS = [
    f"{OWN}::test_threads_share_a_key",
    "tests/schemes/test_single_use.py::test_threads_get_exactly_the_budget[long]",
    "tests/schemes/test_single_use.py::test_threads_share_a_store_of_coupons",
    "tests/schemes/test_threads.py::test_threads_make_what_one_thread_does",
    "tests/schemes/batch/test_signer.py::test_threads_and_tasks_each_get_their_own_signature",
]

PRELUDE = """
from pqoffline._core._native import ffi, lib
from pqoffline._core.memory import allocate
state = ffi.new("pqo_shake256 *")
"""
MISUSES = {
    "lib.pqo_shake256_squeeze(allocate('uint8_t[]', 33), 34, state)": "AddressSanitizer",
    "lib.pqo_shake256_squeeze(allocate('uint8_t[]', 33) - 1, 1, state)": "AddressSanitizer",
    "lib.pqo_shake256_squeeze(ffi.new('uint8_t[]', 33), 34, state)": "AddressSanitizer",
    "lib.pqo_falcon_public_key_bytes(99)": "runtime error: shift exponent",
}
RACE = """
from tests.assurance.under_sanitizers import together
def misuse(_):
    for _ in range(20):
        lib.pqo_shake256_absorb(state, bytes(100_000), 100_000)
together(misuse, 2)
"""


@pytest.fixture(scope="module")
def bindings(tmp_path_factory):
    return sanitized.compile_bindings(tmp_path_factory.mktemp("bindings"))


@pytest.fixture(scope="module")
def memory(tmp_path_factory, bindings):
    checks = "-fsanitize=address,undefined,float-cast-overflow"
    return sanitized.build(tmp_path_factory.mktemp("memory"), bindings, "libasan.so", checks)


@pytest.fixture(scope="module")
def threads(tmp_path_factory, bindings):
    folder = tmp_path_factory.mktemp("threads")
    return sanitized.build(folder, bindings, "libtsan.so", "-fsanitize=thread")


def expect_passes(done):
    assert done.returncode == 0, done.stdout + done.stderr
    if skipped := re.search("^SKIPPED.*", done.stdout, re.M):
        pytest.skip(skipped[0])


@pytest.mark.parametrize("part", FOR_MEMORY)
def test_memory_and_undefined_behaviour(memory, part):
    expect_passes(memory.pytest(*FOR_MEMORY[part]))


def test_every_descriptor_keeps_to_its_sizes(memory, backend):
    requests = [rows.request(row, rows.AFFORDABLE) for row in rows.ROWS]
    done = memory.run(memory.folder / "lives", backend, *requests)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.splitlines() == [f"ran {request}" for request in requests]


def test_the_assertions_are_on(memory):
    assert b"__assert_fail" in (memory.folder / "core.a").read_bytes()


@pytest.mark.parametrize("misuse", MISUSES)
def test_a_planted_fault_is_caught(memory, misuse):
    done = memory.python(PRELUDE + misuse)
    assert done.returncode == sanitized.REPORTED
    assert MISUSES[misuse] in done.stderr


@needs_provider
def test_the_sanitized_provider_is_the_one_in_use(memory):
    done = memory.python("from pqoffline.tls import provider; print(provider.module_path().parent)")
    assert done.stdout.strip() == str(memory.folder.resolve())


def test_the_firmwares_online_offline_signatures(memory):
    done = memory.run(memory.folder / "certificates")
    assert (done.stderr, done.stdout.split()) == ("", ["1", "1"])


def test_threads(threads):
    expect_passes(threads.pytest(*FOR_THREADS))


def test_a_planted_race_is_caught(threads):
    done = threads.python(PRELUDE + RACE)
    assert done.returncode == sanitized.REPORTED
    assert "ThreadSanitizer: data race" in done.stderr
    assert "csrc/" in done.stderr


@needs_provider
@pytest.mark.parametrize("kind", ["memory", "threads"])
def test_threads_share_the_provider_and_its_keys(kind, backend, request, tmp_path):
    build, file = request.getfixturevalue(kind), tmp_path / "key"
    forced = {"PQOFFLINE_BACKEND": backend if backend == "portable" else ""}
    for number, name in enumerate(list(tls_schemes())[:-1]):  # the last is OpenSSL's own
        if not rows.can_sign(find(base := name.removeprefix("batch-")), rows.CHEAP):
            continue
        file.write_bytes(pq.scheme(base).generate(seed=bytes(32)).to_bytes())
        done = build.run(build.folder / "provider_threads", str(number), file, **forced)
        assert done.returncode == 0, done.stderr
        verified = 3 if name.startswith("batch-") else 1
        assert list(map(int, done.stdout.split())) == [verified, verified, lib.pqo_backend_get()]
