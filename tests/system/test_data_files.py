"""Users' files through the real hpstrain."""

import csv
import datetime
import gzip
import io
import json
import math
import random
import subprocess

import pytest
from harness import HPSTRAIN, ROOT

PUBLIC = ROOT.parent / "shared/data"


def hpstrain(*arguments, **options):
    done = subprocess.run([HPSTRAIN, *arguments], capture_output=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().splitlines()


def course(path, target, *more, **options):
    named = [f"--target={target}"] if target else []
    lines = hpstrain(f"--data={path}", *named, "--hidden=32", *more, **options)
    return [(line["train_loss"], line["val_error"]) for line in map(json.loads, lines)]


def refusal(*arguments):
    done = subprocess.run([HPSTRAIN, *arguments], capture_output=True, errors="replace")
    assert (done.returncode, done.stdout) == (2, "")
    return done.stderr


def write_bytes_array(path, shape, values):
    header = str({"descr": "|u1", "fortran_order": False, "shape": shape}).encode() + b"\n"
    path.write_bytes(b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + values)
    return path


def write_labelled_array(folder, part, shape):
    draw = random.Random(3)
    write_bytes_array(folder / f"y_{part}.npy", shape[:1], bytes(i % 2 for i in range(shape[0])))
    return write_bytes_array(folder / f"X_{part}.npy", shape, draw.randbytes(math.prod(shape)))


def flats():
    draw = random.Random(1)
    yield ["id", "area", "district", "remark", "price"]
    for number in range(300):
        area, district = round(draw.uniform(30, 120), 2), draw.choice(["Süd", "North, old", "East"])
        price = round(5000 + 10 * (area if number % 50 else 75) + 300 * (district == "Süd"), 1)
        remark = f'seen "{draw.random()}"\ntwice'
        yield [number, area if number % 50 else "", district, remark, price]


def saved(rows, separator=",", above="", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **dialect).writerows(rows)
    return above + text.getvalue()


def with_decimal_commas(rows):
    def cell(value):
        return str(value).replace(".", ",") if str(value).replace(".", "", 1).isdigit() else value

    return [[cell(value) for value in row] for row in rows]


def savings(rows):
    """The same table as other programs would save it."""
    german = saved(with_decimal_commas(rows), ";", above="Export" + ";" * len(rows[0]) + "\r\n\r\n")
    yield german.encode("cp1252")
    yield saved(rows, quoting=csv.QUOTE_ALL).encode("utf-8-sig")
    yield saved(rows, "\t").encode("utf-16")
    yield gzip.compress(saved([[*row[::-1], ""] for row in rows], lineterminator="\r").encode())


def assert_same_however_saved(rows, target, expected, folder):
    for number, content in enumerate(savings(rows)):
        (folder / f"{number}.csv").write_bytes(content)
        assert course(folder / f"{number}.csv", target) == expected, number


def test_a_table_trains_alike_however_it_is_saved(tmp_path):
    rows = list(flats())
    expected = course("/dev/stdin", "price", input=saved(rows).encode())
    assert_same_however_saved(rows, "price", expected, tmp_path)


def test_errors_and_predictions_are_in_the_users_units(tmp_path):
    data, new, model = tmp_path / "flats.csv", tmp_path / "new.csv", tmp_path / "model"
    data.write_text(saved(flats()))
    assert 1 < course(data, "price", "--epochs=60", f"--save={model}")[-1][1] < 80**2
    new.write_text("District;AREA\nsüd;100,5\nEast;50\n")
    prices = map(float, hpstrain("predict", f"--model={model}", f"--data={new}"))
    assert list(prices) == pytest.approx([6305, 5500], abs=40)

    course(data, "district", "--epochs=200", f"--save={model}")
    new.write_text("price,area\n6300,100\n")
    assert hpstrain("predict", f"--model={model}", f"--data={new}") == ["Süd"]


def test_names_with_accents_match_in_any_letter_case(tmp_path):
    model = tmp_path / "model"
    rows = [["Fläche", "Höhe", "цена"], *([i % 7, i % 5, i / 7] for i in range(50))]
    course("/dev/stdin", "ЦЕНА", f"--save={model}", input=saved(rows).encode())
    assert predictions(model, [["HÖHE", "FLÄCHE"], [1, 6]]) == predictions(model, [[6, 1]])


def test_a_name_that_is_not_utf8_is_blamed_when_it_matches_none(tmp_path):
    model, files = tmp_path / "model", [tmp_path / "cp1252", tmp_path / "utf8"]
    for file in files:
        rows = [["Höhe", "y"], *([i % 7, i / 7] for i in range(50))]
        file.write_text(saved(rows), encoding=file.name)
    assert "CSV UTF-8" in refusal(f"--data={files[0]}", "--target=Höhe")
    assert "UTF-8" not in refusal(f"--data={files[1]}", "--target=Breite")
    for trained, new in (files, files[::-1]):
        course(trained, "y", f"--save={model}")
        assert "CSV UTF-8" in refusal("predict", f"--model={model}", f"--data={new}")


def test_predict_names_the_values_that_the_model_never_met(tmp_path):
    data, model = tmp_path / "flats.csv", tmp_path / "model"
    data.write_text(saved(flats()))
    course(data, "price", f"--save={model}")
    command = [HPSTRAIN, "predict", f"--model={model}", f"--data={data}"]
    assert subprocess.run(command, capture_output=True).stderr == b""
    data.write_text("district,area\nS,50\nEast,60\n,70\nS,80\n")
    notes = subprocess.run(command, capture_output=True).stderr
    assert b"district: taken as missing in 2 rows, for values new to the model (S)" in notes


@pytest.mark.parametrize(("option", "purpose"), [("test", "test"), ("validation", "validate")])
def test_a_scored_file_tells_of_rows_left_out_and_values_never_met(tmp_path, option, purpose):
    data, other = tmp_path / "flats.csv", tmp_path / "other.csv"
    data.write_text(saved(flats()))
    other.write_text("district,area,price\nS,50,5800\nEast,60,\nS,80,6100\n")
    options = json.dumps([f"--data={data}", f"--{option}={other}"])
    assert hpstrain("check", "--describe", input=options.encode())[-2:] == [
        f"{other}: 2 rows to {purpose}; left out 1 without a target",
        "  district: taken as missing in 2 rows, for values new to the model (S)",
    ]


def account_of(rows, folder):
    (folder / "rows.csv").write_text(saved(rows))
    return hpstrain("check", "--describe", input=b'["--data=rows.csv"]', cwd=folder)


def test_yes_and_no_are_two_classes_in_any_case_but_codes_keep_theirs(tmp_path):
    rows = zip(["Co", "CO"] * 30, ["Yes", "No", "yes", "no", "NO"] * 12, strict=True)
    _, target, code = account_of([["code", "y"], *rows], tmp_path)
    assert "target, 2 classes" in target and "category, 2 values" in code


def test_a_poor_guess_of_the_target_names_the_option(tmp_path):
    data = tmp_path / "flats.csv"
    data.write_text(saved(row[:4] for row in flats()))
    assert "--target chooses another" in refusal(f"--data={data}")
    assert "--target chooses another" not in refusal(f"--data={data}", "--target=remark")


def test_an_ignored_column_is_not_guessed_to_be_the_target(tmp_path):
    data = tmp_path / "flats.csv"
    data.write_text(saved([*row, len(row[2]) if row[0] != "id" else "label"] for row in flats()))
    assert course(data, None, "--ignore=label") == course(data, "price", "--ignore=label")


@pytest.mark.parametrize("first_id", [0, 5000])
def test_an_id_beside_pixels_changes_nothing(tmp_path, first_id):
    draw, data = random.Random(2), tmp_path / "pictures.csv"
    header = ["id", *(f"pixel{column}" for column in range(64)), "label"]
    rows = [[first_id + row, *draw.randbytes(64), row // 50] for row in range(100)]
    data.write_text(saved([header, *rows]))
    assert course(data, "label") == course(data, "label", "--ignore=id")


@pytest.mark.parametrize("id_name", ["", "PassengerId"])
def test_an_id_is_neither_target_nor_input_with_a_file_of_labels(tmp_path, id_name):
    data, labels = tmp_path / "X.csv", tmp_path / "y.csv"
    data.write_text(saved([[id_name, "a"], *([row, row % 7] for row in range(50))]))
    labels.write_text(saved([[id_name, "label"], *([row, row // 25] for row in range(50))]))
    assert "y.csv: column 1 is an identifier" in refusal(f"--data={data}", f"--target={labels}")
    labels.write_text(saved([["label"], *([row // 25] for row in range(50))]))
    assert course(data, labels) == course(data, labels, "--ignore=1")


def test_a_bad_cell_is_refused_with_its_place(tmp_path):
    rows = list(flats())
    rows[3][1] = "large"
    (tmp_path / "flats.csv").write_text(saved(rows))
    done = subprocess.run([HPSTRAIN, "--data=flats.csv"], capture_output=True, cwd=tmp_path)
    assert done.returncode == 2
    assert b'flats.csv: line 6, column 2 (area): expected a number, got "large"' in done.stderr


def test_sequences_with_steps_and_inputs_swapped_are_refused(tmp_path):
    data, model = write_labelled_array(tmp_path, "train", (40, 6, 3)), tmp_path / "model"
    swapped = write_labelled_array(tmp_path, "test", (4, 3, 6))
    course(data, None, "--net=rnn", f"--save={model}")
    message = "have 3 steps, and the training data's had 6"
    assert message in refusal("predict", f"--model={model}", f"--data={swapped}")
    assert message in refusal(f"--data={data}", "--net=rnn", f"--test={swapped}")


def test_a_resumed_model_is_not_validated_on_rows_that_it_learnt(tmp_path):
    data, model = write_labelled_array(tmp_path, "train", (100, 64)), tmp_path / "model"
    other = write_labelled_array(tmp_path, "other", (10, 64))
    course(data, None, "--epochs=1", f"--save={model}")
    resume = [f"--resume={model}", "--epochs=2"]
    assert "may have learnt" in refusal(*resume, "--validation=0.5")
    for harmless in (0.2, 20, other):
        assert len(hpstrain(*resume, f"--validation={harmless}")) == 1
    hpstrain(*resume, "--validation=0", f"--save={model}")
    assert "may have learnt" in refusal(*resume, "--validation=0.2")


def test_a_changed_file_is_resumed_only_with_a_file_to_validate_on(tmp_path):
    data, new, model = tmp_path / "data.csv", tmp_path / "new.csv", tmp_path / "model"
    draw, header = random.Random(4), [*(f"pixel{column}" for column in range(64)), "label"]
    rows = [[*draw.randbytes(64), draw.choice("ab")] for _ in range(120)]
    new.write_text(saved([header, *rows[110:]]))
    data.write_text(saved([header, *rows[:100]]))
    course(data, "label", "--epochs=1", f"--save={model}")
    resume = [f"--resume={model}", "--epochs=2"]
    for changed in (rows[:110], rows[:100][::-1], rows[1:101]):
        data.write_text(saved([header, *changed]))
        assert "may have learnt" in refusal(*resume)
        assert len(hpstrain(*resume, f"--validation={new}")) == 1
    data.write_text(saved([header, *rows[:100]], ";", above="Saved again\n"))
    assert len(hpstrain(*resume)) == 1


def sales(form, days=range(700)):
    """A trend, and more at weekends."""
    yield ["day", "sold"]
    for number in days:
        day = datetime.datetime(2021, 1, 1, 15, 30) + datetime.timedelta(number)
        yield [day.strftime(form), 100.5 + number / 10 + 30 * (day.weekday() > 4)]


def test_dates_are_learnt_from_and_new_ones_predicted(tmp_path):
    data, model = tmp_path / "sales.csv", tmp_path / "model"
    data.write_text(saved(sales("%d/%m/%Y")))
    assert course(data, "sold", "--epochs=100", f"--save={model}")[-1][1] < 5**2
    for form in ("%d/%m/%Y", "%Y-%m-%d"):
        later = list(sales(form, range(700, 707)))
        data.write_text(saved(later))
        predicted = map(float, hpstrain("predict", f"--model={model}", f"--data={data}"))
        assert list(predicted) == pytest.approx([sold for _, sold in later[1:]], abs=10)


def predictions(model, rows):
    lines = hpstrain("predict", f"--model={model}", "--data=/dev/stdin", input=saved(rows).encode())
    return list(map(float, lines))


def test_a_new_file_of_words_keeps_its_first_row(tmp_path):
    model, new = tmp_path / "model", tmp_path / "new.csv"
    cars = [
        [price, size, "good" if price == "low" else "bad"]
        for price in ("low", "med", "high")
        for size in ("small", "big", "huge")
    ] * 20
    predict = ["predict", f"--model={model}", f"--data={new}"]
    for header in ([], [["price", "size", "verdict"]]):
        course("/dev/stdin", None, f"--save={model}", input=saved(header + cars).encode())
        for top in ("", "price,size\n"):
            new.write_text(top + "low,small\nhigh,big\nmed,big\n")
            assert hpstrain(*predict) == ["good", "bad", "bad"]
    new.write_text("price,low\nhigh,big\n")
    assert '"size" of the training data is missing' in refusal(*predict)


def test_a_new_file_may_have_only_numbers_for_names(tmp_path):
    model = tmp_path / "model"
    spectra = [[400, 410, "fat"], *([i % 7, i % 5, i % 7 + 0.5] for i in range(100))]
    course("/dev/stdin", "fat", f"--save={model}", input=saved(spectra).encode())
    assert predictions(model, [[410, 400], [1, 6]]) == predictions(model, [[6, 1]])


@pytest.mark.parametrize(("group", "mark"), [".,", ",."])
def test_a_new_file_groups_thousands_as_the_training_file_did(tmp_path, group, mark):
    data, new, model = tmp_path / "cars.csv", tmp_path / "new.csv", tmp_path / "model"

    def cars(group, mark):
        rows = (f"{km}{group}000;{km % 7};{km}{mark}5\n" for km in range(1, 100))
        return "km;age;wear\n" + "".join(rows)

    def results(km):
        new.write_text(f"km;age;wear\n{km};3;80\n")
        tested = json.loads(hpstrain(f"--resume={model}", f"--test={new}")[0])["test_error"]
        return tested, hpstrain("predict", f"--model={model}", f"--data={new}")

    data.write_text(cars(group, mark))
    course(data, "wear", f"--save={model}")
    assert results(f"80{group}000") == results(f"80{mark}000{group}0") == results("80000")
    data.write_text(cars(mark, group))
    assert len(hpstrain(f"--resume={model}", "--epochs=11")) == 1


def test_a_new_files_decimal_commas_stay_so_after_training_on_points(tmp_path):
    model, new = tmp_path / "model", tmp_path / "new.csv"
    rows = [["a", "b", "y"], *([i / 8, i % 5, i / 4] for i in range(50))]
    course("/dev/stdin", "y", f"--save={model}", input=saved(rows).encode())
    new.write_text("a;b\n1,125;3\n")
    predicted = map(float, hpstrain("predict", f"--model={model}", f"--data={new}"))
    assert list(predicted) == predictions(model, [[1.125, 3]])


@pytest.mark.parametrize("form", ["%F %T", "%d %b %Y", "%F"])
def test_a_new_file_may_be_a_lone_column_of_dates(tmp_path, form):
    model = tmp_path / "model"
    course("/dev/stdin", "sold", f"--save={model}", input=saved(sales(form)).encode())
    week = list(sales(form, range(7)))
    days = [[day] for day, _ in week]
    assert predictions(model, days) == predictions(model, days[1:]) == predictions(model, week)


def test_a_cycle_that_training_never_varied_sways_no_prediction(tmp_path):
    model = tmp_path / "model"
    course("/dev/stdin", "sold", f"--save={model}", input=saved(sales("%F")).encode())
    at_midnight = predictions(model, sales("%F", range(7)))
    assert predictions(model, sales("%F %T", range(7))) == pytest.approx(at_midnight, abs=0.5)

    fridays = saved(sales("%F", range(0, 700, 7))).encode()
    course("/dev/stdin", "sold", f"--save={model}", "--epochs=100", input=fridays)
    week = predictions(model, sales("%F", range(350, 357)))
    assert max(week) - min(week) < 2


def test_a_new_file_may_write_its_dates_otherwise_but_not_doubtfully(tmp_path):
    model, days = tmp_path / "model", range(9, 16)
    course("/dev/stdin", "sold", f"--save={model}", input=saved(sales("%F")).encode())
    for form in ("%d/%m/%Y", "%m/%d/%Y"):
        assert predictions(model, sales(form, days)) == predictions(model, sales("%F", days))

    new_years = [["day", "sold"], *([f"01/01/{year}", year / 7] for year in range(1950, 2020))]
    course("/dev/stdin", "sold", f"--save={model}", input=saved(new_years).encode())
    with pytest.raises(AssertionError, match="may start with the day or the month"):
        predictions(model, [["day"], ["02/03/2000"]])


@pytest.mark.parametrize(
    "words",
    [
        [f"{year}-{year % 100 + 1:02}" for year in range(2000, 2014)],
        [f"{article}-01" for article in range(4000, 9000, 200)],
        [f"1.2.{patch}" for patch in range(10, 40)],
    ],
    ids=["seasons", "articles", "versions"],
)
def test_codes_that_look_like_dates_are_categories(tmp_path, words):
    rows = [["code", "y"], *([word, i / 7] for i, word in enumerate(words * 9))]
    assert f"code: category, {len(words)} values" in account_of(rows, tmp_path)[-1]


@pytest.mark.parametrize(
    "forms",
    [
        ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%-m/%-d/%y", "%d-%b-%y", "%B %d, %Y"],
        ["%Y-%m-%d", "%d.%m.%y", "%d %b %y", "%b %-d %Y", "%A, %B %d, %Y"],
        ["%Y-%m", "%m/%Y", "%b %Y"],
        ["%F %T", "%F %T,000", "%F %T CEST", "%a, %d %b %Y %T GMT", "%m/%d/%Y, %I:%M:%S %p"],
        ["%F %T", "%FT%T.000Z", "%F %T+01:00", "%F %T UTC", "%d.%m.%Y %R", "%m/%d/%Y %-I:%M %p"],
    ],
)
def test_dates_train_alike_however_they_are_written(forms):
    first, *rest = (course("/dev/stdin", "sold", input=saved(sales(f)).encode()) for f in forms)
    assert rest == [first] * len(rest)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (list(sales("%d/%m/%Y", range(12))), b'line 3, column 1 (day): "02/01/2021" may start'),
        ([*sales("%F"), ["soon", 1]], b"line 702, column 1 (day): expected a date"),
        ([*sales("%F"), ["2021-02-30", 1]], b"line 702, column 1 (day): expected a date"),
    ],
)
def test_a_doubtful_date_is_refused_with_its_place(rows, message):
    done = subprocess.run(
        [HPSTRAIN, "--data=/dev/stdin"], input=saved(rows).encode(), capture_output=True
    )
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.skipif(not PUBLIC.exists(), reason="the public data files are absent")
@pytest.mark.parametrize(
    ("name", "target", "separator", "worst"),
    [
        ("titanic.csv", "Survived", ",", 0.25),
        ("winequality-white.csv", "quality", ";", 0.5),
        ("concrete.csv", "strength", ",", 100),
        ("heart_scale", None, None, 0.25),
        ("mnist", None, None, 0.1),
    ],
)
def test_public_files_train_unedited(name, target, separator, worst, tmp_path):
    errors = course(PUBLIC / name, target, *(["--epochs=2"] if name == "mnist" else []))
    assert errors[-1][1] < worst
    if separator:
        rows = list(csv.reader(io.StringIO((PUBLIC / name).read_text()), delimiter=separator))
        assert_same_however_saved(rows, target, errors, tmp_path)
