"""hpstrain as a user and the daemon run it: options, reports, models and predictions."""

import itertools
import json
import math
import random
import re
import resource
import signal
import subprocess

import pytest
from harness import HPSTRAIN

SPIRALS = ["--data=spirals:300", "--units=24"]
SEQUENCES = ["--data=addition:10:200", "--units=12"]
OPTIMIZERS = ["sgd", "adagrad", "adam", "hf", "lbfgs"]


def run(*arguments, **settings):
    command = [HPSTRAIN, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **settings)


def train(*arguments):
    """The reports, without their times."""
    result = run(*arguments)
    assert result.returncode == 0, result.stderr
    assert not re.search(r"val_error\W+\d", result.stderr)
    reports = [json.loads(line) for line in result.stdout.splitlines()]
    assert all(report.pop("seconds") >= 0 for report in reports)
    return reports


def predict(model, *arguments):
    result = run("predict", "--model", model, *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def refusal(result):
    assert (result.returncode, result.stdout) == (2, "")
    return result.stderr.splitlines()[-1]


def write_table(path, rows, seed):
    """`price` is in the thousands, and `kind` follows from it."""
    chance = random.Random(seed)
    points = [(chance.uniform(-1, 1), chance.uniform(-1, 1)) for _ in range(rows)]
    table = [(a, b, 5000 + 1000 * (a - b), "dear" if a > b else "cheap") for a, b in points]
    path.write_text("a,b,price,kind\n" + "".join(",".join(map(str, row)) + "\n" for row in table))
    return table


@pytest.fixture
def table(tmp_path):
    write_table(tmp_path / "table.csv", 600, 1)
    return tmp_path / "table.csv"


def test_prints_a_report_for_each_of_ten_epochs():
    reports = train(*SPIRALS)
    assert [report["step"] for report in reports] == list(range(1, 11))
    assert set(reports[0]) == {"step", "train_loss", "val_loss", "val_error", "weights"}
    assert reports[0]["weights"] == 3 * 24 + 25 * 24 + 25 * 2


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_each_optimizer_learns_at_its_defaults(table, optimizer):
    common = ["--data", table, "--units", 32, "--optimizer", optimizer]
    assert train(*common, "--target=kind", "--ignore=price")[-1]["val_error"] < 0.06
    assert train(*common, "--target=price", "--ignore=kind")[-1]["val_error"] < 100**2


@pytest.mark.parametrize("activation", ["relu", "sigmoid"])
@pytest.mark.parametrize("net", [["--hidden=2048"], ["--hidden=256,256,256", "--dropout=0.5"]])
def test_the_default_rate_suits_wide_regressors(table, net, activation):
    options = ["--data", table, "--target=price", "--batch-size=64"]
    assert train(*options, *net, f"--activation={activation}")[-1]["val_loss"] < 0.8


def test_any_combination_that_check_accepts_trains():
    choices = {
        "data": ["spirals:60", "curves:30", "addition:10:40"],
        "net": [None, None, "mlp", "rnn"],
        "layers": [0, 1, 1, 3],
        "units": [1, 7, 33],
        "activation": ["relu", "tanh", "sigmoid"],
        "init": ["normal", "uniform", "sparse"],
        "pretrain": [None, None, 1],
        "optimizer": [*OPTIMIZERS, "hf"],
        "schedule": ["constant", "cosine", "linear", "exponential", "step", "inverse"],
        "batch-size": [None, 1, 1000],
        "nesterov": [None, "true"],
        "curvature": ["gauss-newton", "finite-difference"],
        "cg-steps": [1, 8],
        "l2": [0, 1e-05],
        "dropout": [0.0, 0.3],
        "input-dropout": [0.0, 0.2],
        "max-norm": [0, 1.5],
        "threads": [1, 2],
    }
    chance, trained = random.Random(4), 0
    for _ in range(60):
        drawn = {name: chance.choice(values) for name, values in choices.items()}
        options = [f"--{name}={value}" for name, value in drawn.items() if value is not None]
        checked = run("check", input=json.dumps(options) + "\n")
        if checked.returncode:
            assert refusal(checked) == refusal(run(*options))
        else:
            assert checked.stdout == checked.stderr == ""
            assert math.isfinite(train(*options, "--epochs=2")[-1]["val_error"])
            trained += 1
    assert 30 < trained < 60


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--lerning-rate=0.1"], "--lerning-rate: unknown option; did you mean --learning-rate?"),
        (["--lr=0.1"], "--lr: unknown option; did you mean --learning-rate?"),
        (["--activation=rleu"], '--activation: unknown choice "rleu"; did you mean "relu"?'),
        (["--dropout=1.0"], "--dropout: expected a number at least 0 and below 1"),
        (["--dropout=0.99999999999"], "--dropout: expected a number"),
        (["--learning-rate=nan"], "--learning-rate: expected a number above 0"),
        (["--batch-size=2.5"], "--batch-size: expected a whole number"),
        (["--epochs"], "--epochs: needs a value"),
        (["--hidden=64,,3"], "--hidden: in a list such as 256,128"),
        (["--hidden=64", "--layers=2"], "--hidden: give either"),
        (["--hidden=1e6,1e6,1e6"], "--hidden: training this net needs"),
        (["--net=rnn"], "--net: rnn needs sequences"),
        (["--data=addition:10:40", "--pretrain"], "--pretrain: a recurrent net cannot"),
        (["--data=no-such-file.csv"], "--data: "),
        (["--kernels=mmx"], "--kernels: unknown instruction set"),
        (["--resume"], "--resume: name a saved model"),
    ],
)
def test_check_names_the_option_and_the_fix(options, message):
    lines = [["--data=spirals:60"], ["--data=spirals:60", *options]]
    result = run("check", input="".join(json.dumps(line) + "\n" for line in lines))
    assert refusal(result).startswith("hpstrain: " + message)


def test_an_option_of_another_optimizer_is_noted_and_ignored():
    options = [*SPIRALS, "--optimizer=hf", "--epochs=2"]
    assert "--learning-rate does not apply" in run(*options, "--learning_rate=1.0").stderr
    assert train(*options, "--learning-rate=1.0", "--batch-size=8") == train(*options)


@pytest.mark.parametrize(
    ("options", "subject"),
    [
        (["--servers=2"], "a run without --distribute"),
        (["--structural-damping=1", "--optimizer=hf", "--curvature=finite-difference"], "finite"),
    ],
)
def test_other_options_without_effect_are_noted(options, subject):
    name = options[0].partition("=")[0]
    assert f"{name} does not apply to {subject}" in run(*SPIRALS, "--epochs=1", *options).stderr


def test_results_depend_on_the_seed_but_not_on_threads():
    options = ["--data=curves:200", "--hidden=150,20", "--dropout=0.2", "--epochs=2"]
    assert train(*options, "--seed=2147483648") == train(
        *options, "--seed=2147483648", "--threads=3"
    )
    assert train(*options, "--seed=1") != train(*options, "--seed=2")


def test_an_autoencoder_mirrors_its_encoder():
    options = ["--data=curves:30", "--epochs=1"]
    assert "net 784-40-6-40-784" in run(*options, "--hidden=40,6").stderr
    assert train(*options, "--hidden=40,6,40") == train(*options, "--hidden=40,6")


def test_pretraining_gives_a_deep_sigmoid_autoencoder_a_start():
    options = ["--data=curves:1000", "--hidden=64,32,16", "--activation=sigmoid", "--epochs=1"]
    plain, pretrained = train(*options), train(*options, "--pretrain=20")
    assert pretrained[0]["val_error"] < 0.8 * plain[0]["val_error"]


def test_hessian_free_teaches_a_recurrent_net_to_add():
    reports = train("--data=addition:10:1000", "--units=24", "--optimizer=hf")
    assert reports[-1]["val_error"] < 0.04**2


def test_a_diverged_run_says_so_and_saves_nothing(tmp_path):
    result = run(*SPIRALS, "--learning-rate=1e6", "--save", tmp_path / "model.hpm")
    assert (result.returncode, result.stdout) == (1, "")
    assert "diverged in epoch 1; try a lower --learning-rate" in result.stderr
    assert not list(tmp_path.iterdir())


def test_predictions_are_the_best_epochs_in_the_users_units(table, tmp_path):
    model, fresh = tmp_path / "model.hpm", tmp_path / "fresh.csv"
    rows = write_table(fresh, 50, 2)
    options = ["--data", table, "--validation", fresh, "--units=16", "--save", model]
    reports = train(
        *options,
        "--target=price",
        "--ignore=kind",
        "--schedule=constant",
        "--epochs=30",
        "--optimizer=adam",
        "--learning-rate=0.05",
        "--dropout=0.2",
    )
    errors = [report["val_error"] for report in reports]
    assert min(errors) < 0.95 * errors[-1]
    prices = map(float, predict(model, "--data", fresh))
    squares = [(price - row[2]) ** 2 for price, row in zip(prices, rows, strict=True)]
    assert sum(squares) / len(rows) == pytest.approx(min(errors), rel=0.01)

    reports = train(*options, "--target=kind", "--ignore=price")
    wrong = [
        kind != row[3] for kind, row in zip(predict(model, "--data", fresh), rows, strict=True)
    ]
    assert sum(wrong) / len(rows) == pytest.approx(min(r["val_error"] for r in reports))


def test_predict_says_what_it_passes_over(table, tmp_path):
    model, fresh = tmp_path / "model.hpm", tmp_path / "fresh.csv"
    train("--data", table, "--ignore=price", "--units=8", "--epochs=1", "--save", model)
    options = ["predict", "--model", model, "--data", fresh]
    fresh.write_text("a,b\n0.1,0.2\n0.3,0.1\n")
    assert run(*options).stderr == ""
    assert "--save does not apply to predict" in run(*options, "--save=answers").stderr
    assert "name it with --data" in refusal(run(*options, "--test", table))
    fresh.write_text("New flats\n" + fresh.read_text())
    assert "2 rows to predict; left out 1 line" in run(*options).stderr


def test_a_recurrent_net_predicts_each_sequence(tmp_path):
    train(*SEQUENCES, "--epochs=1", "--save", tmp_path / "model.hpm")
    assert len(set(predict(tmp_path / "model.hpm", "--data=addition:10:7"))) == 7


@pytest.mark.parametrize("optimizer", OPTIMIZERS[:-1])
def test_a_resumed_run_is_the_same_as_an_unbroken_one(tmp_path, optimizer):
    whole, broken = tmp_path / "whole.hpm", tmp_path / "broken.hpm"
    options = [*SPIRALS, f"--optimizer={optimizer}", "--dropout=0.2", "--schedule=constant"]
    reports = train(*options, "--epochs=6", "--save", whole)
    first = train(*options, "--epochs=3", "--resume", "--save", broken)
    assert first + train("--resume", broken, "--epochs=6", "--save", broken) == reports
    assert whole.read_bytes() == broken.read_bytes()
    again = train(*options, "--epochs=6", "--resume", "--save", broken)
    assert [report["val_error"] for report in again] == [reports[-1]["val_error"]]


def test_resuming_takes_another_optimizer_but_no_other_net_or_data(table, tmp_path):
    model = tmp_path / "model.hpm"
    before = train(*SPIRALS, "--optimizer=adam", "--learning-rate=0.0123", "--save", model)[-1]
    assert "0.0123" in run("--resume", model).stderr
    assert "0.0123" not in run("--resume", model, "--optimizer=sgd").stderr
    after = train("--resume", model, "--optimizer=lbfgs", "--epochs=15")[-1]
    assert after["step"] == 15 and after["train_loss"] < before["train_loss"]
    assert "other layers or units" in refusal(run("--resume", model, "--units=25"))
    assert train("--resume", model, "--hidden=24,24") == train("--resume", model)
    assert "other columns" in refusal(run("--resume", model, "--data", table))


def test_a_damaged_model_is_refused(tmp_path):
    model = tmp_path / "model.hpm"
    train(*SPIRALS, "--epochs=1", "--save", model)
    whole = model.read_bytes()
    flipped = whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:]
    for content, message in [
        (b"", "not a model"),
        (b"x,y\n1,2\n3,4\n5,6\n", "not a model"),
        (whole[:100], "damaged"),
        (whole[:-1], "damaged"),
        (flipped, "damaged"),
        (whole[:8] + b"\x09" + whole[9:], "has format 9"),
    ]:
        model.write_bytes(content)
        assert message in refusal(run("predict", "--model", model, "--data=spirals:5"))


def test_a_model_that_cannot_be_saved_is_refused_first_or_leaves_the_old_one(tmp_path):
    for place in ("no/model.hpm", "models/", "m" * 255):
        assert "--save: cannot write" in refusal(run(*SPIRALS, f"--save={tmp_path}/{place}"))
    assert "is not a model" in refusal(run(*SPIRALS, "--save", tmp_path))
    model = tmp_path / "model.hpm"
    train(*SPIRALS, "--epochs=1", "--save", model)
    old = model.read_bytes()

    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    result = run(*SPIRALS, "--epochs=2", "--save", model, preexec_fn=limit_files)
    assert result.returncode == 1 and "--save: cannot write" in result.stderr
    assert model.read_bytes() == old and list(tmp_path.iterdir()) == [model]


def test_saving_never_replaces_the_users_data_and_follows_a_link(table, tmp_path):
    rows = table.read_bytes()
    assert "is not a model" in refusal(run("--data", table, "--save", table))
    assert table.read_bytes() == rows
    (tmp_path / "empty").touch()
    (tmp_path / "link").symlink_to("empty")
    train(*SPIRALS, "--epochs=1", "--save", tmp_path / "link")
    assert len(predict(tmp_path / "empty", "--data=spirals:5")) == 5


def test_sigterm_ends_a_run_and_leaves_no_part_of_a_model(tmp_path):
    command = [HPSTRAIN, *SPIRALS, "--epochs=1e9", "--threads=2", f"--save={tmp_path}/model.hpm"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert len(list(itertools.islice(process.stdout, 2))) == 2
        process.terminate()
        assert process.wait(30) == -signal.SIGTERM
    assert not list(tmp_path.iterdir())
