"""Prints a manual page, with @HELP@ in its source replaced by what the program's --help lists.

usage: fill.py PAGE.scd PROGRAM
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

OPTION = re.compile(r"^  ((?:-\w, )?--\S+(?: [A-Z+\[]\S*| \w+\|\S+)?)\s+(.+)", re.MULTILINE)
COMMON_OPTIONS = ("--dir", "--json", "-h,")


def help_of(*command: str) -> str:
    return subprocess.check_output([*command, "--help"], text=True)


def escape(text: str) -> str:
    return re.sub(r"([\\*_])", r"\\\1", text)


def options(text: str) -> Iterator[str]:
    for spelling, meaning in OPTION.findall(text):
        if not spelling.startswith(COMMON_OPTIONS):
            yield f"*{escape(spelling)}*\n\t{escape(meaning)}"


def commands(program: str, listing: str) -> Iterator[str]:
    for name in re.findall(r"^  (\w+)", listing, re.MULTILINE):
        usage, summary, own_options, examples = help_of(program, name).split("\n\n")
        yield f"## {name} {usage.partition('[OPTIONS] ')[2]}\n\n{escape(summary)}"
        yield from options(own_options)
        yield examples.replace("Examples:", "```") + "```"


def paragraphs(program: str) -> Iterator[str]:
    for section in help_of(program).split("\n\n")[1:]:
        title, _, body = section.partition(":\n")
        if title == "Commands":
            yield from commands(program, body)
            return
        if OPTION.search(body):
            yield f"## {title}"
            yield from options(body)


if __name__ == "__main__":
    page = Path(sys.argv[1]).read_text(encoding="utf-8")
    if "@HELP@" in page:
        page = page.replace("@HELP@", "\n\n".join(paragraphs(sys.argv[2])))
    subprocess.run(["scdoc"], input=page, text=True, check=True)
