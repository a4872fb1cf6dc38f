"""Each notebook as a reader uses it: in order, out of order, with its controls, and changed.

One kernel takes a notebook through all of that, since starting one takes seconds.
"""

import ast
import base64
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from pqoffline.studies.data import EXPERIMENTS
from pqoffline.sweeps.plan import make_plan

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
NAMES = sorted(path.stem for path in NOTEBOOKS.glob("*.ipynb"))

# The least that still measures, for the PARAMETERS of each notebook that runs a study.
LAZY = {"runs": 3, "cores": [], "sigmas": [215], "signatures_per_sigma": 8, "estimate_keys": 3}
LAZY |= {"leakage_keys": 3, "leakage_counts": [2, 4], "leakage_sigmas": [100, 215, 255]}
LAZY |= {"recovery_sigmas": [], "recovery_control": 1024}
AFRESH = {
    "arithmetic": {"pairs": 20_000, "proofs": []},
    "batch": {
        "bases": ["falcon-512"],
        "batch_sizes": [1, 32],
        "rounds": 1,
        "max_batch": 16,
        "tls_seconds": 0.1,
        "loads": [],
        "hsm_batch_sizes": [4],
        "hsm_seconds": 0.1,
    },
    "lazy-falcon": LAZY,
    "lazy-falcon-security": LAZY,
    "precomputation": {
        "chains": ["winternitz:w=8,spacing=8"],
        "chain_runs": 1,
        "lattices": [],
        "certified": [],
        "day_cores": [],
        "zeroable": False,
    },
    "streaming": {"schemes": ["falcon-512"], "slow_schemes": [], "swept": []},
    "tour": {"schemes": ["ml-dsa-44"], "runs": 2, "retry_factor": 1},
}
# The changes that a notebook invites, and what its cell then shows.
CHANGES = {
    "arithmetic": [
        ({"NUMBER": "5"}, "IEEE-754"),
        ({"NUMBER": "10**6"}, "InvalidOption: NUMBER is 1000000: choose from 0 to"),
        ({"CORE": "'m3'", "A": "5", "B": "7"}, "On m3: 0.0000 q"),
    ],
    "batch": [
        ({"COUNT": "33"}, "messages: 33 - my place: 32"),
        ({"COUNT": "0"}, "InvalidOption: COUNT is 0"),
    ],
    "c-schemes": [({"DEFINE": "{'BITS': 3}"}, "BITS must be 1, 2 or 4")],
    "lazy-falcon": [({"PORT": "'port-without-a-board'"}, "'host' has no port")],
    "streaming": [
        ({"SCHEME": "pq.scheme('falcon-512', profile='small')"}, "'public_key': 897"),
        ({"SCHEME": "pq.scheme('slh-dsa-sha2-128f')"}, "switched on: seatheat\n"),
    ],
    "tour": [
        ({"LIMITS": "{'ram': '12KiB'}"}, "These do not"),
        ({"TARGET": "'m5'"}, "'m5'"),
    ],
}
# Run in the kernel: each control in turn takes its next value, and must give another picture.
FIRE_CONTROLS = """
from inspect import isfunction
from unittest.mock import patch

def _picture(action):
    publisher = get_ipython().display_pub
    with patch.object(publisher, "publish", wraps=publisher.publish) as publish:
        action()
    shown = [call.kwargs["data"] for call in publish.call_args_list]
    (png,) = [each["image/png"] for each in shown if "image/png" in each]
    return png

(_widget,) = {x.widget for x in globals().values() if isfunction(x) and hasattr(x, "widget")}
_pictures = [_picture(_widget.update)]
for _control in _widget.kwargs_widgets:
    _next = _control.options[1] if hasattr(_control, "options") else not _control.value
    _pictures.append(_picture(lambda: setattr(_control, "value", _next)))
print(len(_widget.kwargs_widgets), len(set(_pictures)))
"""
FAST = {"c-schemes": {"RUNS": "1"}}


def read(name):
    return nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)


def changed(source, values):
    """The cell with these values in its lines `NAME = value`."""
    for name, value in values.items():
        source = re.sub(rf"^{name} = .*", f"{name} = {value}", source, flags=re.M)
    return source


def cell_with(cells, values):
    (source,) = [cell for cell in cells if changed(cell, values) != cell]
    return changed(source, values)


def is_drawing(source):
    return source.startswith(("study.show(", "@interact")) or "\n@interact" in source


def passes(name):
    cells = [cell.source for cell in read(name).cells if cell.cell_type == "code"]
    cells = [changed(cell, FAST.get(name, {})) for cell in cells]
    plan = {"stored": cells, "controls": [FIRE_CONTROLS]}
    plan["backwards"] = [cell for cell in reversed(cells) if not is_drawing(cell)]
    if name in AFRESH:
        values = {"PARAMETERS": repr(AFRESH[name]), "TARGET": "'m3'" if name == "tour" else None}
        first = cell_with(cells, {key: value for key, value in values.items() if value})
        after = next(n for n, cell in enumerate(cells) if "\nPARAMETERS = " in cell) + 1
        plan["afresh"] = [first, *(cell for cell in cells[after:] if "study" in cell)]
    plan["changes"] = [cell_with(cells, values) for values, _ in CHANGES.get(name, [])]
    return plan


def run(name, folder):
    """The cells of each pass, with their outputs."""
    plan = {key: list(map(nbformat.v4.new_code_cell, cells)) for key, cells in passes(name).items()}
    notebook = nbformat.v4.new_notebook(cells=[cell for cells in plan.values() for cell in cells])
    resources = {"metadata": {"path": folder}}
    client = NotebookClient(notebook, timeout=300, allow_errors=True, resources=resources)
    # nbclient's imitation of an Output widget sends on the socket that it awaits the cell's reply
    # on, and can then sleep until the timeout. Without it, a control's output is its cell's.
    client.widget_registry = {}
    client.execute()
    ran = iter(notebook.cells)
    return {key: [next(ran) for _ in cells] for key, cells in plan.items()}


def text(outputs):
    return "".join(
        f"{each['ename']}: {each['evalue']}"
        if each["output_type"] == "error"
        else each.get("text") or each["data"].get("text/plain", "")
        for each in outputs
    )


def picture_widths(cell):
    pictures = filter(None, (each.get("data", {}).get("image/png") for each in cell.outputs))
    return [int.from_bytes(base64.b64decode(png)[16:20]) for png in pictures]


def has_picture(cell):
    return bool(picture_widths(cell))


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_as_a_reader_uses_it(name, tmp_path):
    ran = run(name, tmp_path)
    cells = [cell for key in ran if key != "changes" for cell in ran[key]]
    outputs = [each for cell in cells for each in cell.outputs]
    assert text(each for each in outputs if each["output_type"] == "error") == ""
    assert text(each for each in outputs if each.get("name") == "stderr") == ""
    assert not re.search(r"\d\.\d+e\+\d\d|Empty \w*Frame", text(outputs))

    for cell in ran["stored"]:
        if cell.source.startswith("study.show("):
            assert has_picture(cell) or "<table" in cell.outputs[0].data["text/html"], cell.source
    widths = {width for cell in cells for width in picture_widths(cell)}
    assert len(widths) == 1 or name == "lazy-falcon", "a control must not shrink later figures"
    controls, pictures = map(int, text(ran["controls"][0].outputs[-1:]).split())
    assert controls >= 1 and pictures == controls + 1

    for cell, (_, expected) in zip(ran["changes"], CHANGES.get(name, []), strict=True):
        assert expected in text(cell.outputs)

    if name != "c-schemes":  # which always measures
        measuring, *others = ran["afresh"]
        bar, overview = measuring.outputs
        assert text([bar]).startswith("Measuring: done in")
        assert "This is a quick run" in text([overview])
        assert any(map(has_picture, others))
        assert all(cell.outputs for cell in others)
    if name == "tour":
        assert "Cortex-M3" in text(each for cell in others for each in cell.outputs)


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_is_clear_and_links_only_to_its_neighbours(name):
    """JupyterLab serves nothing above the folder that it starts in, which may be this one."""
    cells = read(name).cells
    assert not any(cell.get("outputs") for cell in cells), "clear the outputs"
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    links = set(re.findall(r"\]\((.*?)\)", prose))
    neighbours = {f"{other}.ipynb" for other in NAMES if other != name}
    assert links == neighbours if name == "tour" else links <= neighbours


@pytest.mark.parametrize("name", AFRESH)
def test_the_example_of_parameters_changes_what_is_measured(name):
    code = "\n".join(cell.source for cell in read(name).cells if cell.cell_type == "code")
    (example,) = re.findall(r"^PARAMETERS = {}  # such as (.*)", code, re.M)
    (study,) = set(re.findall(r'reproduce\(\s*"([\w-]+)"', code))
    source = EXPERIMENTS / study / "sweep.toml"
    assert make_plan(source, True, ast.literal_eval(example)).units != make_plan(source, True).units
