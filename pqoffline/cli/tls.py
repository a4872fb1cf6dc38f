"""pqoffline tls"""

from itertools import chain
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Annotated

import typer

from pqoffline.errors import CheckFailed

if TYPE_CHECKING:
    from pqoffline.tls import Handshakes

tls = typer.Typer(help="Plain and batch signatures in TLS 1.3 handshakes.", rich_markup_mode=None)

_DEFAULT_SCHEMES = [
    "falcon-512:arithmetic=emulated",
    "batch-falcon-512:arithmetic=emulated",
    "ecdsa-p256",
]


@tls.command()
def certs(
    scheme: Annotated[str, typer.Argument(help="Such as falcon-512.", metavar="SCHEME")],
    out: Annotated[Path, typer.Option(help="The folder to write to.", metavar="DIR")],
) -> None:
    """Make batch, plain and ECDSA certificates for localhost. Nothing is overwritten."""
    from pqoffline.tls import write_certificates

    for path in write_certificates(scheme, out):
        print(path)


@tls.command()
def bench(
    schemes: Annotated[
        list[str] | None,
        typer.Argument(
            help="By default emulated Falcon-512, plain and batch, and ECDSA.",
            metavar="SCHEME",
        ),
    ] = None,
    seconds: Annotated[float, typer.Option(help="The time for each scheme.")] = 5.0,
    handshakes: Annotated[int | None, typer.Option(help="Stop sooner, after so many.")] = None,
    offered_rate: Annotated[
        float, typer.Option(help="Handshakes to start a second; 0 is a closed loop.")
    ] = 0.0,
    max_batch: Annotated[int, typer.Option(help="The most handshakes in a batch.")] = 32,
    max_delay_seconds: Annotated[
        float, typer.Option(help="How long a batch waits to fill.")
    ] = 0.05,
    rounds: Annotated[int, typer.Option(min=1, max=100, help="Turns for each scheme.")] = 1,
) -> None:
    """Measure full handshakes between a server and a load generator on loopback."""
    from pqoffline.tls import harness, provider

    names = schemes or _DEFAULT_SCHEMES
    for name in names:
        provider.resolve(name)
    runs: dict[str, list[Handshakes]] = {}
    for name in names * rounds:
        run = harness.bench(
            name,
            seconds,
            offered_rate=offered_rate,
            max_batch=max_batch,
            max_delay_seconds=max_delay_seconds,
            handshakes=handshakes,
        )
        runs.setdefault(str(run.scheme), []).append(run)
        _describe(run)
    for name, each in runs.items():
        pairs = zip(each, runs.get(f"batch-{name}", []), strict=False)
        gains = [b.per_cpu_second / plain.per_cpu_second for plain, b in pairs if plain.completed]
        if gains:
            spread = f" (median; {min(gains):.2f} to {max(gains):.2f})" if len(gains) > 1 else ""
            print(f"Batching {name}: {median(gains):.2f} x per server CPU-second{spread}")
    for run in chain.from_iterable(runs.values()):
        if run.errors:
            cause = next(iter(run.errors))
            raise CheckFailed(f"{run.failures:,} {run.scheme} handshakes failed; first, {cause}")


def _describe(run: "Handshakes") -> None:
    import numpy as np  # slow to import

    late = f", {run.not_started:,} not started in time" if run.not_started else ""
    print(f"{run.scheme} (measured; {run.scheme.security.status})")
    print(f"  handshakes   {run.completed:,} in {run.seconds:.2f} s, {run.failures:,} failed{late}")
    if run.completed:
        latency = " / ".join(
            f"{ns / 1e6:.2f}" for ns in np.percentile(run.latency_ns, (50, 90, 99))
        )
        print(
            f"  rate         {run.per_second:,.0f} a second, "
            f"{run.per_cpu_second:,.0f} per server CPU-second\n"
            f"  latency      {latency} ms (median / 90% / 99%)\n"
            f"  signatures   {run.base_signatures:,} of the base, for "
            f"{np.mean(run.batch_sizes):.1f} handshakes each; "
            f"{np.mean(run.signature_bytes):,.0f} B on the wire"
        )
    print(flush=True)
