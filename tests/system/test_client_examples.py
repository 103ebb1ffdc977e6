"""The examples, and the code in the docs."""

import json
import re
import shlex
import shutil
import sys

import pytest
from harness import ROOT, Daemon
from peers import PEER_PYTHON, needs_peers, users_environment

PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
# Every sh and python block of these pages is run, with the last json block as space.json.
TUTORIALS = ["hpsctl.md", "programs.md", "python.md", "space.md"]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("name", TUTORIALS)
def test_tutorial(hps, name):
    shutil.copy(ROOT / "examples/script/train.py", hps.root)
    environment = users_environment(hps)
    program = ""
    for language, code in blocks(ROOT / "docs" / name):
        if language == "json":
            (hps.root / "space.json").write_text(code)
            hps.ctl("check", "space.json")
        elif language == "sh":
            hps.run("sh", "-ec", code, env=environment)
        elif language == "python" and (PEER_PYTHON or "optuna" not in code):
            program += code
    hps.run(PEER_PYTHON or sys.executable, "-c", program, env=environment)
    studies = hps.call("study.list")["studies"]
    assert studies and all(study["best"] for study in studies)


def test_every_command_line_in_the_docs_parses(tmp_path):
    code = "\n".join(code for page in PAGES for _, code in blocks(page))
    lines = re.findall(r"^(?:\$ )?hpsctl ([^|>&#\\\n]*)", code, re.MULTILINE)
    assert len(lines) > 10
    for line in lines:
        Daemon(tmp_path).ctl("--help", *shlex.split(line))


def test_the_docs_lines_are_read_as_they_say(tmp_path):
    text = (ROOT / "docs/programs.md").read_text()
    rows = re.findall(r"^\| `(.+)` \| `(.+)` \| ([\d.]+) \|$", text, re.MULTILINE)
    assert len(rows) > 3
    for line, metric, value in rows:
        spec = {"parameters": {"x": [1]}, "objective": {"metric": metric, "goal": "minimize"}}
        (tmp_path / "space.json").write_text(json.dumps(spec))
        done = Daemon(tmp_path).ctl("check", "space.json", "--log=-", "--json", input=line)
        assert json.loads(done.stdout)["result"]["metrics"][metric] == float(value)


@pytest.mark.parametrize(
    ("name", "trials"),
    [
        ("script", 2),
        ("compression", 4),
        ("two-objectives", 4),
        pytest.param("pytorch", 1, marks=needs_peers),
    ],
)
def test_example_study(hps, name, trials):
    folder = ROOT / "examples" / name
    spec = json.loads((folder / "space.json").read_text()) | {"budget": {"trials": trials}}
    done = hps.ctl(
        "submit", "-", "--wait", input=json.dumps(spec), cwd=folder, env=users_environment(hps)
    )
    assert f"{trials}/{trials}" in done.stderr and done.stdout


@pytest.mark.parametrize(
    ("script", "least", "most"),
    [
        ("socket_client.py", 0, 20),
        pytest.param("scikit-learn/tune_svm.py 2", 0.05, 1, marks=needs_peers),
        pytest.param("optuna/one_line.py", 0, 2, marks=needs_peers),
    ],
)
def test_example_script(hps, script, least, most):
    """They are not seeded, so the bounds are what even a blind search meets."""
    python = PEER_PYTHON or sys.executable
    done = hps.run(python, *script.split(), cwd=ROOT / "examples", env=users_environment(hps))
    assert least <= float(re.search(r"\d\.\d+", done.stdout)[0]) <= most


@needs_peers
def test_with_real_optuna_and_pandas(hps):
    done = hps.run(PEER_PYTHON, ROOT / "tests/system/optuna_cases.py", env=users_environment(hps))
    assert len(re.findall("^its?_", done.stdout, re.MULTILINE)) == 14


def test_the_docs_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
