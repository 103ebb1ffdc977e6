"""What hpsctl does on a terminal, and keeps off it."""

import re
import signal
import unicodedata

from harness import UNIT, shell
from terminal import Terminal

HOSTILE = "\x1b]0;owned\x07\x9b2J'$(touch owned)\n"


def width(line):
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in line)


def test_tables_fit_a_terminal_and_are_whole_in_a_pipe(hps):
    hps.create(parameters={"幅": ["広い"]} | {f"parameter_{i}": UNIT for i in range(9)})
    told = hps.optimize(lambda **params: 1 / 3, 3)
    narrow = Terminal(hps, "trials", "s", columns=60).finish()
    *table, note = narrow.text.splitlines()
    assert len({width(line) for line in table}) == 1 and width(table[0]) <= 60
    assert "did not fit" in note and "0.33333 " in table[1] and "\x1b[32m" in narrow.raw
    assert "\x1b" not in Terminal(hps, "trials", "s", NO_COLOR="1").finish().raw
    piped = hps.ctl("trials", "s").stdout
    assert "\x1b" not in piped and str(told[0]["params"]["parameter_8"]) in piped


def test_values_never_act_on_the_terminal_or_the_shell(hps):
    script = 'printf %s "$1" > seen; echo "$1 loss=1"; [ $HPS_TRIAL = 0 ]'
    spec = shell(script, "{word}", budget={"trials": 2}, parallel=1)
    hps.create("a\x9b'b", **spec, parameters={"word": [HOSTILE], "\x9bx": UNIT})
    hps.wait("a\x9b'b")
    for verb, *rest in (
        *(["best"], ["best", "--json"], ["trials"], ["trials", "--csv"], ["trials", "--json"]),
        *(["status"], ["status", 1], ["logs", 0], ["watch"], ["try", "word=x"]),
    ):
        screen = Terminal(hps, verb, "a\x9b'b", *rest, columns=200).finish(2 * (verb == "try"))
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", screen.text), verb

    (hps.root / "seen").unlink()
    command = re.search("^Command +(.*)", hps.ctl("best", "a\x9b'b").stdout, re.MULTILINE)[1]
    hps.run("bash", "-c", command, env=hps.env | {"HPS_TRIAL": "0"})
    assert (hps.root / "seen").read_text() == HOSTILE
    assert not (hps.root / "owned").exists()


def test_watch_draws_live_and_ctrl_c_leaves_the_study_running(hps):
    hps.create(budget={"trials": 10}, sampler="random")
    hps.optimize(lambda x: x, 4)
    screen = Terminal(hps, "watch", "s", columns=70, rows=20)
    screen.expect("4/10")
    running = hps.call("trial.ask", study="s")
    hps.call("trial.report", study="s", trial=running["trial"], step=3, value=0.123)
    screen.expect("0.123")
    hps.call("trial.tell", study="s", trial=running["trial"], value=-7)
    screen.expect("best value -7 (trial 4)")
    screen.expect("-7 ┤")
    screen.process.send_signal(signal.SIGINT)
    assert "keeps running" in screen.finish(130).text
    assert re.search("[\u2801-\u28ff]", screen.text)
    assert max(map(width, screen.text.splitlines())) < 70
    assert max(map(int, re.findall(r"\x1b\[(\d+)A", screen.raw))) < 20
    assert hps.study()["state"] == "running"


def test_watch_plots_what_an_update_makes_feasible(hps):
    hps.create(constraints=[{"metric": "value", "min": 0}])
    hps.call(
        "trial.add", study="s", trials=[{"params": {"x": 0.5}, "value": v} for v in (-7, 1, 2)]
    )
    screen = Terminal(hps, "watch", "s")
    screen.expect("1 ┤")
    hps.call("study.update", study="s", spec={"parameters": {"x": UNIT}})
    screen.expect("-7 ┤")
    hps.call("study.cancel", study="s")
    screen.finish()


def test_delete_asks_first(hps):
    hps.create()
    for answer, status, left in (("\n", 1, 1), ("y\n", 0, 0)):
        screen = Terminal(hps, "delete", "s")
        screen.expect("[y/N]")
        screen.type(answer)
        screen.finish(status)
        assert len(hps.call("study.list")["studies"]) == left


def test_logs_keep_colours_only_where_they_are_wanted_and_no_other_escape(hps):
    output = "\x1b[31mred\x1b[0m\x1b[2J \x1b]0;title\x07\n"
    hps.create(**shell('printf "%sloss=1" "$1"', output, budget={"trials": 1}))
    hps.wait()
    tamed = " ]0;title\\x07\r\nloss=1"
    assert Terminal(hps, "logs", "s", 0).finish().raw == "\x1b[31mred\x1b[0m" + tamed
    for variables in ({"TERM": "dumb"}, {"NO_COLOR": "1"}):
        assert Terminal(hps, "logs", "s", 0, **variables).finish().raw == "red" + tamed
    assert hps.ctl("logs", "s", 0).stdout == output + "loss=1"


def test_a_narrow_terminal_still_shows_the_state_and_owns_up_to_hidden_columns(hps):
    hps.create(parameters={f"parameter_{i}": UNIT for i in range(9)}, budget={"trials": 10})
    hps.optimize(lambda **params: 1 / 3, 2)
    assert "did not fit" in Terminal(hps, "best", "s", "-n", 2).finish().text
    hps.call("study.pause", study="s")
    screen = Terminal(hps, "wait", "s", columns=40)
    screen.expect("2/10  paused")
    hps.call("study.cancel", study="s")
    screen.finish()
