"""The daemon under load, beside Optuna's durable storages. Run it on a quiet machine.

python tests/bench/load.py [PART...]     throughput, commands, million, fit, soak, idle
"""

import json
import os
import selectors
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[2] / os.environ.get("HPS_BUILD", "build")
NAMES = [f"x{i}" for i in range(10)]
SPACE = {name: {"type": "float", "low": 0, "high": 1} for name in NAMES}


class Client:
    def __init__(self, folder: str) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(f"{folder}/hpsd.sock")
        self.lines = self.socket.makefile("rb")

    def send(self, method: str, **params: Any) -> None:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.socket.sendall(json.dumps(request).encode() + b"\n")

    def receive(self) -> Any:
        return json.loads(self.lines.readline())["result"]

    def call(self, method: str, **params: Any) -> Any:
        self.send(method, **params)
        return self.receive()

    def create(self, name: str, **spec: Any) -> None:
        self.call("study.create", spec={"name": name, "parameters": SPACE} | spec)

    def fill(self, study: str, trials: int) -> None:
        for first in range(0, trials, 1000):
            points = [
                {name: hash((n, i)) % 99991 / 99991 for i, name in enumerate(NAMES)}
                for n in range(first, first + 1000)
            ]
            added = [{"params": point, "value": loss(point)} for point in points]
            self.call("trial.add", study=study, trials=added)

    def status(self, field: str) -> int:
        """A number from the daemon's /proc status."""
        status = Path(f"/proc/{self.call('daemon.status')['pid']}/status").read_text()
        return int(status.partition(f"\n{field}:")[2].split()[0])


def loss(point: dict[str, float]) -> float:
    return sum((value - 0.3) ** 2 for value in point.values())


def hpsd(command: str, folder: str) -> None:
    subprocess.run(
        [BUILD / "daemon/hpsd", command, "--dir", folder], check=True, capture_output=True
    )


@contextmanager
def daemon() -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="hps-load-") as folder:
        hpsd("start", folder)
        try:
            yield folder
        finally:
            hpsd("stop", folder)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def ask_and_tell(folder: str, study: str, clients: int, trials: int) -> None:
    """Each client waits for every reply. One process drives all, to leave a core to the daemon."""
    selector = selectors.DefaultSelector()
    for client in [Client(folder) for _ in range(clients)]:
        selector.register(client.socket, selectors.EVENT_READ, client)
        client.send("trial.ask", study=study)
    unasked, untold = trials - clients, trials
    while untold:
        for key, _ in selector.select():
            trial = key.data.receive()
            if trial["state"] == "running":
                key.data.send(
                    "trial.tell", study=study, trial=trial["trial"], value=loss(trial["params"])
                )
                continue
            untold -= 1
            if unasked:
                unasked -= 1
                key.data.send("trial.ask", study=study)


def one_by_one(client: Client, study: str, trials: int) -> None:
    for _ in range(trials):
        trial = client.call("trial.ask", study=study)
        client.call("trial.tell", study=study, trial=trial["trial"], value=loss(trial["params"]))


def optuna_rate(storage: Any, trials: int) -> float:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(storage=storage, sampler=optuna.samplers.RandomSampler())
    space: dict[str, Any] = {name: optuna.distributions.FloatDistribution(0, 1) for name in NAMES}

    def work() -> None:
        for _ in range(trials):
            trial = study.ask(space)
            study.tell(trial, loss(trial.params))

    return trials / seconds(work)


def throughput() -> None:
    from optuna.storages.journal import JournalFileBackend, JournalStorage

    with daemon() as folder:
        journal = optuna_rate(JournalStorage(JournalFileBackend(f"{folder}/optuna.log")), 500)
        sqlite = optuna_rate(f"sqlite:///{folder}/optuna.db", 100)
        print(f"Optuna: {journal:.0f} trials/s on its journal file, {sqlite:.0f} on SQLite")
        client = Client(folder)
        client.create("s", sampler="random")
        rates = {
            "one client": 5000 / seconds(lambda: one_by_one(client, "s", 5000)),
            "32 clients": 20000 / seconds(lambda: ask_and_tell(folder, "s", 32, 20000)),
        }
        for name, rate in rates.items():
            print(f"hps, {name}: {rate:.0f} trials/s, {rate / max(journal, sqlite):.1f}x")


def commands() -> None:
    with daemon() as folder:
        client, objective = Client(folder), {"metric": "loss", "goal": "minimize"}
        client.create(
            "s",
            sampler="random",
            command=["echo", "loss={x0}"],
            objective=objective,
            budget={"trials": 2000},
        )
        while (study := client.call("study.get", study="s"))["state"] == "running":
            time.sleep(0.1)
        print(f"{study['counts']['complete'] / study['seconds']:.0f} short commands/s")


def million() -> None:
    with daemon() as folder:
        client = Client(folder)
        client.create("s", sampler="random")
        print(f"adding a million trials: {seconds(lambda: client.fill('s', 10**6)):.0f} s")
        hpsd("stop", folder)
        print(f"start-up: {1000 * seconds(lambda: hpsd('start', folder)):.0f} ms")

        def run(*arguments: str) -> float:
            command = [BUILD / "client/hpsctl", "--dir", folder, *arguments]
            return seconds(
                lambda: subprocess.run(
                    list(map(str, command)), check=True, stdout=subprocess.DEVNULL
                )
            )

        for name in ("best", "status"):
            print(
                f"hpsctl {name}: {1000 * statistics.median(run(name, 's') for _ in range(21)):.1f} ms"
            )
        elapsed = run("trials", "s", "--csv")
        peak = Client(folder).status("VmHWM") / 1024
        print(f"hpsctl trials --csv: {elapsed:.1f} s, with the daemon at {peak:.0f} MB at most")


def fit() -> None:
    with daemon() as folder:
        asker, other = Client(folder), Client(folder)
        waits = []
        for number in range(20):
            asker.create(study := f"s{number}", sampler="gp")
            asker.fill(study, 1000)
            asker.send("trial.ask", study=study)
            selector = selectors.DefaultSelector()
            selector.register(asker.socket, selectors.EVENT_READ)
            while not selector.select(0.0005):
                waits.append(seconds(lambda: other.call("daemon.status")))
            asker.receive()
        print(
            f"daemon.status during GP fits: at most {1000 * max(waits):.1f} ms in {len(waits)} calls"
        )


def soak() -> None:
    with daemon() as folder:
        client, sizes = Client(folder), []
        client.create("s", sampler="random")
        for _ in range(10):
            ask_and_tell(folder, "s", 8, 10000)
            sizes.append(f"{client.status('VmRSS') / 1024:.1f}")
        print("MB after each 10,000 trials:", *sizes)


def idle() -> None:
    with daemon() as folder:
        client = Client(folder)
        client.create("s", budget={"trials": 100})
        one_by_one(client, "s", 100)
        time.sleep(1)
        threads = Path(f"/proc/{client.call('daemon.status')['pid']}/task")

        def nanoseconds() -> int:
            return sum(int(path.read_text().split()[0]) for path in threads.glob("*/schedstat"))

        time.sleep(0.1)
        before = nanoseconds()
        time.sleep(5)
        print(
            f"idle for 5 s: {nanoseconds() - before} ns of CPU, {client.status('VmRSS') / 1024:.1f} MB"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (throughput, commands, million, fit, soak, idle)}
    for name in sys.argv[1:] or parts:
        parts[name]()
