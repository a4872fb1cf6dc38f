"""The study's experiments: the bytes that a verifier asks for, and its costs on a device.

The schemes in `swept` also run under the profile `small`, with each of `chunk_sizes`, or of
`slow_chunk_sizes` for those that stream a large key.

Keys and messages come from `seed`, so a quick run's one signature is a full run's first. Rainbow's
work varies by several percent with the signature, which could otherwise change a verdict.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Self

from pydantic import NonNegativeInt, PositiveInt, model_validator

from pqoffline.errors import InvalidOption
from pqoffline.records.provenance import host_provenance
from pqoffline.records.record import Record
from pqoffline.schemes import Scheme, registry
from pqoffline.studies.devices import OnDevice, check_counts_cycles
from pqoffline.sweeps import Parameters, SampleCount
from pqoffline.targets.device.families import firmware_for
from pqoffline.targets.device.images import scheme_on
from pqoffline.targets.device.session import open_device
from pqoffline.targets.host.target import host_record
from pqoffline.targets.points import STREAMED_MESSAGE_BYTES, Point
from pqoffline.targets.progress import show_progress
from pqoffline.targets.streams import Sender, senders

NAME = "streaming"


class Volume(Parameters):
    scheme: str
    runs: SampleCount
    seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _check_scheme(self) -> Self:
        _streaming(self.scheme)
        return self


class Verifier(OnDevice):
    scheme: str
    swept: list[str]
    chunk_sizes: list[PositiveInt]
    seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _check_verifier(self) -> Self:
        board = self.board
        check_counts_cycles(board)
        for form in self.forms():
            firmware_for(board, form, streaming=True)  # refuses a chunk that is too long
        return self

    def forms(self) -> list[Scheme]:
        """The scheme under the profile `fast`, and then under `small` if it is swept."""
        own = _streaming(self.scheme)
        sizes = dict.fromkeys([0, *self.chunk_sizes] * (own in map(_streaming, self.swept)))
        return [
            registry.scheme(own.name, **{**own.options, "profile": profile, "chunk_bytes": size})
            for profile, size in [("fast", 0), *(("small", size) for size in sizes)]
        ]


def volume(parameters: Volume) -> Iterator[Record]:
    """The sizes of key and signature, and all that the host's verifier asks for but the message."""
    scheme = registry.scheme(parameters.scheme)
    signed = list(islice(senders(scheme, STREAMED_MESSAGE_BYTES, parameters.seed), parameters.runs))
    asked = [_asked(scheme, sender) for sender in signed]
    sizes = {
        "public_key": [len(sender.data["public_key"]) for sender in signed],
        "signature": [len(sender.data["signature"]) for sender in signed],
        "streamed": [each.total() - each["message"] for each in asked],
    }
    for operation, samples in sizes.items():
        yield host_record(scheme, {}, operation, "size_bytes", samples, host_provenance())


def device(parameters: Verifier) -> Iterator[Record]:
    """Every form gets the same first signature: cycles vary more by signature than by chunk."""
    from pqoffline.studies.streaming.key_check import time_key_check
    from pqoffline.targets.device.target import stream_records  # these need the extra

    board, port = parameters.board, parameters.port or None
    forms = [scheme_on(board, each) for each in parameters.forms()]
    signed = list(
        islice(senders(forms[0], STREAMED_MESSAGE_BYTES, parameters.seed), parameters.runs)
    )
    for form in show_progress(forms, f"Streaming to {forms[0].name} on {board.name}"):
        point = Point(form, "stream_verify", STREAMED_MESSAGE_BYTES)
        profile = board.emulated and form is forms[0]
        with open_device(board, port, form, streaming=True, profile=profile) as running:
            records = stream_records(point, running, signed if form is forms[0] else signed[:1])
        yield from records
        if form is forms[0]:
            by_metric = {record.metric: record for record in records}
            passes = _asked(form, signed[0])["public_key"] // form.public_key_bytes
            chunk_bytes = int(by_metric["buffer_bytes"].samples[0])
            name, cycles = time_key_check(signed[0], chunk_bytes, board, port)
            yield by_metric["cycles"].with_samples(
                [cycles * passes],
                operation="key_check",
                parameters={"hash": name, "key_passes": passes},
                provenance=by_metric["code_bytes"].provenance,  # without the profile
            )


def _streaming(name: str) -> Scheme:
    scheme = registry.scheme(name)
    if not scheme.has_stream_verifier:
        raise InvalidOption(f"{name} has no streaming verifier: choose one such as falcon-512")
    return scheme


def _asked(scheme: Scheme, sender: Sender) -> Counter[str]:
    verifier, asked = scheme.stream_verifier(*sender.setup), Counter[str]()
    for source, offset, length in verifier:
        verifier.feed(sender.data[source][offset : offset + length])
        asked[source] += length
    verifier.finish()
    return asked
