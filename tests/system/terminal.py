"""hpsctl on a real pseudo-terminal."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
from contextlib import suppress

from harness import HPSCTL, eventually


class Terminal:
    def __init__(self, hps, *arguments, columns=80, rows=24, **variables):
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        self.process = subprocess.Popen(
            [HPSCTL, *map(str, arguments)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            cwd=hps.root,
            env=hps.env | {"TERM": "xterm", "NO_COLOR": ""} | variables,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        os.close(slave)
        self.bytes = b""

    @property
    def raw(self):
        with suppress(OSError):
            while select.select([self.master], [], [], 0)[0]:
                self.bytes += os.read(self.master, 1 << 16)
        return self.bytes.decode(errors="replace")

    @property
    def text(self):
        """Without hpsctl's own colours and cursor movements."""
        return re.sub(r"\x1b\[\d*[mAKJ]|\r", "", self.raw)

    def expect(self, text):
        eventually(lambda: text in self.text)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def finish(self, status=0):
        eventually(lambda: self.raw is None or self.process.poll() is not None)
        assert self.process.returncode == status, self.text
        return self
