"""The report and the dashboard, in Chromium."""

import http.client
import json
import random
import shutil
import subprocess
import time
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest
from harness import HPSCTL, LOSS, UNIT, eventually, shell

MARKUP = '</script><img src=x onerror="window.owned=1"><!--'
SPACE = {
    "lr": {"type": "float", "low": 1e-5, "high": 1, "log": True},
    "size": [200, 512, 1000],
    "momentum": UNIT | {"when": {"size": [200]}},
}


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, address):
        self.driver.get(address)
        self.settle()
        return self

    def settle(self):
        eventually(lambda: self.run("return document.body.ariaBusy") == "false")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)",
            selector,
        )

    def click(self, selector):
        self.run("document.querySelector(arguments[0]).click()", selector)

    def ticks(self, selector):
        return [float(label) for label in self.texts(f"{selector} text[text-anchor=end]")]

    def is_painted(self, selector):
        return self.run(
            "const canvas = document.querySelector(arguments[0] + ' canvas');"
            "const {width, height} = canvas;"
            "return canvas.getContext('2d').getImageData(0, 0, width, height).data.some(Boolean)",
            selector,
        )

    def brush(self, column, top, bottom):
        """Drags along the very line of a parallel axis, between shares of its height."""
        box = self.run(
            "const axis = document.querySelectorAll('.brush')[arguments[0]].nextSibling;"
            "axis.scrollIntoView({block: 'center'}); return axis.getBoundingClientRect().toJSON()",
            column,
        )
        for kind, share in [
            ("mousePressed", top),
            ("mouseMoved", bottom),
            ("mouseReleased", bottom),
        ]:
            place = {"x": box["x"], "y": box["y"] + share * box["height"]}
            event = {"type": kind, "button": "left", "clickCount": 1} | place
            self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event)
        self.settle()


@pytest.fixture(scope="module")
def driver():
    webdriver = pytest.importorskip("selenium.webdriver")
    if not shutil.which("chromedriver"):
        pytest.skip("needs chromium-driver")
    options = webdriver.ChromeOptions()
    for option in (
        "headless=new",
        "no-sandbox",
        "disable-gpu",
        "window-size=1300,900",
        "disable-dev-shm-usage",
    ):
        options.add_argument(f"--{option}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as chromium:
        yield chromium


@pytest.fixture
def page(driver):
    yield Page(driver)
    driver.get("about:blank")
    assert [entry for entry in driver.get_log("browser") if entry["source"] != "network"] == []


@pytest.fixture
def dashboard(hps):
    with subprocess.Popen(
        [HPSCTL, "dashboard"], env=hps.env, stdout=subprocess.PIPE, text=True
    ) as server:
        yield server.stdout.readline().strip()
        server.terminate()
    assert server.returncode == 0


def report(hps, page, name="s", *options):
    hps.ctl("report", name, "-o", "report.html", *options)
    return page.open((hps.root / "report.html").as_uri())


def add_trials(hps, count, value=lambda chance: 0.1 + chance.random() / 10):
    chance = random.Random(count)
    rows = []
    for _ in range(count):
        params = {"lr": 10 ** chance.uniform(-5, 0), "size": chance.choice(SPACE["size"])}
        params |= {"momentum": chance.random()} if params["size"] == 200 else {}
        rows.append({"params": params, "value": value(chance)})
    hps.call("trial.add", study="s", trials=rows)
    return rows


def test_importance_says_when_results_may_be_chance(hps, page):
    hps.create(parameters=SPACE)
    add_trials(hps, 60)
    report(hps, page)
    assert "by chance" in page.texts("#importance")[0] and page.texts("#importance .bars span")


def test_scales_sorting_and_brushing(hps, page):
    hps.create(parameters=SPACE)
    rows = add_trials(hps, 50) + add_trials(hps, 3, lambda chance: 1e30)
    report(hps, page)
    assert 0.1 <= min(page.ticks("#by-trial")) < max(page.ticks("#by-trial")) <= 0.2
    assert {"1e-4", "0.01", "512", "momentum, when size is 200"} <= set(page.texts("#slices text"))
    assert page.texts("#parallel text").count("inactive") == 1
    assert all(page.is_painted(view) for view in ("#by-trial", "#parallel", "#slices"))
    assert set(SPACE) <= set(page.texts("#importance .bars span"))
    page.click("#outliers")
    page.settle()
    assert max(page.ticks("#by-trial")) > 1e20

    assert page.texts("tbody td")[0] == str(hps.study()["best"]["trial"])
    page.click("th:nth-child(4) button")
    assert page.texts("tbody td")[0] == str(min(range(53), key=lambda i: rows[i]["params"]["lr"]))
    page.brush(1, 0.02, 0.3)
    assert set(page.texts("tbody td:nth-child(5)")) == {"1000"}
    assert page.texts("#clear")[0].startswith(f"{sum(r['params']['size'] == 1000 for r in rows)} ")


def test_a_row_leads_to_its_log_and_text_stays_text(hps, page):
    hps.env["HPS_TEST_SECRET"] = "hunter2"
    script = 'echo "$1"; echo step=1 loss=2; echo step=2 loss=1; [ $HPS_TRIAL = 0 ]'
    parameters = {"<b>": [MARKUP], "__proto__": UNIT, "constructor": UNIT}
    hps.create(MARKUP, **shell(script, "{<b>}", budget={"trials": 2}), parameters=parameters)
    hps.wait(MARKUP)
    report(hps, page, MARKUP)
    assert "hunter2" not in (hps.root / "report.html").read_text()
    assert all(page.is_painted(view) for view in ("#curves", "#by-time", "#timeline"))
    page.click("tbody tr")
    assert eventually(lambda: page.texts("#details pre"))[-1].startswith(MARKUP)
    assert (
        page.texts("h1") == [MARKUP]
        and not page.texts("img")
        and not page.run("return window.owned")
    )
    assert page.run("return performance.getEntriesByType('resource')") == []

    hps.ctl("report", MARKUP)
    assert len(list(hps.root.glob("<*.html"))) == 1


def test_a_report_without_logs_has_no_output_command_or_folder(hps, page):
    hps.create(**shell("echo $((6000 + 7))-private; exit 1", budget={"trials": 1}))
    hps.wait()
    for secret in ("6007-private", "6000 + 7", str(hps.root)):
        assert secret in hps.ctl("report", "s", "-o", "-").stdout
        assert secret not in hps.ctl("report", "s", "-o", "-", "--no-logs").stdout
    assert report(hps, page, "s", "--no-logs").texts("tbody .chip") == ["failed"]


def test_a_long_curve_is_thinned_and_keeps_its_ends(hps, page):
    hps.create()
    for steps in (250, 1):
        number = hps.call("trial.ask", study="s")["trial"]
        for step in range(steps):
            hps.call("trial.report", study="s", trial=number, step=step, value=-step)
    data = json.loads(report(hps, page).texts("#data")[0])
    long, short = (trial["curve"] for trial in data["trials"])
    assert (len(long), long[0], long[-1], short) == (100, [0, 0], [249, -249], [])


def test_the_pareto_set_and_constraints_agree_with_best(hps, page):
    objectives = [LOSS, {"metric": "speed", "goal": "maximize"}]
    hps.create(parameters=SPACE, objective=objectives, constraints=[{"metric": "loss", "min": 0.2}])
    add_trials(hps, 15, lambda chance: [chance.random(), chance.random()])
    report(hps, page)
    front = hps.call("study.best", study="s")["trials"]
    assert page.is_painted("#pareto") and "infeasible" in page.texts("tbody .chip")
    assert set(page.texts("tr.best td:first-child")) == {str(trial["trial"]) for trial in front}
    assert (
        page.texts(".winner .quiet")[1] == f"trial {min(front, key=lambda t: t['value'])['trial']}"
    )


def test_the_summary_tells_when_no_trial_is_feasible(hps, page):
    hps.create(parameters=SPACE, objective=LOSS, constraints=[{"metric": "loss", "max": 0}])
    add_trials(hps, 3)
    report(hps, page)
    assert page.texts(".winner .quiet")[1] == "none meets the constraints"


def test_a_typed_value_is_never_rounded(hps, page):
    params = {"beta": 0.9995, "decay": 0.999999, "bytes": 2**32, "tiny": 1.220703e-4}
    hps.create(parameters={name: [value] for name, value in params.items()})
    hps.call("trial.add", study="s", trials=[{"params": params, "value": 1}])
    report(hps, page)
    tile = [text.split()[1] for text in page.texts(".winner .values > span")]
    assert list(map(float, tile)) == list(params.values())
    assert page.texts("tbody td")[3:7] == tile


def test_the_labels_of_an_axis_tell_its_values_apart(hps, page):
    models = [f"efficientnet_b{size}" for size in (0, 3, 7)]
    sizes = [10**power for power in range(7, 13)]
    hps.create(parameters={"model": models, "size": sizes}, sampler="random")
    hps.optimize(lambda model, size: size, 3)
    report(hps, page)
    for view in ("#parallel", "#slices"):
        labels = page.texts(f"{view} text")
        assert {label[-2:] for label in labels if label.startswith("eff")} == {"b0", "b3", "b7"}
        assert "10000000" in labels
        assert not [label for label in labels if label[0].isdigit() and "…" in label]


@pytest.mark.parametrize("replacement", [{"lr": [0.003]}, {}], ids=["fixed", "removed"])
def test_a_range_that_an_update_took_away_keeps_its_scale(hps, page, replacement):
    hps.create(parameters=SPACE)
    add_trials(hps, 40)
    spec = hps.study()["spec"] | {"parameters": {"size": SPACE["size"]} | replacement}
    hps.call("study.update", study="s", spec=spec)
    assert {"1e-4", "0.01"} <= set(report(hps, page).texts("#slices text"))


def test_pruned_and_infeasible_trials_can_be_shown_to_scale(hps, page):
    hps.create(parameters=SPACE, constraints=[{"metric": "value", "min": 0}])
    params = add_trials(hps, 6)[0]["params"]
    others = [{"params": params, "value": 50, "pruned": True}, {"params": params, "value": -50}]
    hps.call("trial.add", study="s", trials=others)
    report(hps, page).click("#outliers")
    page.settle()
    assert min(page.ticks("#by-trial")) <= -40 and max(page.ticks("#by-trial")) >= 40


def test_a_winner_far_from_the_infeasible_trials_is_on_the_scale(hps, page):
    hps.create(parameters=SPACE, constraints=[{"metric": "value", "min": 5}])
    add_trials(hps, 10)
    add_trials(hps, 1, lambda chance: 5.5)
    assert max(report(hps, page).ticks("#by-trial")) >= 5


def test_results_are_drawn_while_there_is_no_front(hps, page):
    objectives = [LOSS, {"metric": "speed", "goal": "maximize"}]
    hps.create(parameters=SPACE, objective=objectives, constraints=[{"metric": "loss", "max": 0}])
    add_trials(hps, 4, lambda chance: [chance.random(), chance.random()])
    assert report(hps, page).texts("#pareto .key") == ["infeasible"]
    assert page.is_painted("#pareto")


def test_the_timeline_leaves_out_the_time_that_a_trial_did_not_run(hps, page):
    script = "echo $$ >pid; until [ -e go ]; do sleep 0.02; done; echo loss=1"
    hps.create(**shell(script, budget={"trials": 1}))
    hps.await_number("pid")
    hps.stop()
    (hps.root / "go").touch()
    time.sleep(4)
    hps.start().wait()
    *ticks, _ = report(hps, page).texts("#timeline text")
    assert 0 < float(ticks[-1].removesuffix("s")) <= hps.trial(0)["seconds"] * 1.05


def test_ten_thousand_trials_draw_few_lines_and_rows(hps, page):
    hps.create(parameters=SPACE)
    add_trials(hps, 10000)
    report(hps, page)
    assert "600 of 10,000 drawn" in page.texts("#parallel .note span")
    assert len(page.texts("*")) < 1500


def test_a_report_replaces_only_a_report(hps, tmp_path):
    hps.create()
    own, report = tmp_path / "own.html", tmp_path / "report.html"
    own.write_text("<!doctype html>\n<title>mine</title>\n")
    refused = hps.ctl("report", "s", "-o", own, check=False)
    assert refused.returncode == 2 and "is not a report" in refused.stderr
    assert "mine" in own.read_text()
    report.touch()
    hps.ctl("report", "s", "-o", report)
    hps.call("trial.add", study="s", trials=[{"params": {"x": 0.5}, "value": 0.987654}])
    hps.ctl("report", "s", "-o", report)
    assert "0.987654" in report.read_text()


def test_the_dashboard_shows_accents_in_a_command_as_they_are(hps, dashboard):
    hps.create(command=["echo", "café", "loss={x}"], objective=LOSS, budget={"trials": 1})
    hps.ctl("wait", "s")
    with urlopen(f"{dashboard}details?study=s&number=0") as response:
        assert json.load(response)["command"].startswith("echo 'café' ")


def test_the_dashboard_follows_a_study_through_a_restart(hps, page, dashboard):
    hps.create()
    page.open(dashboard)
    assert page.texts("#by-trial .empty") == ["No results yet."]
    hps.call("trial.ask", study="s")
    eventually(lambda: page.texts("tbody .chip") == ["running"])
    hps.restart()
    hps.call("trial.tell", study="s", trial=0, value=0.75)
    eventually(lambda: page.texts(".winner b") == ["0.75"])


def test_the_dashboard_follows_an_update_of_the_constraints(hps, page, dashboard):
    hps.create()
    hps.call("trial.add", study="s", trials=[{"params": {"x": 0.5}, "value": v} for v in (1, 7)])
    page.open(dashboard)
    eventually(lambda: page.texts(".winner b") == ["1"])
    spec = hps.study()["spec"] | {"constraints": [{"metric": "value", "min": 5}]}
    hps.call("study.update", study="s", spec=spec)
    eventually(lambda: page.texts(".winner b") == ["7"])


def test_the_dashboard_prints_its_address_as_json(hps):
    hps.create('a "b"')
    command = [HPSCTL, "dashboard", "--json", 'a "b"']
    with subprocess.Popen(command, env=hps.env, stdout=subprocess.PIPE) as server:
        line = server.stdout.readline()
        server.terminate()
    address = urlsplit(json.loads(line)["url"])
    assert (address.hostname, address.fragment) == ("127.0.0.1", "a%20%22b%22")


def test_the_dashboard_needs_its_token_and_only_reads(hps, dashboard):
    hps.create()
    address = urlsplit(dashboard)

    def status(path, method="GET", **headers):
        connection = http.client.HTTPConnection(address.netloc)
        connection.request(method, path, headers=headers)
        with connection.getresponse() as response:
            return response.status

    assert address.hostname == "127.0.0.1"
    assert status(address.path) == status(f"{address.path}study?study=s", Host="localhost:1") == 200
    assert status("/") == status("/studies") == status(address.path[:-2] + "x/") == 403
    assert status(address.path, Host="localhost.example.org") == 403
    assert status(f"{address.path}study?study=s", "POST") == 405
    assert status(f"{address.path}study.delete?study=s") == status(f"{address.path}study") == 404
    assert hps.study()["state"] == "running"
