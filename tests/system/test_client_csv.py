"""`trials --csv` and `import`."""

import csv
import io
import json

import pytest
from harness import LOSS, UNIT

SPACE = {
    "lr": {"type": "float", "low": 1e-4, "high": 1, "log": True},
    "optimizer": ["sgd", "adam"],
    "momentum": UNIT | {"step": 0.1, "when": {"optimizer": ["sgd"]}},
    "batch_size": [32, 1024],
}
CLEAN = "lr,optimizer,momentum,batch_size,loss\n0.01,sgd,0.3,32,0.5\n0.125,adam,,1024,0.25\n"
TWO_HEADERS = (
    ",number,value,params,params,params,params,state\n"
    ",,,batch_size,lr,momentum,optimizer,\n"
    "0,0,0.5,32,0.01,0.3,sgd,COMPLETE\n"
    "1,1,0.25,1024,0.125,,adam,COMPLETE\n"
)
EXPECTED = [
    ({"lr": 0.01, "optimizer": "sgd", "momentum": 0.3, "batch_size": 32}, 0.5),
    ({"lr": 0.125, "optimizer": "adam", "batch_size": 1024}, 0.25),
]


def load(hps, text, name="s", **options):
    (hps.root / "in.csv").write_text(text)
    return hps.ctl("import", name, "in.csv", **options)


def resaved(text, change_row):
    output = io.StringIO()
    csv.writer(output).writerows(map(change_row, csv.reader(io.StringIO(text))))
    return output.getvalue()


def test_an_export_reads_back_exactly_and_holds_no_formula(hps):
    awkward = [
        "=1+1",
        "@cmd",
        "-x",
        'a,"b";',
        " padded ",
        "two\nlines",
        "",
        "\x1b[m",
        None,
        True,
        -2,
        [1, 2],
    ]
    parameters = {"@kind": awkward, "value": UNIT, "step": {"type": "int", "low": -9, "high": 9}}
    hps.create(parameters=parameters)
    rows = [
        {"params": {"@kind": kind, "value": 0.1 + 0.2, "step": -3}, "seconds": 1.5, "step": 4}
        | {"value": -index / 7, "metrics": {"seconds": 9}, "pruned": index == 1}
        for index, kind in enumerate(awkward)
    ]
    rows.append({"params": rows[0]["params"], "error": "=boom()", "seconds": 2})
    hps.call("trial.add", study="s", trials=rows)
    exported = hps.ctl("trials", "s", "--csv").stdout
    for cell in (cell for row in csv.reader(io.StringIO(exported)) for cell in row):
        assert not cell.startswith(("=", "+", "@", "-")) or float(cell) <= 0

    hps.create("copy", parameters=parameters)
    assert "Added 13" in load(hps, exported, "copy").stdout
    fields = ("state", "params", "metrics", "seconds", "step")
    original, copy = (
        [json.dumps([t[f] for f in fields], sort_keys=True) for t in hps.trials(n)]
        for n in ("s", "copy")
    )
    assert [json.loads(each) for each in original] == [json.loads(each) for each in copy]
    assert json.loads(hps.ctl("import", "copy", "in.csv", "--json").stdout)["repeated"] == 13


def test_a_long_export_loses_no_late_metric(hps):
    hps.create()
    rows = [{"params": {"x": 0.5}, "value": i} for i in range(2100)]
    rows[-1]["metrics"] = {"late": 3}
    hps.call("trial.add", study="s", trials=rows)
    table = list(csv.DictReader(io.StringIO(hps.ctl("trials", "s", "--csv").stdout)))
    assert [float(row["value"]) for row in table] == list(range(2100))
    assert json.loads(table[-1]["other"])["metrics"] == {"late": 3}
    assert len(hps.ctl("trials", "s").stdout.splitlines()) == 2101
    hps.create("copy")
    load(hps, hps.ctl("trials", "s", "--csv").stdout, "copy")
    assert hps.call("trial.get", study="copy", trial=2099)["metrics"]["late"] == 3


def test_reading_ahead_skips_and_repeats_nothing(hps):
    hps.create()
    failed = {1500, 2999}
    rows = [{"params": {"x": 0.5}, "value": None if i in failed else i} for i in range(4000)]
    hps.call("trial.add", study="s", trials=rows)
    for options, expected in [([], set()), (["--state", "complete"], failed)]:
        lines = hps.ctl("trials", "s", *options).stdout.splitlines()[1:]
        assert [int(line.split()[0]) for line in lines] == sorted(set(range(4000)) - expected)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        "My runs\n\n" + CLEAN.upper().replace("BATCH_SIZE", "Batch size"),
        CLEAN.replace(",1024,0.25", ',"1,024",25%')
        .replace(",32,", ",32.0,")
        .replace("0.01", "1E-2"),
        CLEAN.replace("loss\n", "loss\n-,,-,-,%\n"),
        "lr,optimizer,momentum,batch_size,loss,duration,state,error\n"
        "-,-,-,rows,-,s,,\n"
        "0.01,sgd,0.3,32,0.5,0:01:02,NA,NA\n"
        "0.5,adam,NaT,32,-,NaT,NaT,NaT\n"
        "0.125,adam,nan,1024,0.25,NaT,done,nan\n",
        CLEAN.replace("adam,,", "adam,0.9,").replace("0.3,", "0.30000000000000004,"),
        ",number,value,duration,params_batch_size,params_lr,params_momentum,params_optimizer,state\n"
        "0,0,0.5,0 days 00:00:01.5,32,0.01,0.3,sgd,COMPLETE\n"
        "1,1,,0 days 00:00:00.1,,0.5,,,FAIL\n"
        "2,2,,,32,0.5,,adam,RUNNING\n"
        "3,3,0.25,0 days 01:00:00,1024,0.125,,adam,COMPLETE\n",
        TWO_HEADERS,
        "\ufeff" + TWO_HEADERS.replace(",", ";").replace("\n", "\r\n"),
        "My runs,,,,,,,\nsaved today\n,,,,,,,\n" + TWO_HEADERS,
        "\rMy runs\r\r" + TWO_HEADERS.replace("\n", "\r\r").upper(),
        TWO_HEADERS.replace("params,params,params,params", "params,,,"),
        TWO_HEADERS.replace(",,,b", ",Unnamed: 1_level_1,Unnamed: 2_level_1,b"),
        CLEAN.replace("loss", "Loss (nats)").replace("batch_size", "batch size[rows]"),
    ],
    ids=[
        "clean",
        "windows",
        "german",
        "titled",
        "formatted",
        "units",
        "gaps",
        "computed",
        "optuna",
        "two headers",
        "two headers resaved",
        "two headers titled",
        "two headers in capitals",
        "two headers merged",
        "two headers read back",
        "units in titles",
    ],
)
def test_files_as_people_save_them_read_the_same(hps, text):
    hps.create(parameters=SPACE, objective=LOSS)
    load(hps, text)
    assert [(trial["params"], trial["value"]) for trial in hps.trials()] == EXPECTED


def test_a_bad_file_adds_nothing(hps):
    hps.create(parameters=SPACE, objective=LOSS)
    for text, message in [
        (CLEAN.replace("adam", "adma"), 'line 3: optimizer: unknown value "adma"'),
        ("lr,optimizer,batch_size,loss,state\n0.1,adma,32,1,pruned\n", 'unknown value "adma"'),
        (CLEAN.replace("0.25", "good"), "line 3: loss: expected a number"),
        (CLEAN.replace("loss\n", "loss\n-,name,-,-,%\n"), "if this line holds units"),
        (CLEAN.replace("0.125", ""), "line 3: lr: has no value"),
        (CLEAN.replace("loss", "los"), 'no column holds the metric "loss"; did you mean "los"'),
        (CLEAN.replace("lr,", "rate,"), 'no column holds the parameter "lr"; give that title'),
        (CLEAN.replace("momentum", "loss"), 'two columns are named alike, "loss" and "loss"'),
        (CLEAN.replace("momentum", "loss (a)").replace("loss\n", "loss (b)\n"), '"loss (a)" and'),
        (CLEAN.replace("lr", "lr (log10)"), 'no column holds the parameter "lr"'),
        (TWO_HEADERS.replace("adam", "adma"), "line 4: optimizer: unknown value"),
        ("My runs\r\r" + TWO_HEADERS.replace("adam", "adma"), "line 6: optimizer: unknown value"),
        (CLEAN.replace("momentum", "params_beta"), 'unknown parameter "beta"'),
    ]:
        done = load(hps, text, check=False)
        assert (done.returncode, hps.trials()) == (2, [])
        assert message in done.stderr


def test_results_from_a_wider_range_are_kept(hps):
    hps.create(parameters=SPACE, objective=LOSS)
    load(hps, CLEAN.replace("0.125", "5").replace(",32,", ",64,"))
    assert [(t["params"]["lr"], t["params"]["batch_size"]) for t in hps.trials()] == [
        (0.01, 64),
        (5, 1024),
    ]


def test_listed_text_changes_no_number_and_drops_no_row(hps):
    hps.create(parameters={"pool": ["mean", "max", "sum"], "hidden": ["64,64", "32,32"]})
    rows = 'pool,hidden,value\nmean,"64,64",1.234\nmax,"64,64",2.345\nsum,"32,32",1.001\n'
    assert "Skipped 1 line" in load(hps, "My runs\n" + rows).stderr
    assert [trial["value"] for trial in hps.trials()] == [1.234, 2.345, 1.001]


RUNS = "run,x,kind,value\nfirst,0.1,a,4\nsecond,0.2,mean,1\nthird,0.7,a,2\n"
RUNS_SPACE = {"x": UNIT, "kind": ["a", "mean"]}


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (RUNS + "Average,0.333,a,2.33\n", [5]),
        (RUNS + "mean of 3 runs,,,2.3333333333\n", [5]),
        (RUNS + "Average,0.33,a,2.3\n", [5]),
        (RUNS + ",Avg.,,2.33\n", [5]),
        (RUNS + "Mean:,0.333,a,2.33\nSD,0.32,a,1.5\nMin,0.1,a,1\nTotal,1,a,7\n", [5, 6, 7]),
        (RUNS.replace("third", "Subtotal,0.3,a,5\nthird"), [4]),
        ("x,kind,value,\n0.1,a,4,\n0.2,a,1,\n0.7,a,2,note\n1,a,7,TOTAL\n", [5]),
        ("seed,x,kind,value\n1,0.1,a,4\n2,0.2,a,1\n3,0.7,a,2\nMedian,0.2,a,2\n", [5]),
    ],
)
def test_a_summary_is_no_trial(hps, text, lines):
    hps.create(parameters=RUNS_SPACE)
    said = load(hps, text).stderr
    assert [trial["value"] for trial in hps.trials()] == [4, 1, 2]
    assert [f"Skipped line {line}," in said for line in lines] == [True] * len(lines)


def test_a_row_that_may_be_a_summary_is_refused(hps):
    hps.create(parameters=RUNS_SPACE)
    for text, message in [
        (RUNS + "Average,0.5,a,2.5\n", 'line 5: "Average"'),
        (RUNS + "Mean,0.33,a,2.3\nMean,1,a,9\nx,1,a,3\nMean,0,a,0\n", 'line 8: "Mean"'),
        (RUNS + "Best,0.2,mean,1\n", 'line 5: "Best"'),
        (RUNS + "Mean loss,0.5,a,2.33\n", 'line 5: "Mean loss"'),
        (RUNS + "Mittelwert,0.333,a,2.33\nStreuung,0.32,a,1.5\n", 'line 5: "Mittelwert"'),
        (RUNS.replace("first", "Average,0.333,a,2.33\nfirst"), 'line 2: "Average"'),
    ]:
        done = load(hps, text, check=False)
        assert (done.returncode, hps.trials()) == (2, [])
        assert f"{message} may mark a summary" in done.stderr


@pytest.mark.parametrize(
    "notes",
    [
        ["", "average", "total failure", "best"],
        ["best so far", "", "", "mean pooling"],
        ["mean", "max", "max", "mean"],
        ["10", "20", "30", "max"],
    ],
)
def test_a_trial_with_a_note_is_no_summary(hps, notes):
    hps.create(parameters=RUNS_SPACE)
    rows = ["0.1,a,1", "0.2,a,2", "0.3,a,3", "0.9,mean,0.5"]
    lines = [f"{row},{note}\n" for row, note in zip(rows, notes, strict=True)]
    load(hps, "x,kind,value,note\n" + "".join(lines))
    assert [trial["value"] for trial in hps.trials()] == [1, 2, 3, 0.5]


def test_a_setting_or_a_lone_result_that_adds_up_by_chance_drops_no_trial(hps):
    hps.create()
    rows = "0.1,1,max\n0.2,2,mean\n0.6,6,max\n0.3,3,max\n0.3,3,mean\n0.6,6,max\n"
    assert "Added 6" in load(hps, "x,value,pooling\n" + rows).stdout
    hps.create("words", parameters={"kind": ["a", "b"]})
    done = load(hps, "kind,value,pooling\na,1,max\nb,3,max\na,2,mean\n", "words", check=False)
    assert 'line 4: "mean" may mark a summary' in done.stderr


def test_a_bool_is_read_however_it_is_written(hps):
    hps.create(parameters={"flag": {"type": "bool"}, "count": [0, 1, "all"]})
    words = ["TRUE", "1", "1.0", "yes", "On", "False", "0", "0.0", "NO", "off"]
    load(hps, "flag,count,value\n" + "".join(f"{word},1,{i}\n" for i, word in enumerate(words)))
    assert [json.dumps(list(t["params"].values())) for t in hps.trials()] == [
        *["[true, 1]"] * 5,
        *["[false, 1]"] * 5,
    ]
    assert "not one of" in load(hps, "flag,count,value\n2,1,0\n", check=False).stderr


def test_a_trial_without_a_result_hides_no_failure_with_its_values(hps):
    hps.create()
    hps.call("trial.enqueue", study="s", params={"x": 0.5})
    assert "Added 1" in load(hps, "x,value,state\n0.5,,failed\n").stdout


def test_an_import_beyond_the_limit_of_a_request_goes_in_order(hps):
    hps.create()
    rows = "".join(f"0.5,,failed,{i} {'e' * 7000}\n" for i in range(2500))
    assert "Added 2500" in load(hps, "x,value,state,error\n" + rows).stdout
    assert hps.sql("SELECT count(*) FROM trials WHERE trial = error + 0") == [(2500,)]


def test_an_export_of_an_import_is_the_same_file(hps):
    parameters = {"x": UNIT, "hidden": ["128,128", "64,64"]}
    names = ["@k", "index", "duration", "State", "Other", "user_attrs_a", "params_b", "trial"]
    names += ["params.c", "metrics.d"]
    metrics = {name: number for number, name in enumerate(names)} | {"value": 1.234}
    common = {"params": {"x": 1, "hidden": "128,128"}, "metrics": metrics, "step": 3}
    rows = [common, common | {"error": "-9\nkilled"}, common | {"pruned": True}]
    for name in ("s", "copy"):
        hps.create(name, parameters=parameters)
    hps.call("trial.add", study="s", trials=rows)
    exported = hps.ctl("trials", "s", "--csv").stdout
    assert load(hps, exported, "copy").stderr == ""
    assert hps.ctl("trials", "copy", "--csv").stdout == exported
    assert [trial["metrics"] for trial in hps.trials("copy")] == [metrics] * 3
    assert hps.trial(1, "copy")["error"] == "-9 killed"


BEFORE = {"x": UNIT, "kind": ["a", "=b", [1], 2], "old": [0.5, "word"], "child": [1, 2]}
OLD_TRIALS = [
    {"params": {"x": 0.0, "kind": "a", "old": 0.5, "child": 1}, "value": 1},
    {"params": {"x": 0.5, "kind": "=b", "old": "word", "child": 2}, "value": 2, "pruned": True},
    {"params": {"x": 0.25, "kind": [1], "old": 0.5, "child": 1}, "error": "boom"},
    {"params": {"x": 1.0, "kind": 2, "old": 0.5, "child": 2}, "metrics": {"value": 3, "n": 4}},
]


@pytest.mark.parametrize(
    ("update", "remark"),
    [
        ({"parameters": BEFORE | {"new": [None, 1]}}, "line 2: new: has no value"),
        ({"parameters": BEFORE | {"kind": ["a", "c"]}}, 'line 3: kind: unknown value "\'=b"'),
        (
            {"parameters": BEFORE | {"x": UNIT | {"low": 0.1, "log": True}}},
            "line 2: x: 0 is outside",
        ),
        ({"parameters": BEFORE | {"child": {"type": "bool", "when": {"kind": [2]}}}}, '"when"'),
        ({"parameters": {k: BEFORE[k] for k in ("x", "kind", "child")}}, "old: no parameter"),
        ({"parameters": BEFORE, "constraints": [{"metric": "size", "max": 1}]}, ""),
    ],
    ids=["added", "unlisted", "log", "conditional", "removed", "constrained"],
)
@pytest.mark.parametrize("rearrange", [list, reversed, lambda row: row[:3] + row[:2:-1]])
def test_an_export_comes_back_whole_after_an_update(hps, update, remark, rearrange):
    hps.create(parameters=BEFORE)
    hps.call("trial.add", study="s", trials=OLD_TRIALS)
    hps.call("study.update", study="s", spec=update)
    hps.create("copy", **update)
    exported = resaved(hps.ctl("trials", "s", "--csv").stdout, rearrange)
    assert remark in load(hps, exported, "copy").stderr
    original, copy = (
        [(t["state"], t["params"], t["metrics"]) for t in hps.trials(name)]
        for name in ("s", "copy")
    )
    assert copy == original
    assert "Added 0" in load(hps, exported, "copy").stdout


def test_a_long_export_keeps_a_parameter_that_came_and_went(hps):
    hps.create()
    rows = [{"params": {"x": 0.5}, "value": 1}] * 1000
    rows.append({"params": {"x": 0.5, "gone": "a"}, "value": 2})
    hps.call("trial.add", study="s", trials=rows, as_is=True)
    hps.create("copy")
    assert "line 1002: gone" in load(hps, hps.ctl("trials", "s", "--csv").stdout, "copy").stderr
    assert hps.trial(1000, "copy")["params"] == rows[-1]["params"]


def test_an_export_whose_gaps_were_filled_with_na_comes_back_the_same(hps):
    for name in ("s", "copy"):
        hps.create(name, parameters=SPACE, objective=LOSS)
    load(hps, CLEAN)
    exported = hps.ctl("trials", "s", "--csv").stdout
    load(hps, resaved(exported, lambda row: [cell or "NA" for cell in row]), "copy")
    assert hps.ctl("trials", "copy", "--csv").stdout == exported


def test_a_row_that_was_added_to_an_export_must_fit(hps):
    hps.create(parameters={"kind": ["a", "b"]})
    hps.call("trial.add", study="s", trials=[{"params": {"kind": "a"}, "value": 1}])
    done = load(hps, hps.ctl("trials", "s", "--csv").stdout + ",,2,c,,,\n", check=False)
    assert 'line 3: kind: unknown value "c"' in done.stderr and len(hps.trials()) == 1


@pytest.mark.parametrize("digits", [3, 9, 15])
def test_an_export_that_a_spreadsheet_rounded_adds_only_its_new_rows(hps, digits):
    def rounded(row):
        return [f"{float(cell):.{digits}G}" if "." in cell else cell for cell in row]

    hps.create()
    rows = [{"params": {"x": 1 / n}, "value": 1e-4 / n, "seconds": 1.5} for n in range(3, 30)]
    hps.call("trial.add", study="s", trials=rows)
    exported = resaved(hps.ctl("trials", "s", "--csv").stdout, rounded)
    assert "Added 1 trial" in load(hps, exported + ",,2,0.5,,,\n").stdout
    hps.create("rival")
    rows = [row | {"value": row["value"] * 1.02} for row in rows]
    hps.call("trial.add", study="rival", trials=rows)
    assert "Added 27" in load(hps, exported, "rival").stdout


@pytest.mark.parametrize("columns", [slice(None), slice(2, 4)], ids=["export", "bare"])
def test_digits_that_pandas_cut_off_make_no_new_trials(hps, columns):
    def cut(row):
        return [cell[:18] for cell in row[columns]]

    hps.create()
    rows = [{"params": {"x": 0.01 / n}, "value": 0.1 / n} for n in range(3, 30)]
    hps.call("trial.add", study="s", trials=rows)
    assert "Added 0" in load(hps, resaved(hps.ctl("trials", "s", "--csv").stdout, cut)).stdout
    assert "Added 1" in load(hps, f"x,value\n{0.01 / 3},{0.1 / 3 + 1e-9}\n").stdout


def test_an_export_of_another_space_is_refused(hps):
    hps.create(parameters={"y": UNIT})
    hps.call("trial.add", study="s", trials=[{"params": {"y": 0.5}, "value": 1}])
    hps.create("other")
    done = load(hps, hps.ctl("trials", "s", "--csv").stdout, "other", check=False)
    assert 'no column holds the parameter "x"' in done.stderr
    assert hps.trials("other") == []


def test_a_row_without_a_result_is_no_failure_unless_it_says_so(hps):
    hps.create()
    done = load(hps, "x,value,error\n0.1,3,\n0.2,,\n0.3,nan,\n0.4,,it burnt\n")
    assert "Left out 1 that did not finish" in done.stdout
    assert [(t["params"]["x"], t["state"]) for t in hps.trials()] == [
        (0.1, "complete"),
        (0.3, "failed"),
        (0.4, "failed"),
    ]


def test_a_gap_among_the_results_is_no_failure(hps):
    goals = [LOSS, {"metric": "time", "goal": "minimize"}]
    hps.create(objective=goals, constraints=[{"metric": "size", "max": 5}])
    rows = "0.1,1,2,\n0.2,1,,3\n0.3,,,3\n0.4,1,2,nan\n0.5,1,2,3\n"
    done = load(hps, "x,loss,time,size\n" + rows)
    assert "without size, as on line 2" in done.stderr and "2 that did not finish" in done.stdout
    assert [(t["params"]["x"], t["state"], bool(t["feasible"])) for t in hps.trials()] == [
        (0.1, "complete", False),
        (0.4, "failed", False),
        (0.5, "complete", True),
    ]


def test_a_status_keeps_unfinished_runs_from_winning(hps):
    hps.create()
    rows = "FINISHED,0.1,3\nFAILED,0.2,0\nRUNNING,0.3,1\nKILLED,0.4,2\n"
    load(hps, "status,params.x,metrics.value\n" + rows)
    assert [trial["state"] for trial in hps.trials()] == ["complete", "failed"]
    assert hps.study()["best"]["value"] == 3


def test_a_state_may_be_as_the_table_of_trials_shows_it(hps):
    hps.create(constraints=[{"metric": "size", "max": 5}])
    load(hps, "state,x,value,size\ninfeasible,0.1,3,9\n")
    assert [(t["state"], t["feasible"]) for t in hps.trials()] == [("complete", False)]


def test_further_columns_are_kept_or_named(hps):
    hps.create()
    done = load(hps, "x,value,error,other,Duration,model\n0.1,3,0.25,7,1:01:02.5,resnet\n")
    assert hps.trial(0)["metrics"] == {"value": 3, "error": 0.25, "other": 7}
    assert hps.trial(0)["seconds"] == 3662.5
    assert 'Left out the text in column "model"' in done.stderr
    assert 'line 2: "5 min"' in load(hps, "x,value,duration\n0.2,1,5 min\n").stderr


def test_a_unit_in_a_title_is_dropped_only_where_that_changes_nothing(hps):
    hps.create()
    said = load(hps, "x [m],value (sd),value,duration (min),params\n0.1,2,3,4,5\n").stderr
    assert hps.trial(0)["metrics"] == {
        "value": 3,
        "value (sd)": 2,
        "duration (min)": 4,
        "params": 5,
    }
    assert said == 'Took the brackets in "x [m]" for a unit, and converted nothing\n'
    load(hps, "x,value,duration [s]\n0.2,3,4\n")
    assert [trial["seconds"] for trial in hps.trials()] == [None, 4]


def test_optunas_constraints_are_not_dropped_unsaid(hps):
    hps.create()
    header = "value,params_x,system_attrs_constraints,system_attrs_grid\n"
    said = load(hps, header + '1,0.5,"(0.2,)",a\n').stderr
    assert "system_attrs_constraints" in said and "grid" not in said


def test_listed_values_are_read_as_python_prints_them(hps):
    values = [[64, 64], [128], ["a", "b"], {"k": 1}]
    hps.create(parameters={"c": {"type": "categorical", "values": values}})
    cells = ["(64, 64)", "(128,)", "['a', 'b']", "{'k': 1}"]
    load(hps, "c,value\n" + "".join(f'"{cell}",1\n' for cell in cells))
    assert [trial["params"]["c"] for trial in hps.trials()] == values


@pytest.mark.parametrize("parameters", [{"side": ["Süd", "West"]}, {"Maß": ["S", "M"]}])
def test_an_export_that_is_saved_again_in_a_code_page_is_refused_not_garbled(hps, parameters):
    hps.create(parameters=parameters)
    first = {name: values[0] for name, values in parameters.items()}
    hps.call("trial.add", study="s", trials=[{"params": first, "value": 1}])
    (hps.root / "in.csv").write_text(hps.ctl("trials", "s", "--csv").stdout, encoding="cp1252")
    done = hps.ctl("import", "s", "in.csv", check=False)
    assert done.returncode == 2 and "CSV UTF-8" in done.stderr
    assert len(hps.trials()) == 1


def test_import_reads_a_pipe(hps):
    hps.create(parameters=SPACE, objective=LOSS)
    hps.ctl("import", "s", "-", input=CLEAN)
    assert [(trial["params"], trial["value"]) for trial in hps.trials()] == EXPECTED
