"""Failing, full and damaged disks and databases."""

import mmap
import os
import shutil
import sqlite3
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import pytest
from harness import (
    BUILD,
    CONFLICT,
    FAILED,
    HPSD,
    ROOT,
    UNIT,
    Daemon,
    RpcError,
    eventually,
    is_alive,
    shell,
)

sys.path.insert(0, str(ROOT / "client/python"))
import hps as package  # noqa: E402


def test_each_write_and_sync_fails_in_turn(stopped):
    hps, counter = stopped, stopped.root / "countdown"
    counter.write_bytes(bytes(8))
    preload = [f"LD_PRELOAD={BUILD}/tests/libfaults.so", f"HPS_FAULTS={counter}"]
    hps.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
    hps.start(prefix=["env", *preload])
    refusals, expected = [], {}

    def persist(method, **params):
        def state():
            return [study | {"seconds": 0} for study in hps.call("study.list")["studies"]]

        before = state()
        try:
            return hps.call(method, **params)
        except RpcError as error:
            assert error.code == FAILED and "hps.db" in str(error)
            refusals.append(method)
            assert state() == before
            return hps.call(method, **params)

    with counter.open("r+b") as file, mmap.mmap(file.fileno(), 8) as countdown:
        for nth in range(1, 1000):
            countdown[:] = struct.pack("q", nth)
            name = f"s{nth}"
            persist("study.create", spec={"name": name, "parameters": {"x": UNIT}, "max_steps": 9})
            persist("trial.enqueue", study=name, params={})
            persist("trial.ask", study=name)
            persist("trial.report", study=name, trial=0, step=1, value=2)
            persist("trial.tell", study=name, trial=0, value=nth)
            persist("study.cancel", study=name)
            expected[name] = hps.trial(0, name)
            if struct.unpack("q", countdown)[0] > 0:
                break
        countdown[:] = bytes(8)
    assert len(set(refusals)) == 6
    hps.crash()
    hps.start()
    assert {name: hps.trial(0, name) for name in expected} == expected
    assert all(len(trial["reports"]) == 1 for trial in expected.values())
    assert hps.sql("PRAGMA integrity_check") == [("ok",)]


@contextmanager
def daemon_on(tmp_path, *mount):
    """A daemon whose state lies on the file system that the command mounts."""
    disk = tmp_path / "disk"
    disk.mkdir()
    if os.geteuid() or not shutil.which(mount[0]) or subprocess.run([*mount, disk]).returncode:
        pytest.skip(f"needs root, and {mount[0]}")
    try:
        with closing(Daemon(tmp_path, disk / "state")) as daemon:
            yield daemon.start()
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.fixture
def small_disk(tmp_path, no_sanitizer_reports):
    with daemon_on(tmp_path, "mount", "-t", "tmpfs", "-o", "size=8m", "none") as daemon:
        yield daemon


def test_a_network_file_system_is_used_without_shared_memory_and_by_one_host(tmp_path):
    """FUSE stands in for NFS: hps treats the two alike."""
    (tmp_path / "server").mkdir()
    with daemon_on(tmp_path, "bindfs", tmp_path / "server") as hps:
        hps.create(**shell("echo loss=$1", budget={"trials": 3}))
        assert hps.wait()["counts"]["complete"] == 3 and not (hps.folder / "hps.db-shm").exists()
        hps.crash()
        assert len(hps.start().trials()) == 3
        hps.stop()
        (hps.folder / "hpsd.lock").write_text("login-7\n")
        assert "host login-7" in hps.run(HPSD, "start", check=False).stderr
        (hps.folder / "hpsd.lock").unlink()


def fill_disk(hps):
    filler = hps.folder.parent / "filler"
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        while file.write(bytes(4096)):
            pass
    return filler


def test_work_goes_on_once_a_full_disk_has_room(small_disk):
    hps = small_disk
    script = "echo $1 >>starts; echo $$ >pid; while [ ! -e go ]; do sleep 0.02; done; yes loss=1 | head -n 900"
    hps.create(**shell(script, "{trial}", parallel=1, budget={"trials": 3}))
    hps.create("asked")
    pid, told = hps.await_number("pid"), []
    filler = fill_disk(hps)
    with pytest.raises(RpcError, match="disk is full"):
        for _ in range(1000):
            told += hps.optimize(lambda x: x, 1, "asked")
    (hps.root / "go").touch()
    eventually(lambda: not is_alive(pid) and "disk is full" in (hps.study()["reason"] or ""))
    assert hps.study("asked")["counts"]["complete"] == len(told)

    filler.unlink()
    assert hps.wait()["counts"]["complete"] == 3
    assert (hps.root / "starts").read_text() == "0\n1\n2\n"
    told += hps.optimize(lambda x: x, 1, "asked")
    hps.restart()
    assert [trial for trial in hps.trials("asked") if trial["state"] == "complete"] == told


def test_a_python_result_waits_for_room(small_disk, caplog):
    study = package.create_study("s", {"x": UNIT}, folder=small_disk.folder)
    trial, filler = study.ask(), fill_disk(small_disk)
    with ThreadPoolExecutor() as pool:
        told = pool.submit(trial.tell, 1)
        eventually(lambda: told.done() or "disk is full" in caplog.text)
        filler.unlink()
        assert told.result()["state"] == "complete"


def test_a_python_result_that_finds_no_room_is_no_failure_of_its_values(small_disk):
    study = package.create_study("s", {"x": UNIT}, folder=small_disk.folder)
    study.connection.patience = 0
    with pytest.raises(package.Unavailable, match="disk is full"), study.ask() as trial:
        filler = fill_disk(small_disk)
        try:
            trial.tell(1)
        finally:
            filler.unlink()
    assert small_disk.trial(0)["state"] == "cancelled"


def execute(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def scribble(path, offset):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 4096)


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda path: scribble(path, 0), "damaged"),
        (lambda path: scribble(path, path.stat().st_size - 4096), "damaged"),
        (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged"),
        (lambda path: execute(path, "UPDATE studies SET spec = '{'"), "damaged"),
        (lambda path: execute(path, "PRAGMA user_version = 999"), "newer"),
        (lambda path: execute(path, "PRAGMA application_id = 0"), "not an hps database"),
    ],
)
def test_a_bad_database_is_refused_and_left_untouched(hps, spoil, complaint):
    hps.create(sampler="random")
    hps.optimize(lambda x: x, 100)
    hps.stop()
    path = hps.folder / "hps.db"
    spoil(path)
    before = path.read_bytes()
    refused = hps.run(HPSD, "start", check=False)
    assert refused.returncode == 1 and str(path) in refused.stderr and complaint in refused.stderr
    assert path.read_bytes() == before


def test_damaged_values_of_a_trial_are_neither_sent_nor_learnt_from(hps):
    hps.create()
    hps.optimize(lambda x: x, 3)
    hps.stop()
    execute(hps.folder / "hps.db", """UPDATE trials SET params = '{"x":' WHERE trial = 1""")
    hps.start()
    for method in "trial.list", "trial.ask":
        with pytest.raises(RpcError, match='damaged: a stored "params"'):
            hps.call(method, study="s")


def test_a_burst_of_writes_leaves_no_lock_behind(hps):
    hps.create(sampler="random")
    for number in range(5):
        hps.optimize(lambda x: x, 20)
        hps.call("daemon.backup", path=str(hps.root / f"{number}.db"))
        hps.optimize(lambda x: x, 20)
        execute(hps.folder / "hps.db", "BEGIN IMMEDIATE; ROLLBACK")
    assert hps.study()["counts"]["complete"] == 200


def test_a_backup_is_whole_and_private(hps):
    hps.create()
    told = hps.optimize(lambda x: x, 5)
    restored = Daemon(hps.root, hps.root / "restored")
    restored.folder.mkdir()
    copy = restored.folder / "hps.db"
    hps.ctl("backup", copy)
    with pytest.raises(RpcError, match="exists") as refusal:
        hps.call("daemon.backup", path=str(copy))
    assert refusal.value.code == CONFLICT
    assert copy.stat().st_mode & 0o077 == 0
    with closing(restored):
        assert restored.start().trials() == told


@pytest.mark.parametrize("removed", [".", "hps.db", "hpsd.lock"])
def test_a_daemon_whose_state_is_removed_stops_with_its_trials(hps, removed):
    hps.create(**shell("echo $$ >pid; sleep 999", parallel=1))
    trial = hps.await_number("pid")
    hps.run("rm", "-r", hps.folder / removed, check=False)
    eventually(lambda: not is_alive(hps.pid) and not is_alive(trial))
    hps.disconnect()
    assert len(hps.start().call("study.list")["studies"]) == (removed == "hpsd.lock")
