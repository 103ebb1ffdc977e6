"""Mirrors an Optuna study in hpsd, and takes each trial's values from there.

Optuna's storage stays the record. Whatever ends up there, also from other workers or from before
this sampler was used, is passed on; so is a trial that did not run with the values it was given.
"""

import contextlib
import os
import threading
from collections.abc import Callable, Sequence
from typing import Any

import optuna
from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial, TrialState

from hps.connection import Connection, Folder
from hps.errors import StudyOver
from hps.optuna.space import LearntSpace, admits, whole_point
from hps.study import Study
from hps.trial import Trial, result_fields

_BATCH = 1000
_CONSTRAINTS = "constraints"  # the system attribute in which Optuna looks for them


def _outcome(
    trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
) -> dict[str, Any]:
    """How a trial ended, as `trial.tell` and `trial.add` take it."""
    if state == TrialState.FAIL or (values is None and trial.last_step is None):
        return {"error": "failed in Optuna" if state == TrialState.FAIL else "pruned with no value"}
    values = values or [trial.intermediate_values[max(trial.intermediate_values)]]
    metrics = dict(zip(_metric_names(len(values)), values, strict=True))
    for index, excess in enumerate(trial.system_attrs.get(_CONSTRAINTS) or ()):
        metrics[f"constraint_{index}"] = excess
    return result_fields(metrics) | {"pruned": state == TrialState.PRUNED}


def _metric_names(count: int) -> list[str]:
    return ["value"] if count == 1 else [f"values_{index}" for index in range(count)]


class _Mirror:
    """One Optuna study's twin in the daemon. It is made once there is a space to search."""

    def __init__(
        self, study: optuna.Study, connection: Connection, settings: dict[str, Any]
    ) -> None:
        name = "".join(filter(str.isprintable, study.study_name))[:40]
        self.twin = Study(f"{name}-{os.urandom(3).hex()}", connection)
        self.space = LearntSpace()
        self.asked: dict[int, Trial | None] = {}
        self._known: set[int] = set()
        self._unsent: list[tuple[dict[str, Any], dict[str, Any]]] = []
        self._constraints = 0
        self._spec: dict[str, Any] | None = None
        goals = [direction.name.lower() for direction in study.directions]
        self._settings = settings | {
            "name": self.twin.name,
            "pruner": "none",
            "objective": [
                {"metric": metric, "goal": goal}
                for metric, goal in zip(_metric_names(len(goals)), goals, strict=True)
            ],
        }

    def record(self, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None) -> None:
        self._known.add(trial.number)
        self.space.learn(trial, state)
        self._constraints = max(self._constraints, len(trial.system_attrs.get(_CONSTRAINTS) or ()))
        params, outcome = self.space.params_of(trial), _outcome(trial, state, values)
        asked = self.asked.pop(trial.number, None)
        if asked is not None and params.items() <= asked.params.items():
            if trial.last_step is not None and "metrics" in outcome:
                self.twin.call(
                    "trial.report",
                    trial=asked.number,
                    step=trial.last_step,
                    metrics=outcome["metrics"],
                )
            self.twin.call("trial.tell", trial=asked.number, **outcome)
            return
        if asked is not None:
            asked.cancel()
        if params:
            self._unsent.append((params, outcome | {"step": trial.last_step}))

    def catch_up(self, study: optuna.Study) -> None:
        for trial in study.get_trials(deepcopy=False):
            if trial.number not in self._known and trial.state.is_finished():
                self.record(trial, trial.state, trial.values)
        self.flush()

    def flush(self) -> None:
        if not self.space.parameters:
            return
        entries = self.space.entries()
        constraints = [{"metric": f"constraint_{i}", "max": 0} for i in range(self._constraints)]
        spec = self._settings | {"parameters": entries, "constraints": constraints}
        if self._spec is None:
            self.twin.connection.call("study.create", spec=spec)
        elif spec != self._spec:
            self.twin.call("study.update", spec=spec)
        self._spec = spec
        while batch := self._unsent[:_BATCH]:
            del self._unsent[:_BATCH]
            trials = [{"params": whole_point(entries, params), **rest} for params, rest in batch]
            self.twin.call("trial.add", trials=trials)

    def values_for(self, study: optuna.Study, trial: FrozenTrial) -> dict[str, Any]:
        if trial.number not in self.asked:
            self.catch_up(study)
            self.asked[trial.number] = None
            # Optuna goes on after a finite space is used up.
            with contextlib.suppress(StudyOver):
                self.asked[trial.number] = self.twin.ask() if self._spec else None
        asked = self.asked[trial.number]
        return {} if asked is None else asked.params


class HpsSampler(optuna.samplers.BaseSampler):
    """Takes its suggestions from hpsd, which must be running.

    `sampler` is as in space.json, and `constraints_func` as for Optuna's own samplers. A parameter
    is drawn at random in the first trial that asks for it.
    """

    def __init__(
        self,
        sampler: str = "auto",
        *,
        seed: int | None = None,
        constraints_func: Callable[[FrozenTrial], Sequence[float]] | None = None,
        folder: Folder = None,
    ) -> None:
        self._settings = {"sampler": sampler, "seed": seed}
        self._constraints_func = constraints_func
        self._connection = Connection(folder)
        self._random = optuna.samplers.RandomSampler(seed)
        self._mirrors: dict[str, _Mirror] = {}
        self._lock = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts twins of its own, and fills them from Optuna's storage."""
        return vars(self) | {"_mirrors": {}, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def _mirror(self, study: optuna.Study) -> _Mirror:
        if study.study_name not in self._mirrors:
            # Without a daemon, it is better to stop before the first trial than after it.
            self._connection.call("daemon.status")
            self._mirrors[study.study_name] = _Mirror(study, self._connection, self._settings)
        return self._mirrors[study.study_name]

    def reseed_rng(self) -> None:
        self._random.reseed_rng()

    def infer_relative_search_space(
        self, study: optuna.Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        """None, since conditional parameters would be left out; all come through one ask anyway."""
        return {}

    def sample_relative(
        self, study: optuna.Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        return {}

    def sample_independent(
        self,
        study: optuna.Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        with self._lock:
            mirror = self._mirror(study)
            values = mirror.values_for(study, trial)
            parameter = mirror.space.parameters.get(param_name)
            if parameter and parameter.name in values:
                value = parameter.to_optuna(values[parameter.name])
                if admits(param_distribution, value):
                    return value
            return self._random.sample_independent(study, trial, param_name, param_distribution)

    def after_trial(
        self,
        study: optuna.Study,
        trial: FrozenTrial,
        state: TrialState,
        values: Sequence[float] | None,
    ) -> None:
        if self._constraints_func and state != TrialState.FAIL:
            excesses = tuple(map(float, self._constraints_func(trial)))
            study._storage.set_trial_system_attr(trial._trial_id, _CONSTRAINTS, excesses)
            trial = study._storage.get_trial(trial._trial_id)
        with self._lock:
            mirror = self._mirror(study)
            mirror.record(trial, state, values)
            mirror.flush()
