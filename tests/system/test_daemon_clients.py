"""The protocol, unruly clients, privacy, and hpsd's command line."""

import json
import os
import resource
import signal
import socket
import stat
import subprocess
from contextlib import ExitStack, closing, suppress

import pytest
from harness import HPSD, INVALID, UNIT, Daemon, eventually, is_alive, shell

STATUS = {"jsonrpc": "2.0", "id": 1, "method": "daemon.status"}


def converse(hps, text):
    """All replies to some bytes, after which the client stops writing."""
    with closing(hps.connect()) as connection:
        with suppress(BrokenPipeError, ConnectionResetError):
            connection.socket.sendall(
                text if isinstance(text, bytes) else json.dumps(text).encode()
            )
            connection.socket.shutdown(socket.SHUT_WR)
        replies = []
        with suppress(ConnectionError):
            while True:
                replies.append(connection.receive())
        return replies


@pytest.mark.parametrize(
    ("request_", "code", "words"),
    [
        (b'{"jsonrpc": "2.0", "meth', -32700, "not valid JSON"),
        (b"\xff\xfe\0\n", -32700, "not valid JSON"),
        (b'{"value": NaN}', -32700, "send null"),
        (b"[" * 100000, -32700, "depth"),
        (b" " * (17 << 20), -32600, "16 MiB"),
        ([], -32600, "batch"),
        (7, -32600, "jsonrpc"),
        (STATUS | {"params": {"a": json.loads("[" * 70 + "]" * 70)}}, -32600, "nested"),
        (STATUS | {"method": "study.bset"}, -32601, '"study.best"'),
        (STATUS | {"params": [1]}, INVALID, "by name"),
        (STATUS | {"method": "study.get", "params": {"stduy": "s"}}, INVALID, '"study"'),
        (STATUS | {"method": "study.get", "params": {"study": 1}}, INVALID, "study: expected"),
    ],
    ids=range(12),
)
def test_bad_requests_are_named(hps, request_, code, words):
    [reply] = converse(hps, request_)
    assert reply["error"]["code"] == code and words in reply["error"]["message"]
    assert hps.call("study.list") == {"studies": []}


def test_batches_notifications_and_pipelining(hps):
    hps.create(sampler="random")
    ask = {"jsonrpc": "2.0", "method": "trial.ask", "params": {"study": "s"}}
    [[first, second]] = converse(hps, [ask, ask | {"id": "a"}, 5])
    assert (first["id"], first["result"]["trial"], second["id"]) == ("a", 1, None)
    lines = "\r\n\n".join(json.dumps(ask | {"id": n}) for n in range(300))
    replies = converse(hps, lines.encode())
    assert [(r["id"], r["result"]["trial"]) for r in replies] == [(n, n + 2) for n in range(300)]


def test_clients_that_leave_or_stall_harm_nobody(hps):
    hps.create()
    for method in ("trial.ask", "study.watch", "trial.list", "study.importance") * 5:
        with closing(hps.connect()) as hasty:
            hasty.send(method, study="s")
    with closing(hps.connect()) as slow:
        slow.socket.sendall(b'{"jsonrpc": "2.0", "id": 1, ')
        assert len(hps.optimize(lambda x: x, 3)) == 3
        slow.socket.sendall(b'"method": "daemon.status"}\n')
        assert slow.receive()["result"]["studies"] == 1


def test_a_watcher_that_never_reads_is_cut_off(hps):
    hps.create(parameters={"x": UNIT, "ballast": ["b" * 100000]}, sampler="random")
    with closing(hps.connect()) as watcher:
        watcher.call("study.watch", study="s")
        hps.optimize(lambda **params: 1, 60)
        assert 0 < len(watcher.lines.read()) < 2 << 20


def test_a_client_that_never_reads_does_not_hold_up_a_stop(hps):
    hps.create(parameters={"ballast": ["b" * 100000]})
    with closing(hps.connect()) as deaf:
        for _ in range(200):
            deaf.send("study.get", study="s")
        hps.call("daemon.status")
        hps.stop()
    assert not is_alive(hps.pid)


def test_thousands_of_connections_ask_at_once(hps):
    hps.create(parameters={"n": {"type": "int", "low": 0, "high": 999999}}, sampler="random")
    hps.call("trial.add", study="s", trials=[{"params": {"n": 0}, "value": 0}] * 5000)
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 4096), hard))
    with ExitStack() as stack:
        crowd = [stack.enter_context(closing(hps.connect())) for _ in range(3000)]
        os.kill(hps.pid, signal.SIGSTOP)
        for connection in crowd:
            connection.send("trial.ask", study="s")
        os.kill(hps.pid, signal.SIGCONT)
        assert len({connection.receive()["result"]["trial"] for connection in crowd}) == 3000


def test_clients_cannot_take_the_last_descriptors(stopped):
    hps = stopped.start(prefix=["prlimit", "--nofile=80:80"])
    with ExitStack() as stack:
        crowd = [stack.enter_context(closing(hps.connect())) for _ in range(100)]
        assert "too many connections" in crowd[-1].receive()["error"]["message"]
        hps.create(**shell("echo loss=1", budget={"trials": 4}))
        assert hps.wait()["counts"]["complete"] == 4
    eventually(lambda: "result" in converse(hps, STATUS)[0])


def test_large_unfinished_requests_share_one_limit(hps):
    with ExitStack() as stack:
        crowd = [stack.enter_context(closing(hps.connect())) for _ in range(12)]
        with pytest.raises(ConnectionError):
            for connection in crowd:
                connection.socket.sendall(b" " * (15 << 20))
        assert hps.call("daemon.status")["pid"] == hps.pid


def test_the_state_is_private_whatever_the_umask(stopped):
    stopped.folder.mkdir()
    stopped.folder.chmod(0o777)
    hps = stopped.start(prefix=["sh", "-c", 'umask 0; exec "$@"', "sh"])
    hps.create(**shell("echo loss=1", budget={"trials": 1}))
    hps.wait()
    paths = [hps.folder, *hps.folder.rglob("*")]
    assert len(paths) > 10 and not [path for path in paths if path.stat().st_mode & 0o077]


@pytest.mark.parametrize("mode", [0o777, 0o1777])
def test_a_shared_folder_is_refused_and_left_as_it_is(stopped, mode):
    stopped.folder.mkdir()
    (stopped.folder / "theirs").touch()
    stopped.folder.chmod(mode)
    refused = stopped.run(HPSD, "start", check=False)
    assert refused.returncode == 1 and "shared with other users" in refused.stderr
    assert stat.S_IMODE(stopped.folder.stat().st_mode) == mode
    assert os.listdir(stopped.folder) == ["theirs"]


def test_the_environment_is_shown_nowhere(hps):
    hps.env["TOKEN"] = secret = "s3cr3t-of-the-user"
    hps.create(**shell('test -n "$TOKEN" && echo loss=1', budget={"trials": 2}))
    assert hps.wait()["counts"]["complete"] == 2
    hps.ctl("report", "s", "-o", "report.html")
    shown = [hps.study(), hps.trial(0), hps.call("study.list"), hps.call("daemon.status")]
    shown += [hps.ctl("trials", "s", "--csv").stdout, hps.sql("SELECT * FROM studies, trials")]
    files = [path for path in hps.root.rglob("*") if path.is_file() and "hps.db" not in path.name]
    assert secret not in repr(shown + [path.read_bytes() for path in files])


def test_names_and_values_stay_text(hps):
    name, value = "../../x'; DROP TABLE trials; -- $(touch y)", "../`touch z`\n%s"
    hps.create(name, **shell("echo loss=1", parameters={"x": [value]}))
    hps.wait(name)
    assert hps.sql("SELECT study, params ->> 'x' FROM results") == [(name, value)]
    assert os.listdir(hps.root) == ["state"] and os.listdir(hps.folder / "trials")[0].startswith(
        "1-"
    )


def test_start_status_and_stop(stopped):
    def hpsd(*arguments):
        done = stopped.run(HPSD, *arguments, check=False)
        return done.returncode, done.stdout + done.stderr

    assert hpsd("status")[0] == 1 and "hpsd start" in hpsd("status")[1]
    stopped.start()
    assert hpsd("start") == (
        0,
        f"hpsd is already running in {stopped.folder}, as process {stopped.pid}\n",
    )
    assert hpsd("status")[0] == 0
    assert hpsd("stop")[0] == 0 and not is_alive(stopped.pid) and hpsd("stop")[0] == 0
    for wrong in (
        ["strat"],
        ["start", "--cpus", "0"],
        ["start", "--gpus", "0,0"],
        ["stop", "--cpus", "1"],
        [],
    ):
        assert hpsd(*wrong)[0] == 2


def test_the_foreground_and_a_long_path(tmp_path):
    hps = Daemon(tmp_path, tmp_path / ("long " * 40) / "state")
    with subprocess.Popen(
        [HPSD, "start", "--foreground"], env=hps.env, stdout=subprocess.PIPE
    ) as daemon:
        try:
            assert b"running" in daemon.stdout.readline()
            assert json.loads(hps.ctl("status", "--json").stdout) == {"studies": []}
        finally:
            daemon.terminate()
    assert daemon.returncode == 0 and not (hps.folder / "hpsd.sock").exists()
