"""pqoffline schemes"""

import json
import sys
from typing import Annotated, Any

import typer

import pqoffline as pq
from pqoffline.cli.streams import print_table
from pqoffline.report.table import Table
from pqoffline.schemes.registry import as_scheme, built_in_names


def schemes(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            help="Schemes to describe in full, as in lazy-falcon-512:budget=8, or a ./FOLDER of C.",
            metavar="SCHEME",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """List the schemes, or describe some with their options."""
    from pqoffline.schemes import plugins  # slow to import

    chosen, faults = [], plugins.unreachable(built_in_names())
    for name in names or pq.scheme_names():
        try:
            chosen.append(as_scheme(name))
        except plugins.BrokenPlugin as fault:
            if names:
                raise
            faults.append(fault)
    for each in faults:
        print(f"warning: {each}", file=sys.stderr)
    if as_json:
        print(*(json.dumps(_facts(scheme)) for scheme in chosen), sep="\n")
    elif names:
        print(*map(_description, chosen), sep="\n\n")
    else:
        _print_table(chosen)


def _facts(scheme: pq.Scheme) -> dict[str, Any]:
    return {
        "scheme": scheme.name,
        "options": scheme.options,
        "status": scheme.security.status,
        "note": scheme.security.note,
        "bits": scheme.security.bits,
        "category": scheme.security.category,
        "implementation": scheme.implementation,
        "public_key_bytes": scheme.public_key_bytes,
        "max_signature_bytes": scheme.max_signature_bytes,
        "budget": scheme.budget,
    }


def _signature_bytes(scheme: pq.Scheme) -> str:
    return f"{'' if scheme.fixed_length else 'at most '}{scheme.max_signature_bytes}"


def _attack(scheme: pq.Scheme) -> str:
    bits = scheme.security.bits
    return "not estimated" if bits is None else f"{bits} bits (classical, estimated)"


def _description(scheme: pq.Scheme) -> str:
    lines = [
        f"security: {scheme.security}",
        f"cheapest known attack: {_attack(scheme)}",
        f"NIST category: {scheme.security.category or 'none'}",
        f"implementation: {scheme.implementation}",
        f"public key: {scheme.public_key_bytes} bytes",
        f"signature: {_signature_bytes(scheme)} bytes",
        f"signatures a key: {scheme.budget or 'unlimited'}",
        *(
            f"{option.name}={scheme.options[option.name]}: {option.kind} option; {option.allowed}"
            for option in scheme.declared_options
        ),
    ]
    return "\n  ".join([str(scheme), *lines])


def _print_table(chosen: list[pq.Scheme]) -> None:
    headers = [
        "scheme",
        "status",
        "bits",
        "category",
        "public key",
        "signature",
        "signatures a key",
    ]
    cells = [
        [
            scheme.name,
            scheme.security.status,
            str("-" if scheme.security.bits is None else scheme.security.bits),
            str(scheme.security.category or "-"),
            str(scheme.public_key_bytes),
            _signature_bytes(scheme),
            str(scheme.budget or "unlimited"),
            scheme.implementation,
        ]
        for scheme in chosen
    ]
    notes = [
        "Bits estimate the classical cost of the cheapest known attack. The category is NIST's.",
        "Sizes are in bytes. `batch-` may precede any name.",
        "`pqoffline schemes NAME` gives a scheme's options and its security note.",
    ]
    print_table(Table([*headers, "from"], cells, "llrrrrrl", notes))
