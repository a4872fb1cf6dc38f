"""Records as a pandas DataFrame."""

from collections.abc import Sequence

import pandas as pd

from pqoffline.measure.records import Record


def to_frame(records: Sequence[Record]) -> pd.DataFrame:
    """One row a record. Each option and parameter is a column, empty where it does not apply."""
    fields = [name for name in Record.model_fields if name not in ("options", "parameters")]
    settings = dict.fromkeys(
        [name for record in records for name in record.options]
        + [name for record in records for name in record.parameters]
    )
    rows = [{**record.options, **record.parameters, **record.model_dump()} for record in records]
    split = fields.index("implementation")
    added = [name for name in settings if name not in fields]
    frame = pd.DataFrame(rows, columns=[*fields[:split], *added, *fields[split:]])
    return frame.astype({"median": float, "mean": float})
