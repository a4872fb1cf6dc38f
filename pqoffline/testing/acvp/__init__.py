"""Checks ACVP vectors, with one module for each algorithm.

A module has `scheme_for(group, chosen)`, and `MODES`, which maps each mode in lower case to
`check(scheme, test)`. A check raises Mismatch, and returns what it left out, if anything. Both may
raise Skip for a group that they cannot check.
"""

from collections import Counter
from importlib import import_module

from pqoffline.schemes import Scheme
from pqoffline.testing.acvp.reader import AcvpGroup, Skip
from pqoffline.testing.vector_files import Agreement, InvalidVectorFile

# By the file's `algorithm`, in lower case.
_CHECKERS = {
    "lms": "pqoffline.testing.acvp.lms",
    "ml-dsa": "pqoffline.testing.acvp.ml_dsa",
    "slh-dsa": "pqoffline.testing.acvp.slh_dsa",
}


def check_acvp(groups: list[AcvpGroup], chosen: Scheme | None = None) -> Agreement:
    """Check every group that can be. Raises Mismatch, or InvalidVectorFile if there is none."""
    checked: Counter[str] = Counter()
    omissions: set[str] = set()
    skipped: dict[str, list[str]] = {}
    for group in groups:
        try:
            scheme, left_out = _check_group(group, chosen)
        except Skip as reason:
            skipped.setdefault(str(reason), []).append(group.fields.where)
        else:
            checked[str(scheme)] += len(group.tests)
            omissions |= left_out
    if not checked:
        raise InvalidVectorFile(f"nothing could be checked: {'; '.join(skipped)}")
    modes = " and ".join(dict.fromkeys(group.fields.get("mode", str) for group in groups))
    total = sum(len(group.tests) for group in groups)
    first, *others = checked
    caveats = [
        *(f"{checked[name]} of them were checked with {name}." for name in others),
        *(f"Not checked: {omission}." for omission in sorted(omissions)),
        *(f"Skipped {', '.join(places)}: {reason}." for reason, places in skipped.items()),
    ]
    summary = f"{checked.total()} of {total} {modes} tests checked, and all match"
    return Agreement(first, summary, "\n".join(caveats))


def _check_group(group: AcvpGroup, chosen: Scheme | None) -> tuple[Scheme, set[str]]:
    algorithm, mode = group.fields.word("algorithm"), group.fields.word("mode")
    if algorithm not in _CHECKERS:
        raise Skip(f"there is no checker for {algorithm[:30]!r}, only for {', '.join(_CHECKERS)}")
    checker = import_module(_CHECKERS[algorithm])
    if mode not in checker.MODES:
        raise Skip(f"{algorithm} is checked in {' and '.join(checker.MODES)}, not in {mode[:30]!r}")
    scheme = checker.scheme_for(group.fields, chosen)
    return scheme, {checker.MODES[mode](scheme, test) for test in group.tests} - {None}
