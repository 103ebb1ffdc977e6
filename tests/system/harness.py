"""The real programs, driven as a user would drive them."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("HPS_BUILD", "build")
HPSD = BUILD / "daemon/hpsd"
HPSCTL = BUILD / "client/hpsctl"
HPSTRAIN = BUILD / "trainer/hpstrain"

INVALID, FAILED, NOT_FOUND, CONFLICT, OVER = -32602, -32000, -32001, -32002, -32003
UNIT = {"type": "float", "low": 0, "high": 1}
LOSS = {"metric": "loss", "goal": "minimize"}


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


class Connection:
    def __init__(self, folder):
        self.socket = socket.socket(socket.AF_UNIX)
        place = os.open(folder, os.O_PATH)
        try:
            self.socket.connect(f"/proc/self/fd/{place}/hpsd.sock")
        except OSError:
            self.socket.close()
            raise
        finally:
            os.close(place)
        self.socket.settimeout(120)
        self.lines = self.socket.makefile("rb")

    def send(self, method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.socket.sendall(json.dumps(request).encode() + b"\n")

    def receive(self):
        line = self.lines.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("hpsd closed the connection")
        return json.loads(line)

    def call(self, method, **params):
        self.send(method, **params)
        reply = self.receive()
        if "error" in reply:
            raise RpcError(reply["error"])
        return reply["result"]

    def close(self):
        self.lines.close()
        self.socket.close()


def eventually(condition, seconds=60):
    """The first true result of `condition`, which may ask for a trial that is yet to be made."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := condition():
                return result
        except RpcError as error:
            if error.code != NOT_FOUND:
                raise
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)


def is_alive(pid):
    """A process shows as a zombie while its last threads still hold its socket and its lock."""
    try:
        stat = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return False
    state, threads = stat[0], int(stat[17])
    return state != "Z" or threads > 1


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def shell(script, *arguments, **rest):
    """A spec whose trials run a shell script, with x as $1 unless there are other arguments."""
    command = ["sh", "-c", script, "sh", *(arguments or ["{x}"])]
    return {"command": command, "objective": LOSS, "sampler": "random"} | rest


class Daemon:
    """An hpsd with a state folder, and a working folder for its trials, under `root`."""

    def __init__(self, root, folder=None):
        self.root = Path(root)
        self.folder = folder or self.root / "state"
        self.env = os.environ | {"HPS_DIR": str(self.folder), "CUDA_VISIBLE_DEVICES": ""}
        self.connection = None
        self.options = ["--cpus", "2"]
        self.prefix = []
        self.pid = None

    def run(self, *command, check=True, **options):
        options = {"cwd": self.root, "env": self.env, "timeout": 300} | options
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
        assert not check or done.returncode == 0, done.stderr
        return done

    def ctl(self, *arguments, **options):
        """Runs hpsctl. Unless check=False, it must succeed."""
        return self.run(HPSCTL, *arguments, **options)

    def start(self, *options, prefix=()):
        self.options = options or self.options
        self.run(*self.prefix, *prefix, HPSD, "start", *self.options)
        self.connection = self.connect()
        self.pid = self.call("daemon.status")["pid"]
        return self

    def stop(self, *options):
        self.run(HPSD, "stop", *options)
        self.disconnect()

    def crash(self):
        os.kill(self.pid, signal.SIGKILL)
        eventually(lambda: not is_alive(self.pid))
        self.disconnect()

    def restart(self, *options):
        self.stop()
        self.start(*options)

    def close(self):
        """Leaves no daemon and no trial behind."""
        with suppress(AssertionError):
            self.run(*self.prefix, HPSD, "start")
        self.stop("--kill-trials")

    def connect(self):
        return Connection(self.folder)

    def disconnect(self):
        if self.connection:
            self.connection.close()
        self.connection = None

    def call(self, method, **params):
        return self.connection.call(method, **params)

    def create(self, name="s", **spec):
        spec = {"name": name, "parameters": {"x": UNIT}} | spec
        return self.call("study.create", spec=spec, cwd=str(self.root), env=self.env)

    def study(self, name="s"):
        return self.call("study.get", study=name)

    def trial(self, number, name="s"):
        return self.call("trial.get", study=name, trial=number)

    def trials(self, name="s"):
        found = []
        while page := self.call("trial.list", study=name, after=len(found) - 1)["trials"]:
            found += page
        return found

    def wait(self, name="s", seconds=120):
        """The study, once it has ended."""
        eventually(lambda: self.study(name)["state"] not in ("running", "paused"), seconds)
        return self.study(name)

    def optimize(self, objective, trials, name="s"):
        told = []
        for _ in range(trials):
            trial = self.call("trial.ask", study=name)
            value = objective(**trial["params"])
            told.append(self.call("trial.tell", study=name, trial=trial["trial"], value=value))
        return told

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.folder / "hps.db")) as database:
            return database.execute(query, values).fetchall()

    def await_number(self, name):
        """The number that a trial writes to a file of its working folder."""
        path = self.root / name
        return int(eventually(lambda: path.exists() and path.read_text().strip()))
