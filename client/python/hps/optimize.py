"""The loop behind `Study.optimize`: workers that share one allowance of trials and time."""

import contextlib
import itertools
import logging
import math
import threading
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from hps.errors import Conflict, InvalidInput, StudyOver
from hps.trial import Result, Trial

if TYPE_CHECKING:
    from hps.study import Study

Catch = type[Exception] | Iterable[type[Exception]]

_log = logging.getLogger("hps")
PAUSED_POLL_SECONDS = 0.2


def _may_pass(status: dict[str, Any]) -> bool:
    """Whether an ask may have been refused only for a pause, or for `parallel`."""
    spec = status["spec"]
    if spec.get("sampler") == "manual" and not status["counts"]["queued"]:
        return bool(status["state"] == "paused")
    return spec.get("command") is None and spec.get("trainer") is None


class Optimization:
    def __init__(
        self,
        study: "Study",
        function: Callable[[Trial], Result | None],
        trials: int | None,
        seconds: float | None,
        catch: Catch,
    ) -> None:
        self._study = study
        self._function = function
        self._catch = (catch,) if isinstance(catch, type) else tuple(catch)
        self._trials = math.inf if trials is None else trials
        self._deadline = math.inf if seconds is None else time.monotonic() + seconds
        self._started = itertools.count()
        self._failures: list[BaseException] = []
        self._has_waited = False

    def run(self, jobs: int) -> None:
        if jobs < 1:
            raise InvalidInput(f"jobs: expected 1 or more threads, got {jobs}")
        # This thread works too, since only it gets Ctrl-C.
        helpers = [threading.Thread(target=self._work) for _ in range(jobs - 1)]
        for helper in helpers:
            helper.start()
        self._work()
        try:
            for helper in helpers:
                helper.join()
        finally:
            self._deadline = -math.inf
        if self._failures:
            raise self._failures[0]

    def _work(self) -> None:
        try:
            while next(self._started) < self._trials and (trial := self._ask()) is not None:
                self._evaluate(trial)
        except BaseException as failure:
            self._failures.append(failure)

    def _ask(self) -> Trial | None:
        with contextlib.suppress(StudyOver):
            while not self._failures and time.monotonic() < self._deadline:
                try:
                    return self._study.ask()
                except Conflict as conflict:
                    if not _may_pass(self._study.status()):
                        raise
                    if not self._has_waited:
                        _log.warning("waiting: %s", conflict)
                    self._has_waited = True
                time.sleep(PAUSED_POLL_SECONDS)
        return None

    def _evaluate(self, trial: Trial) -> None:
        try:
            with trial:
                result: Any = self._function(trial)
                # A function may end with `return trial.tell(...)` or `return trial.prune()`.
                if result is not None and result is not trial.record:
                    trial.tell(result)
        except self._catch:
            pass
        record = trial.record
        if record["state"] == "failed":
            _log.warning("trial %d failed: %s", trial.number, record["error"])
        else:
            _log.info(
                "trial %d %s: %s with %s",
                trial.number,
                record["state"],
                record["value"],
                trial.params,
            )
