#!/usr/bin/env python3
"""A whole client of the socket API: it minimizes a function by ask and tell."""

import json
import os
import socket
from typing import Any

state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
connection = socket.socket(socket.AF_UNIX)
connection.connect(os.path.join(os.environ.get("HPS_DIR") or f"{state}/hps", "hpsd.sock"))
replies = connection.makefile(encoding="utf-8")


def call(method: str, **params: Any) -> Any:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    connection.sendall(json.dumps(request).encode() + b"\n")
    reply = json.loads(replies.readline())
    if "error" in reply:
        raise RuntimeError(reply["error"]["message"])
    return reply["result"]


axis = {"type": "float", "low": -5, "high": 5}
spec = {"parameters": {"x": axis, "y": axis}}
study = call("study.create", spec=spec, default_name="bowl")["name"]
for _ in range(25):
    trial = call("trial.ask", study=study)
    x, y = trial["params"]["x"], trial["params"]["y"]
    call("trial.tell", study=study, trial=trial["trial"], value=(x - 1) ** 2 + (y + 2) ** 2)
best = call("study.best", study=study)["trials"][0]
print(f"least value {best['value']:.4f} at {best['params']}")
