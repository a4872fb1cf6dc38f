"""pqoffline board time"""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from pqoffline.cli.options import FastRam, Flash, Flasher, Limit, Port, Probe, Ram
from pqoffline.errors import InvalidOption


def time(
    target: Annotated[
        str,
        typer.Argument(help="m0plus, m3, m4, m7, m33, or a board with --port.", metavar="BOARD"),
    ],
    function: Annotated[
        str,
        typer.Argument(
            help="The function's name, or a call such as 'verify(sig, *length, pk)'.",
            metavar="FUNCTION",
        ),
    ],
    files: Annotated[
        list[Path],
        typer.Argument(
            help="C, assembly and ELF object files; a scheme's folder; or, for an emulated "
            "core, one linked image.",
            metavar="FILE",
        ),
    ],
    arg: Annotated[
        list[str] | None,
        typer.Option(
            help="The next argument: an integer; a buffer as zeros:BYTES, random:BYTES or "
            "file:PATH; the NAME of a --buffer or a symbol; or *NAME, the word there.",
            metavar="VALUE",
        ),
    ] = None,
    buffer: Annotated[
        list[str] | None,
        typer.Option(help="A buffer that calls share, as in pk=zeros:1312.", metavar="NAME=FORM"),
    ] = None,
    setup: Annotated[
        list[str] | None,
        typer.Option(
            help="A call before the timed one, in each run, as in 'keygen(pk, sk)'.", metavar="CALL"
        ),
    ] = None,
    include: Annotated[
        list[Path] | None,
        typer.Option(
            "--include",
            "-I",
            help="A folder of headers.",
            metavar="DIR",
            exists=True,
            file_okay=False,
        ),
    ] = None,
    define: Annotated[
        list[str] | None, typer.Option("--define", "-D", help="A macro.", metavar="NAME[=VALUE]")
    ] = None,
    runs: Annotated[int, typer.Option(help="How many calls.", metavar="N")] = 10,
    limit: Limit = None,
    ram: Ram = None,
    flash: Flash = None,
    fast_ram: FastRam = None,
    toolchain: Annotated[
        str | None, typer.Option(help="zig, or gcc, which is the default in pqm4.", metavar="NAME")
    ] = None,
    port: Port = None,
    flasher: Flasher = None,
    probe: Probe = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the records, one a line.")] = False,
) -> None:
    """Count the cycles and the stack of your own function.

    The count leaves out a call that only returns. `returned` is what the function left in r0.

    A call has up to 12 arguments of 32 bits. A 64-bit integer is two, low word first, after an even
    number of words: pad with a 0. For floats or structures, time a small wrapper in C. An address
    may be written pk, &pk or pk+32. A buffer has up to 16 MiB, is aligned to 16 bytes, and is
    filled again for each run. Static variables keep their values. Set-up calls run in order, and
    count towards neither the cycles nor the stack.

    The function must be global. Sources are compiled with -O2, and get only the freestanding
    headers, memcpy, memmove, memset and memcmp. Software floats and 64-bit division need gcc. For
    other flags, compile an object yourself, with the hard-float ABI on an M4 or M7. A folder comes
    first, and is built as `bench` builds it: name its functions with any namespace. A linked image
    must keep its symbols. Its data is initialised, but it gets no start-up code and no peripherals.

    These exit with 3: a crash, a stack overflow, an endless loop, a write within 128 bytes of a
    buffer's ends, a counter that stands still, and on an emulated core a caller's register that is
    not restored. Other stray accesses are noticed only if they fault.
    """
    from pqoffline.targets.device import require_extra

    require_extra()
    from pqoffline.records.record import to_jsonl
    from pqoffline.targets.device.functions.building import Function
    from pqoffline.targets.device.functions.timing import time_function

    own = Function(function, files, include or (), dict(map(_macro, define or ())))
    count, stack = records = time_function(
        own,
        arg or (),
        target,
        buffers=_buffers(buffer or ()),
        setup=setup or (),
        ram=ram,
        flash=flash,
        fast_ram=fast_ram,
        runs=runs,
        limit=limit,
        toolchain=toolchain,
        port=port,
        flasher=flasher,
        probe=probe,
    )
    if as_json:
        print(to_jsonl(records), end="")
        return
    least, most = min(count.samples), max(count.samples)
    spread = f" (median; from {least:,} to {most:,})" if least < most else ""
    print(f"{count.scheme} on {count.target}, {count.basis}, runs: {runs}")
    print(f"  {count.metric}: {count.median:,.0f}{spread}")
    print(f"  stack: {max(stack.samples):,} bytes")
    facts: dict[str, Any] = dict(count.provenance)
    print(f"  returned: {_returned(facts['returned'])}")
    for number, words in enumerate(facts.get("setup_returned", ()), start=1):
        name = str(count.parameters[f"setup_{number}"]).partition("(")[0]
        print(f"  set-up {name} returned: {_returned(words)}")


def _returned(words: list[int]) -> str:
    """The commonest values of r0, each as C's int and, unless that is small, in hexadecimal."""
    tally, shown = Counter(words), []
    for word, times in tally.most_common(3):
        signed = word - (word >> 31 << 32)
        text = str(signed) if abs(signed) < 1 << 16 else f"{signed} ({word:#010x})"
        shown.append(text if len(tally) == 1 else f"{text} in {times}")
    return ", ".join(shown) + (f", and {len(tally) - 3} more" if len(tally) > 3 else "")


def _buffers(texts: Iterable[str]) -> dict[str, str]:
    buffers: dict[str, str] = {}
    for name, _, form in (text.partition("=") for text in texts):
        if name in buffers:
            raise InvalidOption(f"two buffers are named {name!r}: rename one")
        buffers[name] = form
    return buffers


def _macro(text: str) -> tuple[str, str]:
    if not (match := re.fullmatch(r"([A-Za-z_]\w*)(?:=(.*))?", text, re.ASCII)):
        raise InvalidOption(f"the macro {text!r} is not NAME or NAME=VALUE")
    return match[1], "1" if match[2] is None else match[2]
