"""What is installed beside the programs stays true to them."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from harness import BUILD, HPSCTL, HPSD, HPSTRAIN, LOSS, ROOT, UNIT, is_alive, shell
from peers import users_environment

SCHEMA = json.loads((ROOT / "packaging/space.schema.json").read_text())
WHOLE = {
    "$schema": "space.schema.json",
    "name": "whole",
    "parameters": {
        "a": {"type": "float", "low": 1, "high": 9, "log": True, "step": 2, "default": 3},
        "b": {"type": "categorical", "values": ["x", None], "default": "x"},
        "c": {"type": "bool", "default": True, "when": {"b": ["x"]}},
        "d": [1, 2],
    },
    "command": ["true", "{args}"],
    "args_format": "{name}={value}",
    "objective": LOSS | {"reduce": "best", "pattern": "=(.*)"},
    "constraints": [{"metric": "size", "min": 0, "max": 1}],
    "sampler": "tpe",
    "pruner": "asha",
    "max_steps": 3,
    "budget": {"trials": 1, "seconds": 1, "target": 0},
    "parallel": 1,
    "resources": {"cpus": 1, "gpus": 0, "memory": "4G", "nodes": 1, "tasks": 1},
    "timeout": 1,
    "retries": 0,
    "seed": 0,
    "warm_start": ["earlier"],
    "executor": {"type": "slurm", "options": ["-p", "gpu"]},
}


def read(name):
    return (ROOT / name).read_text()


@pytest.fixture(scope="module")
def validator():
    jsonschema = pytest.importorskip("jsonschema")
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    return jsonschema.Draft7Validator(SCHEMA)


def complaint(spec):
    command = [HPSCTL, "check", "-"]
    done = subprocess.run(command, input=json.dumps(spec), capture_output=True, text=True)
    return done.stderr if done.returncode else ""


def variations(value):
    """The value with one place in it changed, and that place's path."""
    members = value.items() if isinstance(value, dict) else enumerate(value)
    if isinstance(value, dict):
        yield "+", value | {"qqqqqq": 1}
    for key, member in members:
        if isinstance(value, dict):
            yield f"{key}-", {other: each for other, each in value.items() if other != key}
        changes = [("", wrong) for wrong in (-1, 0.5, "qqqqqq", [])]
        for path, change in changes + list(
            variations(member) if isinstance(member, dict | list) else []
        ):
            copy = value.copy()
            copy[key] = change
            yield f"{key}.{path}", copy


def test_the_schema_and_the_parser_agree(validator):
    assert validator.is_valid(WHOLE) and not complaint(WHOLE)
    # Rules that tie values together, or need the machine, are beyond a schema.
    beyond = re.compile(
        r"\.when\b.*(unknown|not one of|at least one)|\.default: |\.pattern: "
        r"|at least (low|min)|wider than|on the PATH|name the metric|only the slurm|slurm needs"
    )
    for path, spec in variations(WHOLE):
        refusal = complaint(spec)
        if not validator.is_valid(spec):
            assert refusal, path
        elif refusal:
            assert beyond.search(refusal), path


def test_the_schema_has_every_key_and_choice():
    def accepted(**change):
        return set(complaint(WHOLE | change).strip().partition("use one of ")[2].split(", "))

    keys, definitions = SCHEMA["properties"], SCHEMA["definitions"]
    assert accepted(qqqqqq=1) == set(keys) == set(WHOLE) | {"trainer"}
    for name in ("budget", "resources"):
        assert accepted(**{name: {"qqqqqq": 1}}) == set(keys[name]["properties"])
    for name in ("sampler", "pruner"):
        assert accepted(**{name: "qqqqqq"}) == set(keys[name]["enum"])
    assert accepted(objective=LOSS | {"qqqqqq": 1}) == set(definitions["objective"]["properties"])
    kinds = [definitions[kind]["properties"] for kind in ("range", "list", "bool")]
    assert accepted(parameters={"x": UNIT | {"qqqqqq": 1}}) == set().union(*kinds)
    manual = read("docs/space.md")
    assert all(re.search(f'`"?{re.escape(key)}"?`', manual) for key in keys)


def test_the_examples_and_the_docs_fit_the_schema(validator):
    texts = [path.read_text() for path in ROOT.glob("examples/**/space.json")]
    for page in [*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")]:
        blocks = re.findall(r"```json\n(\{.*?)```", page.read_text(), re.DOTALL)
        texts += [block for block in blocks if '"parameters"' in block]
    assert len(texts) > 8
    for text in texts:
        validator.validate(json.loads(text))


def test_the_manuals_links_lead_to_what_is_installed_with_it():
    installed = [ROOT / "docs", ROOT / "examples"]
    links = [
        (page, *link)
        for folder in installed
        for page in folder.rglob("*.md")
        for link in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert len(links) > 50
    for page, path, anchor in links:
        target = (page.parent / path).resolve() if path else page
        assert target.exists() and any(map(target.is_relative_to, installed)), (page, path)
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", t.replace(" ", "-")) for t in titles], page


@pytest.mark.parametrize("program", [HPSD, HPSCTL, HPSTRAIN], ids=lambda path: path.name)
def test_a_manual_page_has_every_option(program):
    if not shutil.which("scdoc"):
        pytest.skip("the manual pages need scdoc")
    page = re.sub(r"\\f.|\\&|\\", "", (BUILD / f"packaging/{program.name}.1").read_text())
    usage = subprocess.check_output([program, "--help"], text=True)
    commands = re.findall(r"^  ([a-z]+)  ", usage, re.MULTILINE) if program == HPSCTL else []
    for command in commands:
        usage += subprocess.check_output([program, command, "--help"], text=True)
        assert re.search(f"`{command}[ `]", read("docs/hpsctl.md"))
    assert set(re.findall(r"--[a-z][a-z0-9-]+", usage)) <= set(re.findall(r"--[a-z0-9-]+", page))


def test_completion(hps):
    def complete(*words):
        script = (
            'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))\n'
            '_hpsctl hpsctl "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"\n'
            'printf "%s\\n" "${COMPREPLY[@]}"'
        )
        arguments = ["bash", ROOT / "packaging/hpsctl.bash", "hpsctl", *words]
        environment = users_environment(hps) | ({"HPS_DIR": "/nowhere"} if "--dir" in words else {})
        return hps.run("bash", "-c", script, *arguments, env=environment).stdout.split()

    hps.create("fashion")
    hps.create("f$(touch${IFS}owned)")
    assert complete("re") == ["report", "rerun", "resume"]
    assert complete("submit", "--u") == ["--update"]
    assert complete("--dir", hps.folder, "best", "-n", "3", "fa") == ["fashion"]
    assert complete("logs", "-f", "fashion", "") == ["best"]
    assert complete("trials", "fashion", "--state", "p") == ["pruned"]
    assert complete("submit", "") == []
    assert len(complete("status", "f")) == 2 and not (hps.root / "owned").exists()


def test_the_debian_package_needs_what_the_build_script_installs():
    control = re.search(r"^Build-Depends:(.*?)^\S", read("debian/control"), re.M | re.S)[1]
    groups = dict(re.findall(r"^(\w+)='(.*?)'", read("scripts/packages.sh"), re.M | re.S))
    needed = {entry.split()[0] for entry in control.split(",")} - {"debhelper-compat"}
    implied = {"binutils", "libc6-dev", "ninja-build"}
    assert needed - set(groups["test"].split()) == set(groups["build"].split()) - implied


def test_the_versions_agree(hps):
    version = hps.call("daemon.status")["version"]
    assert read("debian/changelog").startswith(f"hps ({version})")
    assert f"hps_{version}_" in read("docs/install.md")
    assert hps.ctl("--version").stdout == f"hpsctl {version}\n"


@pytest.fixture
def unit(tmp_path):
    """The built unit, for the hpsd of the build folder."""
    path = tmp_path / "hpsd.service"
    built = (BUILD / "packaging/hpsd.service").read_text()
    path.write_text(re.sub(r'(?<=")/[^"]*/hpsd(?=")', str(HPSD), built))
    return path


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_finds_no_fault_in_the_unit(unit):
    def complaints(path):
        done = subprocess.run(
            ["systemd-analyze", "verify", "--man=no", path], capture_output=True, text=True
        )
        return [line for line in (done.stdout + done.stderr).splitlines() if path.name in line]

    faulty = unit.with_name("faulty.service")
    faulty.write_text(unit.read_text().replace("KillMode=process", "KillMode=proces"))
    if not complaints(faulty):
        pytest.skip("systemd-analyze cannot check units here")
    assert complaints(unit) == []


def test_a_restart_as_the_unit_asks_leaves_trials_running(stopped, unit):
    """It does what systemd would: KillMode=process means SIGTERM to the main process alone."""
    settings = dict(re.findall(r"^(\w+)=(.*)", unit.read_text(), re.M))
    assert settings["KillMode"] == "process" and not {"ExecStop", "KillSignal"} & set(settings)

    @contextmanager
    def service():
        with subprocess.Popen(shlex.split(settings["ExecStart"]), env=stopped.env) as main:
            try:
                stopped.run(*shlex.split(settings["ExecStartPost"]))
                stopped.connection = stopped.connect()
                assert stopped.call("daemon.status")["pid"] == main.pid
                yield stopped
            finally:
                stopped.disconnect()
                main.terminate()
        assert main.returncode == 0

    script = "echo $$ >>pid; until [ -e go ]; do sleep 0.02; done; echo loss=1"
    with service() as hps:
        hps.create(**shell(script, budget={"trials": 1}))
        pid = hps.await_number("pid")
    assert is_alive(pid)
    with service() as hps:
        (hps.root / "go").touch()
        assert hps.wait()["counts"]["complete"] == 1 and hps.await_number("pid") == pid


def test_the_python_package_installs_whole(hps):
    pytest.importorskip("pip")
    pytest.importorskip("wheel")
    source = shutil.copytree(ROOT / "client/python", hps.root / "source")
    pip = [
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-build-isolation",
        "--no-deps",
        "--no-compile",
    ]
    hps.run(sys.executable, *pip, "--target", "site", source)
    site = hps.root / "site"
    assert (site / "hps/py.typed").exists() and (site / "hps/optuna/sampler.py").exists()
    assert (site / f"hps-{hps.call('daemon.status')['version']}.dist-info").exists()
    hps.run(sys.executable, "-S", "-c", "import hps; hps.list_studies()", cwd=site)
