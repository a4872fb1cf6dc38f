"""What a scheme puts into a firmware image. All of it follows from the scheme's C descriptor."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from pqoffline._core.batch import KINDS
from pqoffline._core.descriptor import Descriptor, descriptors, find, in_profile
from pqoffline.errors import InvalidOption
from pqoffline.schemes import Scheme, registry
from pqoffline.schemes.batch import Batch
from pqoffline.schemes.c_source.scheme import CScheme
from pqoffline.schemes.online_offline import OnlineOffline
from pqoffline.targets.device import toolchains
from pqoffline.targets.device.boards import FIRMWARE, Board

MAX_MESSAGE_BYTES = 2048
MAX_CHUNK_BYTES = 16384
MAX_BUDGET = (1 << 32) - 1

_MAX_INPUT_BYTES = (1 << 16) - 64  # a frame's length has 16 bits
_LEAST_OUTPUT_BYTES = 256  # for the answer to a handshake
_LOOP_BYTES = 256  # the command loop's variables, and the heads of its frames
# A store of tokens is sized for the emulated chips, so that larger boards give the same figures.
_USUAL_RAM_BYTES = 112 * 1024
_USUAL_STORE_BYTES = 72 * 1024
_VERIFYING = {name: f"run_{name}" for name in ("verify", "verify_unprepared")}

Defines = dict[str, int | str]


@dataclass(frozen=True)
class Firmware:
    """One scheme, with its options, on one board."""

    scheme: Scheme  # as the board runs it
    files: tuple[str, ...]  # in firmware/
    defines: Mapping[str, int | str]
    core_defines: Mapping[str, int | str]  # which size the structures of the core
    families: frozenset[str]  # the folders of csrc/schemes that it calls
    # RAM that must be left for the stack. A test checks that every operation stays within.
    stack_bytes: int = 8 * 1024
    max_tokens: int = 0
    # Where an image has only some of its scheme's operations: those, and the function of each.
    entries: Mapping[str, str] = field(default_factory=dict)
    is_streaming: bool = False
    why_verify_only: str | None = None  # a sentence, if the image cannot generate keys or sign


def device_scheme_names() -> list[str]:
    """The schemes that have firmware, beside any that only streams."""
    return [name for name in registry.built_in_names() if _runs_whole(registry.scheme(name))]


def scheme_on(board: Board, scheme: Scheme | str) -> Scheme:
    """The scheme as the board runs it. Raises InvalidOption if it cannot."""
    scheme = registry.as_scheme(scheme)
    if scheme._c_parts:
        if not isinstance(scheme, CScheme):
            raise InvalidOption(
                f"{scheme.name} runs on the host only: a device runs a scheme from C by itself, "
                "and not under batch- or oo-"
            )
        return scheme
    if not _runs_whole(scheme):
        if scheme.has_stream_verifier:
            return _streaming(scheme).scheme
        raise InvalidOption(
            f"{scheme.name} runs on the host only: {board.name} runs "
            f"{', '.join(device_scheme_names())}"
        )
    if scheme.options.get("budget", 0) > MAX_BUDGET:
        raise InvalidOption(f"a budget on a device is at most {MAX_BUDGET:,}")
    options = {**scheme.options, **_without_doubles(board, scheme)}
    for name, value in options.items():  # both halves of a pair read the same macros
        is_free = name == "profile" or (name, value) == ("arithmetic", "integer")
        if options.get(f"long_{name}", value) != value and not is_free:
            raise InvalidOption(f"on a device, {name} and long_{name} must be the same")
    return scheme if options == scheme.options else registry.scheme(scheme.name, **options)


def _without_doubles(board: Board, scheme: Scheme) -> dict[str, str]:
    """What replaces native doubles on a core that has none."""
    if board.cpu.doubles == "native":
        return {}
    chosen = {
        o: scheme.options[o.name] for o in scheme.declared_options if o.name.endswith("arithmetic")
    }
    native = [option for option, value in chosen.items() if value == "native"]
    if any(option.default != "native" for option in native):
        raise InvalidOption(
            f"{board.name} has no native doubles: give {scheme.name} the arithmetic "
            "integer, fixed or emulated, or use a Cortex-M7"
        )
    # One half of a pair follows the other.
    return {o.name: "emulated" if "emulated" in chosen.values() else "fixed" for o in native}


def unstated_arithmetic(board: Board, scheme: Scheme) -> dict[str, str]:
    """Provenance for certificates that fall back to fixed point with no option to say so.

    The C decides that: see FALCON_OPTION in csrc/schemes/falcon/descriptor.h.
    """
    if not isinstance(scheme, OnlineOffline) or board.cpu.doubles == "native":
        return {}
    is_replaced = scheme.long_term.options.get("arithmetic") == "native"
    return {"certificate_arithmetic": "fixed"} if is_replaced else {}


def firmware_for(
    board: Board, scheme: Scheme | str, *, streaming: bool = False, toolchain: str = "zig"
) -> Firmware:
    """Raises InvalidOption if the board cannot run the scheme.

    A streaming verifier has an image of its own, which is all that some schemes have.
    """
    scheme = registry.as_scheme(scheme) if streaming else scheme_on(board, scheme)
    if scheme._c_parts:  # its name may be that of one of ours
        raise InvalidOption(f"{scheme} is from C, so on a device only bench and sweep run it")
    if streaming or not _runs_whole(scheme):
        return _streaming(scheme)
    rows = [in_profile(find(part.name), part.options.get("profile")) for part in _parts(scheme)]
    core_defines, defines = sizing_defines(rows), _binding(scheme, rows)
    tools = toolchains.find_toolchain(toolchain, board.core)
    sizes = _read_sizes(
        *toolchains.compile_objects([FIRMWARE / "sizes.c"], tools, core_defines | defines)
    )
    signed_bytes = scheme.public_key_bytes + 2 + scheme.max_signature_bytes
    defines |= {
        "PUBLIC_KEY_BYTES": scheme.public_key_bytes,
        "MAX_SIGNATURE_BYTES": scheme.max_signature_bytes,
    }
    input_bytes = max(signed_bytes, sizes["private_key"]) + MAX_MESSAGE_BYTES
    output_bytes = max(scheme.public_key_bytes, scheme.max_signature_bytes, _LEAST_OUTPUT_BYTES)
    other_bytes = input_bytes + output_bytes + sizes["stack"] + _LOOP_BYTES
    tokens = _tokens_that_fit(sizes, min(board.ram.size_bytes, _USUAL_RAM_BYTES) - other_bytes)
    memory_bytes = _memory_bytes(sizes, tokens)

    if reason := _why_not_signing(board, scheme, sizes, memory_bytes + other_bytes):
        tokens, memory_bytes = 0, sizes["verifying"]
        input_bytes, output_bytes = signed_bytes + MAX_MESSAGE_BYTES, _LEAST_OUTPUT_BYTES
    defines |= {
        "SIGNS": int(not reason),
        "MEMORY_BYTES": memory_bytes,
        "MAX_TOKENS": tokens,
        "MAX_INPUT_BYTES": input_bytes,
        "MAX_OUTPUT_BYTES": output_bytes,
    }
    inner = f"inner/{rows[0].family}{'_small' * (':profile=' in rows[0].name)}.c"
    has_inner = not reason and len(rows) == 1 and (FIRMWARE / inner).exists()
    return Firmware(
        scheme,
        ("operations.c", *[inner] * has_inner),
        defines,
        core_defines,
        _families(scheme, rows),
        sizes["stack"],
        tokens,
        entries=_VERIFYING if reason else {},
        why_verify_only=reason and f"{scheme} only verifies on {board.name}: {reason}",
    )


def _parts(scheme: Scheme) -> list[Scheme]:
    """The schemes whose descriptors an image binds: one, or a long-term and a short-term one."""
    base = scheme.base if isinstance(scheme, Batch) else scheme
    return [base.long_term, base.short_term] if isinstance(base, OnlineOffline) else [base]


def _families(scheme: Scheme, rows: list[Descriptor]) -> frozenset[str]:
    constructions = ["batch"] * isinstance(scheme, Batch) + ["online_offline"] * (len(rows) > 1)
    return frozenset([*constructions, *(row.family for row in rows)])


def _runs_whole(scheme: Scheme) -> bool:
    """Whether it has descriptors, and its key and signature fit a frame."""
    described = {row.scheme_name for row in descriptors() if row.family != "online_offline"}
    longest = scheme.public_key_bytes + scheme.max_signature_bytes + MAX_MESSAGE_BYTES
    return longest < _MAX_INPUT_BYTES and all(part.name in described for part in _parts(scheme))


def sizing_defines(rows: list[Descriptor]) -> Defines:
    """Where two rows size the same structure, the larger serves both."""
    sizes = [("PQO_MAX_LOGN", 9), *((k, int(v)) for row in rows for k, v in row.defines.items())]
    return dict(sorted(sizes))


def _binding(scheme: Scheme, rows: list[Descriptor]) -> Defines:
    """The macros of firmware/bound.h, and the options as pqoffline/scheme.h spells them."""
    parts = _parts(scheme)
    defines: Defines = {}
    for prefix, part, row in zip(["LONG_TERM", "SCHEME"][-len(rows) :], parts, rows, strict=True):
        defines[f"{prefix}_HEADER"] = f'"schemes/{row.family}/descriptor.h"'
        defines[f"{prefix}_ROW"] = f"pqo_{row.family}_schemes[{row.row}]"
        defines[f"{prefix}_IDENTITY"] = f'"{part.identity}"'
        for name, value in part.options.items():
            if isinstance(value, str):
                value = re.sub(r"\W", "_", f"PQO_{name}_{value}").upper()
            defines[f"PQO_OPTION_{name.upper()}"] = +value if isinstance(value, int) else str(value)
    if long_arithmetic := scheme.options.get("long_arithmetic"):
        defines["PQO_OPTION_LONG_ARITHMETIC"] = f"PQO_ARITHMETIC_{long_arithmetic.upper()}"
    if isinstance(scheme, Batch):
        form = scheme._format
        defines["BATCH_FORMAT"] = f"{KINDS[form.kind]},{form.node_bytes},{form.code_point}"
    return defines


@cache  # a built file is named by its content
def _read_sizes(compiled: Path) -> dict[str, int]:
    from elftools.elf.elffile import ELFFile
    from elftools.elf.sections import SymbolTableSection

    with compiled.open("rb") as file:
        tables = (t for t in ELFFile(file).iter_sections() if isinstance(t, SymbolTableSection))
        symbols = [symbol for table in tables for symbol in table.iter_symbols()]
        return {s.name[5:]: s["st_value"] for s in symbols if s.name.startswith("size_")}


def _memory_bytes(sizes: Mapping[str, int], tokens: int) -> int:
    """As firmware/bound.h lays it out."""
    signing = sizes["signer"] + tokens * sizes["token"] + sizes["workspace"]
    return max(signing, sizes["overlaid"]) + sizes["own_verifier"]


def _tokens_that_fit(sizes: Mapping[str, int], room_bytes: int) -> int:
    """As many as are of use and fit, and at least one if the scheme has any."""
    if not sizes["token"]:
        return 0
    useful = sizes["stored_tokens"] or _USUAL_STORE_BYTES // sizes["token"]
    if sizes["budget"] and sizes["tokens_per_100_signatures"] == 100:
        useful = min(useful, sizes["budget"])
    return max(
        (n for n in range(2, useful + 1) if _memory_bytes(sizes, n) <= room_bytes), default=1
    )


def _why_not_signing(
    board: Board, scheme: Scheme, sizes: Mapping[str, int], ram_bytes: int
) -> str | None:
    if isinstance(scheme, Batch):
        return "a device signs no batches"
    if not sizes["signs"]:
        return "generating its keys or signing takes billions of cycles"
    if (short := ram_bytes - board.ram.size_bytes) > 0:
        reason = f"signing does not fit, by {short:,} bytes of RAM"
        if "spacing" in scheme.options and short < sizes["token"]:
            reason += "; raise the spacing, or w if the spacing is at its largest"
        return reason
    return None


def _streaming(scheme: Scheme) -> Firmware:
    streaming = scheme._required_streaming()
    if streaming.chunk_bytes > MAX_CHUNK_BYTES:
        raise InvalidOption(f"chunk_bytes on a device is at most {MAX_CHUNK_BYTES:,}")
    defines: Defines = {
        "VERIFIER": f"pqo_stream_{streaming.kind.name}",
        # The frame buffers hold a chunk and a request, and never a key or a signature.
        "MAX_INPUT_BYTES": MAX_CHUNK_BYTES,
        "PUBLIC_KEY_BYTES": 32,
        "MAX_SIGNATURE_BYTES": _LEAST_OUTPUT_BYTES,
    }
    rows = [row for row in descriptors() if row.scheme_name == scheme.name]
    return Firmware(
        scheme,
        ("stream.c",),
        defines,
        sizing_defines(rows),
        frozenset(row.family for row in rows),
        entries={"stream_verify": "run_stream_verify"},
        is_streaming=True,
    )
