"""The RAM that firmware reports from a descriptor's sizes, against what the emulator sees touched.

Stacks are measured by painting. This watches the memory that holds keys, tokens and workspaces.
"""

import ctypes
import subprocess
from pathlib import Path

import pytest
import unicorn
from elftools.elf.elffile import ELFFile
from unicorn.arm_const import UC_ARM_REG_XPSR
from unicorn.unicorn_py3.unicorn import uclib

from pqoffline.records.operations import operations_of
from pqoffline.targets.device.emulator import RAM
from pqoffline.targets.device.emulator.chip import Chip
from pqoffline.targets.device.emulator.processor import address_of
from pqoffline.targets.device.session import open_device
from tests.native import compiler

GENERATOR_BYTES = 208  # reported, but on the command loop's stack


class Watch(ctypes.Structure):
    """As in touches.c."""

    _fields_ = (
        ("marks", ctypes.c_void_p),
        ("origin", ctypes.c_uint32),
        ("is_marking", ctypes.c_int),
        ("status_id", ctypes.c_int),
        ("reg_read", ctypes.c_void_p),
        ("reg_write", ctypes.c_void_p),
    )


@pytest.fixture(scope="module")
def hook(tmp_path_factory):
    source, library = (
        Path(__file__).with_name("touches.c"),
        tmp_path_factory.mktemp("hook") / "h.so",
    )
    subprocess.run([compiler("cc"), "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
    return ctypes.CDLL(library).on_access


@pytest.fixture
def touched(monkeypatch, hook):
    """How many bytes were read or written since the marker pin last rose."""
    marks, start = ctypes.create_string_buffer(len(RAM)), Chip.__init__
    registers = map(address_of, (uclib.uc_reg_read, uclib.uc_reg_write))
    watch = Watch(ctypes.addressof(marks), RAM.start, False, UC_ARM_REG_XPSR, *registers)

    def watching(chip, elf, *arguments):
        start(chip, elf, *arguments)
        with elf.open("rb") as file:
            (memory,) = ELFFile(file).get_section_by_name(".symtab").get_symbol_by_name("memory")
        first, last = memory["st_value"], memory["st_value"] + memory["st_size"] - 1
        kinds = unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE
        chip.processor._add_hook(kinds, address_of(hook), ctypes.addressof(watch), first, last)

    def set_marker(chip, level):
        watch.is_marking = level
        if level:
            ctypes.memset(marks, 0, len(marks))

    monkeypatch.setattr(Chip, "__init__", watching)
    monkeypatch.setattr(Chip, "_set_marker", set_marker)
    return lambda: marks.raw.count(1)


@pytest.mark.parametrize(
    "name",
    [
        "ml-dsa-44",
        "ml-dsa-87",
        "winternitz:w=1",
        "falcon-512",
        "lazy-falcon-512",
        "oo-winternitz:w=1",
    ],
)
def test_reported_ram_is_what_an_operation_touches(touched, name):
    def check(operation, message=b"", key=b"", signature=b""):
        result = device.run(operation, message, key=key, signature=signature, seed=bytes(32))
        buffers = len(key + message + result.output) + (2 + len(signature)) * bool(signature)
        reported = result.data_bytes - buffers
        if operation in ("offline", "online") and device.scheme.tokens_per_signature > 1:
            least = 0  # the whole store counts, and one call reaches only part of it
        else:
            least = 0.85 * (reported - GENERATOR_BYTES)
        assert least <= touched() <= reported, operation
        return result.output

    with open_device("m4", None, name, seconds=300) as device:
        raw = device.scheme._generate()._raw()
        device.load_private_key(raw)
        if "falcon" not in name and "oo-" not in name:  # theirs is slow under the hook
            check("keygen")
        check("sign", b"message")
        public = device.load_private_key(raw).output
        if device.scheme.has_offline_phase:
            check("offline")
        signature = check("online", b"message")
        check("verify", b"message", signature=signature)
        check("verify_unprepared", b"message", public, signature)
        if "sign_unprepared" in operations_of(device.scheme):
            check("sign_unprepared", b"message", raw)
