"""Each stored run is whole, full, from a commit, and from a machine that was not busy."""

import re
from itertools import groupby

import pytest

from pqoffline.studies.registry import usable_studies
from pqoffline.studies.verdicts import HOLDING

STUDIES = {study.name: study for study in usable_studies()}


def is_hosts(record):
    return record.target == "host"


@pytest.mark.parametrize("name", STUDIES)
def test_a_stored_run(name, stored_run):
    study = stored_run(name)
    assert study.caveats == []
    assert [claim.id for claim in study.verdicts if claim.verdict == "not run"] == []
    assert list(study.figures) == list(study.drawings) == list(STUDIES[name].drawings)
    made = [r for r in study.run.records if r.basis != "quoted" and "commit" in r.provenance]
    assert made
    # The cores' records can be renewed without the host's, so each part has one commit.
    for _, part in groupby(sorted(made, key=is_hosts), is_hosts):
        (commit,) = {record.provenance["commit"] for record in part}
        assert re.fullmatch("[0-9a-f]{40}", commit)


@pytest.mark.parametrize("name", STUDIES)
def test_a_claim_that_does_not_hold_says_why(name, stored_run):
    data = STUDIES[name].read_claims().data
    whys = {each["id"]: (data.get("defaults", {}) | each).get("why") for each in data["claims"]}
    for claim in stored_run(name).verdicts:
        if claim.ours is not None and claim.verdict not in HOLDING:
            assert whys[claim.id] and whys[claim.id] in claim.reason, claim.id
