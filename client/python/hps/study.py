"""A study in the daemon: making one, driving it, and reading its results."""

import os
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from numbers import Real
from typing import Any

from hps.connection import Connection, Folder
from hps.errors import InvalidInput, NotFound
from hps.optimize import Catch, Optimization
from hps.trial import Record, Result, Trial, result_fields

_POLL_SECONDS = 0.1
_ROW_FIELDS = ("trial", "state", "seconds", "step", "feasible", "error")


class Study:
    """A handle: all state is in the daemon, so any number of processes may share a study."""

    def __init__(self, name: str, connection: Connection) -> None:
        self.name = name
        self.connection = connection

    def __repr__(self) -> str:
        return f"<hps.Study {self.name!r} in {self.connection.folder}>"

    def call(self, method: str, /, **params: Any) -> Any:
        """Calls a method of the socket API about this study."""
        return self.connection.call(method, study=self.name, **params)

    def ask(self) -> Trial:
        """The next trial. Raises `StudyOver` once the budget is used up."""
        token = os.urandom(12).hex()
        return Trial(self.connection, self.name, self.call("trial.ask", token=token), token)

    def optimize(
        self,
        function: Callable[[Trial], Result | None],
        trials: int | None = None,
        *,
        seconds: float | None = None,
        jobs: int = 1,
        catch: Catch = (),
    ) -> None:
        """Calls `function` on trials until `trials`, `seconds` or the study's budget is used up.

        An exception fails its trial and, unless it is one of `catch`, is raised here. `jobs` is a
        number of threads. Each trial is logged to "hps", at the level INFO.
        """
        Optimization(self, function, trials, seconds, catch).run(jobs)

    def enqueue(self, params: Mapping[str, Any]) -> Record:
        """Makes these values the next trial; the sampler fills in any others."""
        record: Record = self.call("trial.enqueue", params=dict(params))
        return record

    def add(self, params: Mapping[str, Any], result: Result) -> int:
        """Records a result that was obtained elsewhere, and returns its trial's number."""
        trial = {"params": dict(params), **result_fields(result)}
        return int(self.call("trial.add", trials=[trial])["first"])

    def status(self) -> dict[str, Any]:
        """The study's `state`, `counts`, `budget`, `spec` and more."""
        return dict(self.call("study.get"))

    def wait(self) -> dict[str, Any]:
        """Returns the status once the study has ended."""
        while (status := self.status())["state"] in ("running", "paused"):
            time.sleep(_POLL_SECONDS)
        return status

    def best(self, limit: int | None = None) -> list[Record]:
        """The best trial, or `limit` of them; for several objectives, the Pareto set."""
        return list(self.call("study.best", limit=limit)["trials"])

    @property
    def best_trial(self) -> Record:
        best = self.best()
        if not best:
            raise NotFound(f"{self.name} has no complete, feasible trial")
        if isinstance(best[0]["value"], list):
            raise InvalidInput(f"{self.name} has several objectives: choose among best()")
        return best[0]

    @property
    def best_params(self) -> dict[str, Any]:
        return self.best_trial["params"]

    @property
    def best_value(self) -> float:
        return float(self.best_trial["value"])

    def trials(self, state: str | None = None) -> Iterator[Record]:
        """All trials, or those in one state, in order. They are fetched a page at a time."""
        return self._pages(state=state)

    def _pages(self, **query: Any) -> Iterator[Any]:
        after = None
        while page := self.call("trial.list", after=after, **query)["trials"]:
            yield from page
            after = page[-1]["trial"]

    def rows(self) -> list[dict[str, Any]]:
        """A flat row for each trial, for `pandas.DataFrame`, named as in the CSV export."""
        status = self.status()
        goals = {objective["metric"] for objective in status["objectives"]}
        plain_params = status["spec"]["parameters"].keys() - goals
        titles: dict[str, dict[str, str]] = {"metrics": {}, "params": {}}
        taken = {*_ROW_FIELDS, "other"}

        def entitle(group: str, name: str) -> str:
            is_taken = name in taken or (group == "params" and name not in plain_params)
            is_taken |= name.lower().startswith(("params.", "metrics."))
            titles[group][name] = title = f"{group}.{name}" if is_taken else name
            taken.add(title)
            return title

        rows = []
        for trial in self._pages(fields=[*_ROW_FIELDS, "params", "metrics"]):
            row = {"trial": trial["trial"], "state": trial["state"]}
            for group in ("params", "metrics"):
                known = titles[group]
                for name, value in trial[group].items():
                    row[known.get(name) or entitle(group, name)] = value
            for field in _ROW_FIELDS[2:]:
                row[field] = trial.get(field)
            rows.append(row)
        return rows

    def importance(self, metric: str | None = None) -> dict[str, float]:
        """Each parameter's share of the variation in the objective, largest first."""
        result = self.call("study.importance", metric=metric)
        if "warning" in result:
            warnings.warn(result["warning"], stacklevel=2)
        return dict(result["importance"])

    def pause(self) -> None:
        self.call("study.pause")

    def resume(self, trials: int | None = None, seconds: float | None = None) -> None:
        """Goes on, with `trials` and `seconds` added to the budget."""
        self.call("study.resume", trials=trials, seconds=seconds)

    def cancel(self) -> None:
        self.call("study.cancel")

    def delete(self) -> None:
        self.call("study.delete")


def _may_be_range(entry: Any) -> bool:
    """Other libraries take (0.001, 0.1) and (0.001, 0.1, "log-uniform") so; JSON makes a list."""
    match entry:
        case tuple((Real(), _) | (Real(), Real(), str())):
            return True
    return False


def create_study(
    name: str,
    parameters: Mapping[str, Any],
    *,
    goal: str | None = None,
    update: bool = False,
    folder: Folder = None,
    **spec: Any,
) -> Study:
    """Makes a study, or attaches to the one of the same name and content.

    Further keywords are those of space.json. `goal="maximize"` is short for the `objective`. With
    `update`, a study of this name takes on the new content and keeps its history.
    """
    spec |= {"name": name, "parameters": dict(parameters)}
    for key, entry in parameters.items():
        if _may_be_range(entry):
            raise InvalidInput(
                f"parameters.{key}: write hps.Float{entry[:2]} or hps.Int for a range, "
                f"or {list(entry)} for just these values"
            )
    if goal and "objective" in spec:
        raise InvalidInput("goal: put it into the objective")
    if goal:
        spec["objective"] = {"goal": goal}
    study = Study(name, Connection(folder))
    if update and name in list_studies(folder):
        study.call("study.update", spec=spec)
    elif "command" in spec or "trainer" in spec:
        # JSON cannot hold variables that are not UTF-8, which Python spells with surrogates.
        environment = {
            key: value
            for key, value in os.environ.items()
            if (key + value).encode(errors="ignore") == os.fsencode(key + value)
        }
        study.connection.call("study.create", spec=spec, cwd=os.getcwd(), env=environment)
    else:
        study.connection.call("study.create", spec=spec)
    return study


def load_study(name: str, folder: Folder = None) -> Study:
    """A study that is there already."""
    study = Study(name, Connection(folder))
    study.status()
    return study


def list_studies(folder: Folder = None) -> list[str]:
    """The names of all studies, oldest first."""
    return [study["name"] for study in Connection(folder).call("study.list")["studies"]]
