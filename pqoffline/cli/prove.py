"""pqoffline prove"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pqoffline.errors import CheckFailed, InvalidOption
from pqoffline.targets.device.cores import modelled_core

if TYPE_CHECKING:
    from pqoffline.proofs.runner import Outcome
    from pqoffline.proofs.theorems import Theorem


def prove(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            help="Only the theorems whose names start so, as in multiply or add/m3. With --elf, "
            "one of add, multiply, barrett and constant-time.",
            metavar="THEOREM",
        ),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Try only a sample of the addition's cases.")
    ] = False,
    elf: Annotated[
        Path | None, typer.Option(help="Your own linked image, in place of ours.", metavar="FILE")
    ] = None,
    function: Annotated[
        str | None, typer.Option(help="The function in that image.", metavar="NAME")
    ] = None,
    core: Annotated[
        str | None, typer.Option(help="The core that it is for: m3 by default.", metavar="NAME")
    ] = None,
    arg: Annotated[
        list[str] | None,
        typer.Option(
            help="For constant-time, each argument in turn: secret, secret:BYTES for a buffer, a "
            "number or a symbol. The default is four secret words.",
            metavar="ARG",
        ),
    ] = None,
    toolchain: Annotated[
        str, typer.Option(help="What builds our images: zig or gcc.", metavar="NAME")
    ] = "zig",
    jobs: Annotated[
        int | None, typer.Option(help="Processes: one a core by default.", min=1, metavar="N")
    ] = None,
    seconds: Annotated[
        float,
        typer.Option(help="A solver's limit for one question.", min=0.001, max=1e6, metavar="S"),
    ] = 300,
    cache: Annotated[bool, typer.Option(help="Take cases that were proved before.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Prove the arithmetic of the linked firmware correct and constant-time."""
    from pqoffline.proofs import require_extra

    require_extra()
    from pqoffline.proofs import runner, shipped

    if elf is not None:
        theorems = [_own_theorem(names or [], elf, function, modelled_core(core or "m3"), arg)]
    elif function or core or arg:
        raise InvalidOption("--function, --core and --arg describe your own image: give --elf too")
    else:
        theorems = shipped.theorems(toolchain, names or [])
    failed = []
    for outcome in runner.prove(
        theorems, quick=quick, jobs=jobs or -1, use_cache=cache, seconds=seconds
    ):
        print(json.dumps(_facts(outcome)) if as_json else _describe(outcome), flush=True)
        failed += [outcome.theorem.name] * (outcome.status == "failed")
    if failed:
        raise CheckFailed(f"not proved: {', '.join(failed)}")


def _own_theorem(
    names: list[str], elf: Path, function: str | None, core: str, arguments: list[str] | None
) -> "Theorem":
    from pqoffline.errors import DeviceError
    from pqoffline.proofs import addition, barrett, constant_time, multiplication
    from pqoffline.proofs.theorems import Subject
    from pqoffline.targets.device.emulator.program import Program

    kinds = {"add": addition, "multiply": multiplication, "barrett": barrett}
    if function is None or len(names) != 1 or names[0] not in (*kinds, "constant-time"):
        raise InvalidOption(
            f"with --elf, give --function and one theorem: {', '.join(kinds)} or constant-time"
        )
    try:
        Program(elf)
    except DeviceError as error:
        raise InvalidOption(str(error)) from None
    subject = Subject(elf, function, core)
    if names[0] == "constant-time":
        return constant_time.theorem(subject, arguments or ["secret"] * 4)
    if arguments:
        raise InvalidOption(f"{names[0]} fixes the function's arguments: leave --arg out")
    theorem: Theorem = kinds[names[0]].theorem(subject)
    return theorem


def _facts(outcome: "Outcome") -> dict[str, object]:
    theorem = outcome.theorem
    return {
        **{name: getattr(theorem, name) for name in ("name", "statement", "domain", "assumptions")},
        **{name: value for name, value in vars(outcome).items() if name != "theorem"},
        "all_cases": len(theorem.cases),
    }


def _describe(outcome: "Outcome") -> str:
    theorem = outcome.theorem
    cases = f", {outcome.cases} of {len(theorem.cases)} cases" if theorem.cases else ""
    cached = f", {outcome.cached} from the cache" if outcome.cached else ""
    lines = [
        f"{theorem.name}: {outcome.status} ({outcome.seconds:.1f} s of CPU time{cases}{cached})",
        f"theorem: {theorem.statement}",
        f"domain: {theorem.domain}",
        f"assumes: {theorem.assumptions}",
        *([f"failure: {outcome.failure}"] if outcome.failure else []),
    ]
    return "\n  ".join(lines)
