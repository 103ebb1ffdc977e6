"""The sampler that Optuna calls. It takes each trial's values from the study's twin in hpsd."""

import contextlib
import logging
import shlex
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import optuna
from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial, TrialState

from hps.connection import Connection, Folder
from hps.errors import NotFound
from hps.optimize import PAUSED_POLL_SECONDS
from hps.optuna.mirror import CONSTRAINTS, Mirror, TwinEnded, TwinPaused
from hps.optuna.space import admits, nearest_step

_Result = TypeVar("_Result")

_log = logging.getLogger("hps")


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
        self._mirrors: dict[str, Mirror] = {}
        self._lock = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts twins of its own, and fills them from Optuna's storage."""
        return vars(self) | {"_mirrors": {}, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def _with_mirror(
        self, study: optuna.Study, trial: FrozenTrial, action: Callable[[Mirror], _Result]
    ) -> _Result:
        with self._lock:
            mirror = self._mirrors.get(study.study_name)
            if mirror and mirror.follows(study, trial):
                # If the user has deleted or ended the twin, a new one is filled from Optuna's data.
                with contextlib.suppress(NotFound, TwinEnded):
                    return action(mirror)
            # Without a daemon, it is better to stop before the first trial than after it.
            self._connection.call("daemon.status")
            mirror = self._mirrors[study.study_name] = Mirror(
                study, self._connection, self._settings, constrained=bool(self._constraints_func)
            )
            return action(mirror)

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
        def sample(mirror: Mirror) -> Any:
            values = mirror.values_for(study, trial)
            parameter = mirror.space.parameters.get(param_name)
            if parameter and parameter.name in values:
                value = parameter.to_optuna(values[parameter.name])
                if admits(param_distribution, value):
                    return nearest_step(param_distribution, value)
            return self._random.sample_independent(study, trial, param_name, param_distribution)

        # The wait is outside the lock, so that the trials of other threads can finish.
        has_said = False
        while True:
            try:
                return self._with_mirror(study, trial, sample)
            except TwinPaused as twin:
                if not has_said:
                    _log.warning("paused; go on with: hpsctl resume %s", shlex.quote(str(twin)))
                has_said = True
            time.sleep(PAUSED_POLL_SECONDS)

    def after_trial(
        self,
        study: optuna.Study,
        trial: FrozenTrial,
        state: TrialState,
        values: Sequence[float] | None,
    ) -> None:
        if self._constraints_func and state != TrialState.FAIL:
            excesses = tuple(map(float, self._constraints_func(trial)))
            study._storage.set_trial_system_attr(trial._trial_id, CONSTRAINTS, excesses)
            trial = study._storage.get_trial(trial._trial_id)
        self._with_mirror(study, trial, lambda mirror: mirror.finish(trial, state, values))
