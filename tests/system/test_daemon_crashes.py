"""kill -9 at random moments. HPS_CRASHES=1000 runs the long version."""

import json
import os
import random
import re
import signal
import subprocess
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import pytest
from harness import HPSD, RpcError, eventually, is_alive, parent_of, shell

CRASHES = int(os.environ.get("HPS_CRASHES", 12))
AWAIT_GO = "echo $$ >pid; while [ ! -e go ]; do sleep 0.02; done; echo loss=1"

# A GPU is a lock, so that two trials on one would be noticed, and a dead one gives it up.
TRIAL = """
    exec 9>gpu$CUDA_VISIBLE_DEVICES; flock -n 9 || echo $1 >>shared
    echo $1 >>starts; echo loss=9; sleep 0.0$(($1 % 7)); echo loss=$2"""


def ask_and_tell(hps, stop, asked, told):
    while not stop.is_set():
        try:
            with closing(hps.connect()) as connection:
                while not stop.is_set():
                    trial = connection.call("trial.ask", study="asked")
                    number, x = trial["trial"], trial["params"]["x"]
                    asked.append(number)
                    connection.call("trial.tell", study="asked", trial=number, value=x)
                    told[number] = x
                    time.sleep(0.002)
        except OSError:
            time.sleep(0.01)


def sessions():
    """Each living process and its session."""
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if is_alive(pid := int(entry.name)):
                yield pid, os.getsid(pid)


def supervisors(hps):
    # Its children bear its name too, until they become the command.
    for pid in (pid for pid, session in sessions() if pid == session):
        with suppress(OSError):
            words = Path(f"/proc/{pid}/cmdline").read_text(errors="replace").split("\0")
            if words[0].endswith("hps-supervisor") and words[1].startswith(str(hps.folder)):
                yield pid


def kill_supervised(supervisor):
    """Ends a supervisor's whole session, so that none of it gets to note the end of the rest."""
    os.kill(supervisor, signal.SIGSTOP)
    while members := [pid for pid, session in sessions() if session == supervisor]:
        for pid in members:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def reuse_pids(journal, bystander, changed):
    """Makes a journal name the bystander's pid, in another boot or with another start."""
    start = int(Path(f"/proc/{bystander}/stat").read_text().split()[21])
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    old = {"pid": bystander, "start": start, "boot": boot}
    old[changed] = {"boot": "an earlier boot", "start": start - 1}[changed]
    text = journal.read_text()
    for role in ("supervisor", "leader"):
        text = re.sub(f'^{{"{role}":.*', json.dumps({role: old}), text, flags=re.MULTILINE)
    journal.write_text(text)


@pytest.fixture
def bystander():
    with subprocess.Popen(["sleep", "9999"], start_new_session=True) as process:
        yield process
        process.kill()


def reboot(hps, bystander, rng):
    """Leaves what would be left had the machine gone down with the daemon."""
    while found := list(supervisors(hps)):
        for pid in found:
            with suppress(ProcessLookupError):
                kill_supervised(pid)
    for (folder,) in hps.sql("SELECT folder FROM attempts"):
        with suppress(FileNotFoundError):
            reuse_pids(hps.folder / folder / "journal", bystander, rng.choice(["boot", "start"]))


@pytest.mark.parametrize("victim", ["daemon", "supervisors", "machine"])
def test_nothing_is_lost_or_run_twice(stopped, bystander, victim):
    may_lose = victim != "daemon"
    hps, rng = stopped.start("--cpus", "3", "--gpus", "0,1"), random.Random(1)
    hps.create("asked", sampler="random")
    hps.create(**shell(TRIAL, "{trial}", "{x}", retries=1000 * may_lose, budget={"trials": 10**6}))
    stop, asked, told = threading.Event(), [], {}
    clients = [
        threading.Thread(target=ask_and_tell, args=(hps, stop, asked, told)) for _ in range(3)
    ]
    for client in clients:
        client.start()
    try:
        for _ in range(CRASHES):
            time.sleep(rng.uniform(0, 0.08))
            for pid in supervisors(hps) if victim == "supervisors" else ():
                with suppress(ProcessLookupError):
                    os.kill(pid, rng.choice([0, signal.SIGKILL]))
            time.sleep(rng.uniform(0, 0.02))
            hps.crash()
            if victim == "machine":
                reboot(hps, bystander.pid, rng)
            status = hps.start().call("daemon.status")
            assert status["cpus"]["used"] == status["gpus"]["used"] <= 2
        eventually(lambda: told and hps.study()["counts"]["complete"])
    finally:
        stop.set()
        for client in clients:
            client.join()
    hps.call("study.update", study="s", spec=hps.study()["spec"] | {"budget": {"trials": 1}})
    assert hps.wait()["state"] == "done"

    stored = hps.trials("asked")
    assert len(asked) == len(set(asked))
    assert all(stored[number]["value"] == x for number, x in told.items())
    trials = hps.trials()
    assert all((t["state"], t["value"]) == ("complete", t["params"]["x"]) for t in trials)
    starts = Counter(map(int, (hps.root / "starts").read_text().split()))
    assert all(1 <= starts[t["trial"]] <= 1 + t["lost"] for t in trials)
    assert bystander.poll() is None
    assert may_lose or not any(t["lost"] for t in trials)
    assert not (hps.root / "shared").exists()
    assert hps.sql("PRAGMA integrity_check") == [("ok",)]
    assert hps.sql("SELECT count(*) FROM attempts") == [(0,)]
    assert hps.study("asked")["counts"]["complete"] == sum(t["state"] == "complete" for t in stored)
    eventually(lambda: not list(supervisors(hps)))


@pytest.mark.parametrize("changed", ["boot", "start"])
def test_after_a_reboot_reused_pids_are_left_alone(hps, bystander, changed):
    hps.create(**shell(AWAIT_GO, budget={"trials": 1}))
    pid = hps.await_number("pid")
    journal = Path(hps.trial(0)["dir"]).parent / "journal"
    eventually(lambda: "leader" in journal.read_text())
    hps.crash()
    kill_supervised(parent_of(pid))
    reuse_pids(journal, bystander.pid, changed)
    assert journal.read_text().count(f'"pid": {bystander.pid},') == 2
    journal.write_text(journal.read_text() + '{"report":{"st\0\0\0')
    (hps.root / "go").touch()
    assert hps.start().wait()["counts"]["complete"] == 1
    assert bystander.poll() is None and hps.trial(0)["lost"] == 1


def test_a_start_that_never_came_uses_no_retry_however_often_the_daemon_dies(hps):
    hps.create(**shell(AWAIT_GO, retries=0, budget={"trials": 1}))
    pid, folder = hps.await_number("pid"), Path(hps.trial(0)["dir"]).parent
    hps.crash()
    kill_supervised(parent_of(pid))
    hps.sql("VACUUM INTO ?", str(hps.root / "before"))
    for name in ("claim", "journal"):
        (folder / name).unlink()
    (hps.root / "go").touch()
    assert hps.start().wait()["counts"]["complete"] == 1
    # As if that daemon had died between giving the attempt up and committing so.
    hps.stop()
    (hps.root / "before").replace(hps.folder / "hps.db")
    assert hps.start().wait()["counts"]["complete"] == 1


def test_daemons_that_race_for_a_folder_leave_one(stopped):
    for _ in range(CRASHES):
        racers = [
            subprocess.Popen([HPSD, "start"], env=stopped.env, stdout=subprocess.PIPE, text=True)
            for _ in range(4)
        ]
        said = [racer.communicate()[0] for racer in racers]
        assert [racer.returncode for racer in racers] == [0] * 4
        assert sum("already" in line for line in said) == 3
        stopped.start().crash()


@pytest.mark.parametrize("method", ["study.cancel", "study.delete"])
def test_a_crash_in_the_middle_of_ending_a_study(hps, method):
    rng = random.Random(2)
    for number in range(CRASHES):
        name = f"s{number}"
        hps.create(name, **shell(f"echo $$ >{name}; exec sleep 999", budget={"trials": 1}))
        pid, folder = hps.await_number(name), Path(hps.trial(0, name)["dir"])
        hps.connection.send(method, study=name)
        time.sleep(rng.uniform(0, 0.03) ** 2 * 10)
        hps.crash()
        hps.start()
        with suppress(RpcError):
            if hps.study(name)["state"] == "running":
                assert is_alive(pid)
                hps.call(method, study=name)
        eventually(
            lambda pid=pid: not is_alive(pid) and not hps.call("daemon.status")["cpus"]["used"]
        )
        if method == "study.delete":
            eventually(lambda: hps.sql("SELECT count(*) FROM studies") == [(0,)])
            assert not folder.parent.parent.exists()
        else:
            assert hps.trial(0, name)["state"] == "cancelled"


def test_a_folder_that_another_host_has_is_refused_by_name(hps):
    (hps.folder / "hpsd.lock").write_text("login-7\n")
    refused = hps.run(HPSD, "start", check=False)
    assert refused.returncode == 1 and "host login-7" in refused.stderr
    hps.crash()
    assert "host login-7" in hps.ctl("status", check=False).stderr
    assert hps.start().call("daemon.status")["studies"] == 0
