"""A record from a device, and what it says of where it was made."""

from collections.abc import Sequence

from pydantic import JsonValue

from pqoffline.records.provenance import host_provenance
from pqoffline.records.record import Basis, Record, Setting
from pqoffline.schemes import Scheme
from pqoffline.targets.device.boards import Board


def board_provenance(board: Board) -> dict[str, JsonValue]:
    libraries = ("pyserial", "unicorn", "capstone") if board.emulated else ("pyserial",)
    made = host_provenance(*libraries)
    if board.emulated and (model := board.cpu.cycle_model):
        made["model_error_percent"] = {
            "mean": model.mean_error,
            "worst": model.worst_error,
            "on": model.checked_on,
        }
    return {**made, "backend": board.cpu.backend, **board.provenance}


def board_record(
    board: Board,
    scheme: Scheme,
    parameters: dict[str, Setting],
    operation: str,
    metric: str,
    samples: Sequence[float],
    provenance: dict[str, JsonValue],
    basis: Basis | None = None,
) -> Record:
    """Unless `basis` is given, it is modelled on an emulated core and measured on a board."""
    return Record.of(
        samples,
        scheme=scheme.name,
        options=dict(scheme.options),
        parameters=parameters,
        implementation=scheme.implementation,
        target=board.name,
        operation=operation,
        metric=metric,
        basis=basis or ("modelled" if board.emulated else "measured"),
        provenance=provenance,
    )
