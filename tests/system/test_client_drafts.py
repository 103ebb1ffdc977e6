"""init and check, which need no daemon."""

import json

import pytest
from harness import LOSS, UNIT, Daemon


@pytest.fixture
def user(tmp_path):
    return Daemon(tmp_path)


def test_init_turns_a_commands_numbers_into_parameters(user):
    words = "--lr 1e-3 --batch-size=32 model.dropout=0.1 --epochs 12 --num-workers 4 --seed 1"
    words += " --root-dir data"
    user.ctl(
        "init", "--metric", "val_acc", "--", "echo", *words.split(), "--output-dir", "runs", "--amp"
    )
    spec = json.loads((user.root / "space.json").read_text())
    assert " ".join(spec["command"]) == (
        "echo --lr {lr} --batch-size={batch-size} model.dropout={model.dropout} --epochs 12 "
        "--num-workers 4 --seed {seed} --root-dir data --output-dir {trial_dir} --amp"
    )
    assert (spec["objective"]["goal"], spec["max_steps"]) == ("maximize", 12)
    assert [p["default"] for p in spec["parameters"].values()] == [1e-3, 32, 0.1]
    assert "--batch-size=32" in user.ctl("check", "space.json").stdout
    assert "there already" in user.ctl("init", check=False).stderr
    assert json.loads((user.root / "space.json").read_text()) == spec


def test_init_leaves_alone_what_is_no_setting_and_runs_what_a_shell_would(user):
    words = "RATE=0.1 echo --num_epoch 5 --save true -j 4 --year 2023 --input-dim 784 --trial 2"
    spec = json.loads(user.ctl("init", "--", *words.split()).stdout)
    assert " ".join(spec["command"]) == "env " + words.replace("0.1", "{RATE}")
    assert spec["max_steps"] == 5


def test_init_keeps_fractions_within_one_and_saved_files_apart(user):
    words = "echo --subsample 1 --colsample_bytree 0.8 --top-p 0.95 --save-path runs/model.pt"
    spec = json.loads(user.ctl("init", "--", *words.split()).stdout)
    assert [(p["type"], p["low"], p["high"]) for p in spec["parameters"].values()] == [
        ("float", 0.5, 1)
    ] * 3
    assert spec["command"][-1] == "{trial_dir}/model.pt"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("init python3 train.py --lr 0.1", "write:  hpsctl init [DATA | -- COMMAND...]"),
        ("rerun s best --epochs 30", "write:  hpsctl rerun STUDY TRIAL [-- ARGUMENT...]"),
        ("init --target acc -- echo --lr 0.1", "for a command, use --metric"),
        ("init -- echo --fast", '"lr" is only an example'),
    ],
)
def test_what_is_not_taken_as_meant_is_named(user, words, message):
    assert message in user.ctl(*words.split(), check=False).stderr


def test_init_on_a_data_file_gives_a_study_that_learns(hps):
    rows = [f"{'big' if i % 50 > 24 else 'small'},{i % 50},{i % 7}" for i in range(300)]
    (hps.root / "sizes.csv").write_text("\n".join(["kind,length,noise", *rows]))
    assert hps.ctl("init", "sizes.csv", "--target", "knid", check=False).returncode == 2
    spec = json.loads(hps.ctl("init", "sizes.csv", "--target", "kind").stdout)
    hps.create(**spec | {"budget": {"trials": 1}, "seed": 1})
    assert hps.wait("sizes")["best"]["value"] < 0.15


def test_a_guessed_target_and_a_dropped_column_are_shown_before_any_result(hps):
    rows = [f"row {i},{i % 50},{i % 2}" for i in range(100)]
    (hps.root / "t.csv").write_text("\n".join(["note,length,odd", *rows]))
    shown = [hps.ctl("init", "t.csv").stderr, hps.ctl("check", "space.json").stdout]
    for text in [*shown, hps.ctl("submit", "space.json").stderr]:
        assert "odd: target, 2 classes (0, 1); --target chooses" in text
        assert "note: left out" in text


def test_data_with_nothing_to_learn_from_is_refused_in_whole_words(user):
    (user.root / "t.csv").write_text("note,odd\n" + "".join(f"n{i},{i % 2}\n" for i in range(20)))
    message = user.ctl("init", "t.csv", check=False).stderr
    assert "no column is left to learn from" in message and "note: left out" in message


@pytest.mark.parametrize(
    ("log", "status", "finding"),
    [
        ("epoch 1 loss: 3\n\x1b[1mloss=9\rstep 2 loss=1/4\x1b[m", 0, "loss  0.25"),
        ("loss=1\nloss=2 loss=3\n", 1, "-:2: a trial would fail here"),
        ("val_loss=1\n", 1, 'no finite value for "loss"'),
        ("loss=1\nloss=nan\n", 1, 'no finite value for "loss"'),
    ],
)
def test_check_reads_a_log_as_a_trial_would(user, log, status, finding):
    spec = {"command": ["true", "{x}"], "objective": LOSS, "parameters": {"x": UNIT}}
    (user.root / "space.json").write_text(json.dumps(spec))
    done = user.ctl("check", "space.json", "--log", "-", input=log, check=False)
    assert done.returncode == status
    assert finding in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"parameters": {"lr": UNIT | {"log": True}}}, "parameters.lr.low"),
        ({"parameters": {"x": UNIT}, "command": ["no-such-program"], "objective": LOSS}, "PATH"),
        ({"parameters": {"dropuot": UNIT}, "trainer": {"data": "spirals"}}, "dropout"),
        ({"parameters": {"net": ["mlp", "rnn"]}, "trainer": {"data": "spirals"}}, "parameters.net"),
        (
            {"parameters": {"l2": [0, 1]}, "trainer": {"data": "spirals", "save": "m"}},
            "trainer.save",
        ),
    ],
)
def test_check_refuses_what_submit_would(user, spec, message):
    done = user.ctl("check", "-", input=json.dumps(spec), check=False)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("metric", "without", "fix"),
    [
        ("test_error", {}, {"test": True}),
        ("train_error", {}, {"train_error": True}),
        ("val_loss", {"validation": 0}, {"validation": 5}),
    ],
)
def test_a_metric_that_the_trainers_options_leave_out_is_refused(user, metric, without, fix):
    def check(options, **goals):
        spec = {"trainer": {"data": "spirals:50"} | options, "parameters": {"units": [4]}} | goals
        return user.ctl("check", "-", input=json.dumps(spec), check=False)

    objective = LOSS | {"metric": metric}
    refused = check(without, objective=objective)
    assert refused.returncode == 2
    assert f"objective.metric: the trainer reports {metric} only with" in refused.stderr
    assert check(fix, objective=objective).returncode == 0


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('{"parameters": {"x": [1, 2],}}', "no comma after the last item"),
        ('{"parameters": {"x": [1, 2,]}}', "no comma after the last item"),
        ('{ // the space\n"parameters": {}}', "no comments"),
        ('{"parameters": {} # none yet\n}', "no comments"),
        ("{'parameters': {}}", "double quotes"),
        ('{"parameters": {"x": [True, False]}}', "true, false and null"),
    ],
)
def test_slips_in_json_are_named(user, text, advice):
    done = user.ctl("check", "-", input=text, check=False)
    assert done.returncode == 2 and advice in done.stderr
