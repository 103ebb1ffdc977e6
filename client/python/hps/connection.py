"""Calls to the daemon that outlast its restart.

A request whose reply was lost may or may not have taken effect, so it is sent again only if doing
it twice is harmless. An ask carries a token for that purpose.
"""

import json
import logging
import os
import shlex
import socket
import struct
import threading
import time
from pathlib import Path
from typing import Any

from hps.errors import ERRORS_BY_CODE, Error, InvalidInput, NoDaemon, Unavailable

Folder = str | os.PathLike[str] | None

_log = logging.getLogger("hps")

_RETRY_SECONDS = 0.05
_UNAVAILABLE_SECONDS = 1
# To give up on one of these would throw a trial's work away.
_WORTH_WAITING_FOR = {"trial.report", "trial.tell"}
_UNSAFE_TO_REPEAT = {"trial.enqueue", "trial.add", "study.resume", "study.delete"}


def _state_folder(folder: Folder) -> Path:
    if given := folder or os.environ.get("HPS_DIR"):
        return Path(given).expanduser().absolute()
    state = Path(os.environ.get("XDG_STATE_HOME", ""))
    return (state if state.is_absolute() else Path.home() / ".local/state") / "hps"


def _plain(value: Any) -> Any:
    """Turns numpy's and PyTorch's numbers, ranges and paths into what JSON holds."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"got {value!r:.80}")


_encode = json.JSONEncoder(allow_nan=False, default=_plain, separators=(",", ":")).encode


class _Channel:
    """One socket, of one thread of one process."""

    def __init__(self, folder: Path) -> None:
        self.pid = os.getpid()
        self.socket = socket.socket(socket.AF_UNIX)
        self.replies = self.socket.makefile("rb", 1 << 16)
        if not hasattr(os, "O_PATH"):  # a socket forwarded to a system other than Linux
            self.socket.connect(str(folder / "hpsd.sock"))
            return
        # Going through a descriptor keeps the address short, however long the folder's path is.
        place = os.open(folder, os.O_PATH | os.O_DIRECTORY)
        try:
            self.socket.connect(f"/proc/self/fd/{place}/hpsd.sock")
        finally:
            os.close(place)
        # A request may carry the user's environment, so it goes to no one else's socket.
        peer = self.socket.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("3I"))
        if struct.unpack("3I", peer)[1] not in (os.geteuid(), 0):
            raise PermissionError(f"{folder}/hpsd.sock belongs to another user")

    def __del__(self) -> None:
        self.replies.close()
        self.socket.close()


class Connection:
    """The daemon in a state folder. It may be shared by threads, and survives fork and pickle.

    Once the daemon has answered, a call waits up to `patience` seconds for it to come back. A
    result waits as long for room on the disk.
    """

    def __init__(self, folder: Folder = None, patience: float = 300) -> None:
        self.folder = _state_folder(folder)
        self.patience = patience
        self._has_answered = False
        self._local = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return Connection, (self.folder, self.patience)

    def call(self, method: str, /, **params: Any) -> Any:
        """Calls any method of the socket API, and returns its result."""
        try:
            request = _encode({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        except (TypeError, ValueError) as cause:
            raise InvalidInput(f"{method}: only what JSON holds can be sent; {cause}") from None
        may_repeat = method not in _UNSAFE_TO_REPEAT and (
            method != "trial.ask" or "token" in params
        )
        deadline = None
        while "error" in (reply := json.loads(self._exchange(f"{request}\n".encode(), may_repeat))):
            error = ERRORS_BY_CODE.get(reply["error"]["code"], Error)(reply["error"]["message"])
            if not isinstance(error, Unavailable) or method not in _WORTH_WAITING_FOR:
                raise error
            if deadline is None:
                _log.warning("waiting: %s", error)
                deadline = time.monotonic() + self.patience
            if time.monotonic() >= deadline:
                raise error
            time.sleep(_UNAVAILABLE_SECONDS)
        return reply["result"]

    def _exchange(self, request: bytes, may_repeat: bool) -> bytes:
        deadline = None
        while True:
            # Put back only after a whole reply: one that Ctrl-C left unread must not be taken for
            # the next call's.
            channel: _Channel | None = self._local.__dict__.pop("channel", None)
            is_sent = False
            try:
                if not channel or channel.pid != os.getpid():
                    channel = _Channel(self.folder)
                channel.socket.sendall(request)
                is_sent = True
                if (reply := channel.replies.readline()).endswith(b"\n"):
                    self._local.channel, self._has_answered = channel, True
                    return reply
            except (FileNotFoundError, ConnectionError):
                pass
            if is_sent and not may_repeat:
                raise NoDaemon("the daemon went away before it answered; see if the call took hold")
            deadline = deadline or time.monotonic() + self.patience
            if not self._has_answered or time.monotonic() >= deadline:
                raise NoDaemon(self._how_to_start())
            time.sleep(_RETRY_SECONDS)

    def _how_to_start(self) -> str:
        is_usual = self.folder == _state_folder(None)
        option = "" if is_usual else f" --dir {shlex.quote(str(self.folder))}"
        return f"no daemon is running in {self.folder}; start one with: hpsd start{option}"
