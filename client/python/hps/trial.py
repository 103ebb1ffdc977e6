"""A trial that the caller runs."""

import math
from collections.abc import Iterable, Iterator, Mapping
from types import TracebackType
from typing import Any, SupportsFloat, TypedDict

from hps.connection import Connection
from hps.errors import Conflict, InvalidInput, Pruned, Unavailable

# One value, one for each objective, or metrics by name.
Result = SupportsFloat | Iterable[SupportsFloat] | Mapping[str, SupportsFloat]


class Record(TypedDict):
    """A trial as the daemon has it. What is not known is None."""

    trial: int
    state: str
    params: dict[str, Any]
    value: Any
    metrics: dict[str, float | None] | None
    feasible: bool | None
    step: float | None
    error: str | None
    seconds: float | None
    started: float | None
    finished: float | None
    seed: int
    dir: str | None
    command: list[str] | None


def _number(value: Any, path: str) -> float | None:
    try:
        number = math.nan if value is None else float(value)
    except (TypeError, ValueError):
        raise InvalidInput(f"{path}: expected a number, got {value!r:.80}") from None
    return number if math.isfinite(number) else None


def _by_name(result: Any) -> Mapping[str, Any] | None:
    """A pandas Series is no Mapping, but its labels count as much."""
    if isinstance(result, Mapping):
        return result
    labelled = dict(result.items()) if hasattr(result, "items") else {}
    return labelled if labelled and all(isinstance(label, str) for label in labelled) else None


def result_fields(result: Result) -> dict[str, Any]:
    """A result as the socket API takes it."""
    if (metrics := _by_name(result)) is not None:
        return {"metrics": {k: _number(value, f"metrics.{k}") for k, value in metrics.items()}}
    plain = result.tolist() if hasattr(result, "tolist") else result
    if not isinstance(plain, Iterable) or isinstance(plain, str):
        return {"value": _number(plain, "value")}
    values = [_number(value, "value") for value in plain]
    return {"value": values[0] if len(values) == 1 else values}


class Trial(Mapping[str, Any]):
    """The values to try, as a mapping: `trial["lr"]`, or `train(**trial)`.

    In a `with` block it always gets an end: failed after an exception, cancelled after Ctrl-C or
    `Unavailable`, and otherwise by what it was told or last reported.
    """

    def __init__(self, connection: Connection, study: str, record: Record, token: str) -> None:
        self.record = record
        self.number = record["trial"]
        self.params = record["params"]
        self.seed = record["seed"]
        self._connection = connection
        self._study = study
        self._token = token
        self._step: float | None = None

    def __getitem__(self, name: str) -> Any:
        return self.params[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.params)

    def __len__(self) -> int:
        return len(self.params)

    def __repr__(self) -> str:
        return f"<hps.Trial {self.number} {self.record['state']} {self.params}>"

    def report(self, result: Result, step: SupportsFloat | None = None) -> None:
        """Records a result on the way. Raises `Pruned` if the trial should stop here."""
        # Steps are counted here, so that a report that is sent again does not count twice.
        self._step = (self._step or 0) + 1 if step is None else float(step)
        if self._call("trial.report", step=self._step, **result_fields(result))["stop"]:
            self._refresh()
            raise Pruned

    def tell(self, result: Result | None = None) -> Record:
        """Ends the trial with a result, or else with its reports. NaN makes it a failure."""
        return self._end("trial.tell", **({} if result is None else result_fields(result)))

    def fail(self, reason: str) -> Record:
        """Ends the trial as failed; the search learns to avoid such values."""
        return self._end(
            "trial.tell", error=reason.encode(errors="replace").decode().replace("\0", "")
        )

    def prune(self) -> Record:
        """Ends the trial as stopped early."""
        return self._end("trial.tell", pruned=True)

    def cancel(self) -> Record:
        """Ends the trial without a verdict on its values."""
        return self._end("trial.kill")

    def __enter__(self) -> "Trial":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        exception: BaseException | None,
        traceback: TracebackType | None,
    ) -> bool:
        if self.record["state"] != "running":
            pass
        elif exception is None and self._step is not None:
            self.tell()
        elif exception is None:
            self.cancel()
            raise RuntimeError(f"trial {self.number} has no result: return one, or call tell()")
        elif isinstance(exception, Pruned):
            self.prune()
        elif isinstance(exception, Exception) and not isinstance(exception, Unavailable):
            self.fail(f"{type(exception).__name__}: {exception}")
        else:
            self.cancel()
        return isinstance(exception, Pruned)

    def _call(self, method: str, **params: Any) -> Any:
        return self._connection.call(
            method, study=self._study, trial=self.number, token=self._token, **params
        )

    def _refresh(self) -> None:
        self.record = self._connection.call("trial.get", study=self._study, trial=self.number)

    def _end(self, method: str, **params: Any) -> Record:
        try:
            self.record = self._call(method, **params)
        except Conflict:
            # That it was killed or timed out meanwhile is no fault of the caller's.
            if self.record["state"] != "running":
                raise
            self._refresh()
        return self.record
