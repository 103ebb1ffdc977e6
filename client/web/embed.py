"""Joins the page's parts, and writes them as the two C strings that page.c puts the data between.

usage: embed.py OUTPUT.c [page.html style.css SCRIPT...]

With no parts, both strings are empty.
"""

import sys
from pathlib import Path


def assemble(template: str, style: str, scripts: list[str]) -> tuple[str, str]:
    library, *own = (script.replace("</script", "<\\/script") for script in scripts)
    start, end = template.split("@DATA@")
    elements = f'<script>{library}</script>\n<script type="module">{"".join(own)}</script>'
    return start.replace("@STYLE@", style), end.replace("@SCRIPTS@", elements)


def c_string(name: str, text: str) -> str:
    plain = {*range(ord(" "), ord("~") + 1)} - set(b'"\\?')
    body = "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in text.encode())
    return f'const char {name}[] = "{body}";\n'


def main() -> None:
    output, *paths = map(Path, sys.argv[1:])
    parts = [path.read_text(encoding="utf-8") for path in paths]
    start, end = assemble(parts[0], parts[1], parts[2:]) if parts else ("", "")
    output.write_text(c_string("page_start", start) + c_string("page_end", end))


if __name__ == "__main__":
    main()
