"""An Optuna study's twin in the daemon.

Optuna's storage stays the record. Whatever ends up there, also from other workers or from before
the sampler was used, is passed on; so is a trial that did not run with the values it was given.
"""

import contextlib
import os
from collections.abc import Sequence
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState

from hps.connection import Connection
from hps.errors import Conflict, StudyOver
from hps.optuna.space import LearntSpace, whole_point
from hps.study import Study
from hps.trial import Trial, result_fields

CONSTRAINTS = "constraints"  # the system attribute in which Optuna looks for them
_BATCH_VALUES = 20_000  # keeps a request well below the daemon's limit
_MOST_CONSTRAINTS = 32  # the daemon's limit


class TwinPaused(Exception):
    """The user holds the twin, whose name is the argument."""


class TwinEnded(Exception):
    """The user has cancelled the twin or given it a budget, and it has no more trials."""


class Mirror:
    """The twin is made once there is a space to search. `settings` go into its spec."""

    def __init__(
        self,
        study: optuna.Study,
        connection: Connection,
        settings: dict[str, Any],
        constrained: bool,
    ) -> None:
        name = "".join(filter(str.isprintable, study.study_name))[:40]
        goals = [direction.name.lower() for direction in study.directions]
        self.space = LearntSpace()
        self._twin = Study(f"{name}-{os.urandom(3).hex()}", connection)
        self._metrics = [f"values_{i}" for i in range(len(goals))] if goals[1:] else ["value"]
        self._directions = study.directions
        self._is_constrained = constrained
        self._constraints: list[str] = []
        self._asked: dict[int, Trial | None] = {}
        self._known: set[int] = set()
        self._unsent: list[dict[str, Any]] = []
        self._spec: dict[str, Any] | None = None
        objective = [{"metric": m, "goal": g} for m, g in zip(self._metrics, goals, strict=True)]
        self._settings = settings | {
            "name": self._twin.name,
            "pruner": "none",
            "objective": objective,
        }

    def follows(self, study: optuna.Study, running: FrozenTrial) -> bool:
        """False for a new study under the old name, whose trials' numbers start over."""
        return study.directions == self._directions and running.number not in self._known

    def values_for(self, study: optuna.Study, trial: FrozenTrial) -> dict[str, Any]:
        """The daemon's suggestion for a trial. It is empty if the daemon has none."""
        if trial.number not in self._asked:
            for other in study.get_trials(deepcopy=False):
                if other.number not in self._known and other.state.is_finished():
                    self._record(other, other.state, other.values)
            self._flush()
            self._asked[trial.number] = self._ask() if self._spec else None
        asked = self._asked[trial.number]
        return {} if asked is None else asked.params

    def finish(self, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None) -> None:
        self._record(trial, state, values)
        self._flush()

    def _ask(self) -> Trial | None:
        try:
            return self._twin.ask()
        except Conflict:
            if self._twin.status()["state"] == "paused":
                raise TwinPaused(self._twin.name) from None
            # It may have been resumed just now; any other conflict is raised again.
            return self._twin.ask()
        except StudyOver:
            status = self._twin.status()
            if status["state"] == "cancelled" or any(status["budget"].values()):
                raise TwinEnded from None
            # Optuna goes on after a finite space is used up.
            return None

    def _record(
        self, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        self._known.add(trial.number)
        self.space.learn(trial, state)
        params, outcome = self.space.params_of(trial), self._outcome(trial, state, values)
        asked = self._asked.pop(trial.number, None)
        if asked is not None and outcome and params.items() <= asked.params.items():
            # If the user has killed the twin's trial meanwhile, the result is added instead.
            with contextlib.suppress(Conflict):
                self._tell(asked.number, trial.last_step, outcome)
                return
        if asked is not None:
            asked.cancel()
        if params and outcome:
            self._unsent.append(outcome | {"params": params, "step": trial.last_step})

    def _flush(self) -> None:
        """Brings the twin's space and results up to date."""
        if not self.space.parameters:
            return
        entries = self.space.entries()
        constraints = [{"metric": metric, "max": 0} for metric in self._constraints]
        spec = self._settings | {"parameters": entries, "constraints": constraints}
        if self._spec is None:
            self._twin.connection.call("study.create", spec=spec)
        elif spec != self._spec:
            self._twin.call("study.update", spec=spec)
        self._spec = spec
        size = _BATCH_VALUES // len(entries)
        while batch := self._unsent[:size]:
            del self._unsent[:size]
            trials = [each | {"params": whole_point(entries, each["params"])} for each in batch]
            self._twin.call("trial.add", trials=trials, outside=True)

    def _outcome(
        self, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> dict[str, Any] | None:
        """How a trial ended, as the daemon takes it; None if its constraints are unknown."""
        if state == TrialState.FAIL:
            return {"error": "failed in Optuna"}
        if values is None and trial.last_step is None:
            return {"pruned": True}
        values = values or [trial.intermediate_values[max(trial.intermediate_values)]]
        metrics = dict(zip(self._metrics, values, strict=True))
        if self._is_constrained:
            if (excesses := trial.system_attrs.get(CONSTRAINTS)) is None:
                return None
            if rest := excesses[_MOST_CONSTRAINTS - 1 :]:
                # They are all met if the worst of them is.
                excesses = [*excesses[: _MOST_CONSTRAINTS - 1], max(rest)]
            named = {f"constraint_{index}": excess for index, excess in enumerate(excesses)}
            self._constraints = list(named)
            metrics |= named
        return result_fields(metrics) | {"pruned": state == TrialState.PRUNED}

    def _tell(self, number: int, step: int | None, outcome: dict[str, Any]) -> None:
        # How far a pruned trial got tells the sampler how to weigh it.
        if step is not None and "metrics" in outcome:
            self._twin.call("trial.report", trial=number, step=step, metrics=outcome["metrics"])
        self._twin.call("trial.tell", trial=number, **outcome)
