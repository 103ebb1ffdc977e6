"""One way to drive a search, be it hpsd's or Optuna's, and to compare the trials that two need."""

import json
import math
import statistics
import warnings
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

from load import Client
from search_problems import Params, is_active

Curve = list[float]  # the best score after each trial; less is better

OPTUNA_SAMPLERS: dict[str, tuple[str, Params]] = {
    "optuna-tpe": ("TPESampler", {}),
    "optuna-tpe-multivariate": ("TPESampler", {"multivariate": True, "group": True}),
    "optuna-gp": ("GPSampler", {}),
}


class Search(Protocol):
    def ask(self) -> Params: ...

    def tell(self, losses: Sequence[float], excess: Sequence[float] = ()) -> None:
        """Finishes the oldest running trial. An infinite loss makes it a failure."""


class Hps:
    created = 0

    def __init__(
        self, client: Client, objectives: int = 1, constraints: int = 0, **spec: Any
    ) -> None:
        Hps.created += 1
        self.client, self.name = client, f"study-{Hps.created}"
        self.running: list[int] = []
        spec["objective"] = [{"metric": f"m{i}", "goal": "minimize"} for i in range(objectives)]
        spec["constraints"] = [
            {"metric": f"m{objectives + i}", "max": 0} for i in range(constraints)
        ]
        client.create(self.name, **spec)

    def ask(self) -> Params:
        trial = self.client.call("trial.ask", study=self.name)
        self.running.append(trial["trial"])
        return dict(trial["params"])

    def tell(self, losses: Sequence[float], excess: Sequence[float] = ()) -> None:
        metrics = {f"m{i}": value for i, value in enumerate([*losses, *excess])}
        result = {"error": "failed"} if any(map(math.isinf, losses)) else {"metrics": metrics}
        self.client.call("trial.tell", study=self.name, trial=self.running.pop(0), **result)


class Optuna:
    """An ordinal reaches it as an index, so that it sees the order."""

    def __init__(
        self, sampler: str, parameters: Params, seed: int, objectives: int = 1, constraints: int = 0
    ) -> None:
        import optuna

        warnings.simplefilter("ignore")
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        kind, options = OPTUNA_SAMPLERS[sampler]
        if constraints:
            options = options | {"constraints_func": lambda trial: trial.user_attrs["excess"]}
        self.study = optuna.create_study(
            directions=["minimize"] * objectives,
            sampler=getattr(optuna.samplers, kind)(seed=seed, **options),
        )
        self.parameters = parameters
        self.running: list[optuna.Trial] = []

    def ask(self) -> Params:
        trial = self.study.ask()
        self.running.append(trial)
        chosen: Params = {}
        for name, p in self.parameters.items():
            if not is_active(p, chosen):
                continue
            if p["type"] == "float":
                chosen[name] = trial.suggest_float(name, p["low"], p["high"])
            elif p["type"] == "ordinal":
                chosen[name] = p["values"][trial.suggest_int(name, 0, len(p["values"]) - 1)]
            else:
                chosen[name] = trial.suggest_categorical(name, p["values"])
        return chosen

    def tell(self, losses: Sequence[float], excess: Sequence[float] = ()) -> None:
        trial = self.running.pop(0)
        trial.set_user_attr("excess", list(excess))
        self.study.tell(trial, [math.nan if loss == math.inf else loss for loss in losses])


def seed_of(problem: str, repeat: int) -> int:
    return zlib.crc32(problem.encode()) % 10**6 * 1000 + repeat


def recorded(path: Path, problem: str, repeats: int, run: Callable[[int], Any]) -> list[Any]:
    """A peer's runs of a problem. Trial counts do not depend on the machine, so those on file are
    kept, and only what is missing is run."""
    runs = json.loads(path.read_text()) if path.exists() else {}
    while len(runs.setdefault(problem, [])) < repeats:
        runs[problem].append(run(len(runs[problem])))
        path.write_text(json.dumps(runs))
    return list(runs[problem])


def mean(curves: Sequence[Curve]) -> Curve:
    return [statistics.fmean(scores) for scores in zip(*curves, strict=True)]


def gain(ours: Curve, peer: Curve, trials: int) -> float:
    """The trials that the peer took to reach its score at `trials`, over those that we take.
    If we never do, our own last score is the level compared."""
    level = max(peer[trials - 1], ours[-1])
    theirs, mine = (next(n for n, s in enumerate(curve, 1) if s <= level) for curve in (peer, ours))
    return theirs / mine
