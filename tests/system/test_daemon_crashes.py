"""kill -9 at random moments. HPS_CRASHES=1000 runs the long version."""

import json
import os
import random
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


def supervisors(hps):
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            words = (entry / "cmdline").read_text(errors="replace").split("\0")
            is_ours = words[0].endswith("hps-supervisor") and words[1].startswith(str(hps.folder))
            # Its children bear its name too, until they become the command.
            if is_ours and os.getsid(pid := int(entry.name)) == pid:
                yield pid


@pytest.mark.parametrize("supervisors_too", [False, True])
def test_nothing_is_lost_or_run_twice(stopped, supervisors_too):
    hps, rng = stopped.start("--cpus", "3", "--gpus", "0,1"), random.Random(1)
    hps.create("asked", sampler="random")
    hps.create(
        **shell(TRIAL, "{trial}", "{x}", retries=1000 * supervisors_too, budget={"trials": 10**6})
    )
    stop, asked, told = threading.Event(), [], {}
    clients = [
        threading.Thread(target=ask_and_tell, args=(hps, stop, asked, told)) for _ in range(3)
    ]
    for client in clients:
        client.start()
    try:
        for _ in range(CRASHES):
            time.sleep(rng.uniform(0, 0.08))
            for pid in supervisors(hps) if supervisors_too else ():
                with suppress(ProcessLookupError):
                    os.kill(pid, rng.choice([0, signal.SIGKILL]))
            time.sleep(rng.uniform(0, 0.02))
            hps.crash()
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
    assert supervisors_too or not any(t["lost"] for t in trials)
    assert not (hps.root / "shared").exists()
    assert hps.sql("PRAGMA integrity_check") == [("ok",)]
    assert hps.sql("SELECT count(*) FROM attempts") == [(0,)]
    assert hps.study("asked")["counts"]["complete"] == sum(t["state"] == "complete" for t in stored)
    eventually(lambda: not list(supervisors(hps)))


@pytest.mark.parametrize("changed", ["boot", "start"])
def test_after_a_reboot_reused_pids_are_left_alone(hps, changed):
    hps.create(**shell(AWAIT_GO, budget={"trials": 1}))
    pid = hps.await_number("pid")
    journal = Path(hps.trial(0)["dir"]).parent / "journal"
    eventually(lambda: "leader" in journal.read_text())
    hps.crash()
    os.kill(parent_of(pid), signal.SIGKILL)
    os.killpg(pid, signal.SIGKILL)

    with subprocess.Popen(["sleep", "999"], start_new_session=True) as bystander:
        start = int(Path(f"/proc/{bystander.pid}/stat").read_text().split()[21])
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        old = {"pid": bystander.pid, "start": start, "boot": boot}
        old[changed] = {"boot": "an earlier boot", "start": start - 1}[changed]
        lines = [json.dumps({role: old}) for role in ("supervisor", "leader")]
        journal.write_text("\n".join(lines) + '\n{"report":{"st\0\0\0')
        (hps.root / "go").touch()
        study = hps.start().wait()
        survived = bystander.poll() is None
        bystander.kill()
    assert survived and study["counts"]["complete"] == 1 and hps.trial(0)["lost"] == 1


def test_a_start_that_never_came_uses_no_retry_however_often_the_daemon_dies(hps):
    hps.create(**shell(AWAIT_GO, retries=0, budget={"trials": 1}))
    pid, folder = hps.await_number("pid"), Path(hps.trial(0)["dir"]).parent
    hps.crash()
    os.kill(parent_of(pid), signal.SIGKILL)
    os.killpg(pid, signal.SIGKILL)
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
    for _ in range(max(2, CRASHES // 20)):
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
    for number in range(max(4, CRASHES // 20)):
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
