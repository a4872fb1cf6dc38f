import pytest

import pqoffline as pq
from pqoffline.keys import database


@pytest.fixture(params=["in memory", "in a file"])
def kept(request, tmp_path):
    """Run the test on a key as it is, and again on one that has moved into a file."""

    def keep(key):
        if request.param == "in memory":
            return key
        key.save(tmp_path / "key")
        return pq.open_key(tmp_path / "key")

    return keep


@pytest.fixture
def unsynced(monkeypatch):
    """For a test that commits often and kills nothing: no commit waits for the disk."""
    monkeypatch.setattr(database, "_SETTINGS", ("synchronous = OFF", *database._SETTINGS[1:]))
