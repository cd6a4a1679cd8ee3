"""The pages of `run`, `report` and `compare`, in a browser."""

import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver.common.keys import Keys

from browser import Browser
from nights import retimed, with_variant
from repositories import Repository
from support import JUDGED, SOURCE, STEADY, STORED_GPU, TEXTBOOK, edit_json, header, journal, pyrobench, rows, run, scenario_file, wait_until, write_journal
from workloads import buffer, glsl, several_sizes, workload_file

HOSTILE = "</script><b>"
LONG = "a-variant-whose-name-is-much-too-long-for-the-axis-of-a-narrow-chart"
ZEBRA = "t/zebra/16x16x16"


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    claims = [{"text": HOSTILE, "metric": "memory_mib", "of": "zebra", "over": HOSTILE, "at_most": 0.9},
              {"text": "absent", "metric": "frame_ms", "of": "unknown", "at_least": 1}]
    variants = [{"name": HOSTILE}, {"name": "zebra", "precision": "fp16", "solver": "sor", "tolerance": 1e-6, "max_iterations": 2},
                {"name": "{{data}}", "grids": [2048]}, {"name": LONG, "render": {"exposure": 0.3}},
                *({"name": f"sweeps-{count}", "solver": "rbgs", "sweeps": count, "grids": [16]} for count in range(2, 13))]
    # Counted times, since what a page shows first depends on which variant is fastest.
    return run(tmp_path_factory.mktemp("report"), "--rounds", 3, env=STEADY, grids=[8, 16], base=TEXTBOOK, capture=JUDGED,
               variants=variants, claims=claims, ladder=[HOSTILE, "zebra"])


@pytest.fixture(scope="module")
def chromium():
    opened = Browser()
    yield opened
    opened.driver.quit()


@pytest.fixture
def browser(chromium, request):
    chromium.resize(1200)
    chromium.set_scheme("light")
    yield chromium
    chromium.photograph(request.node.name)
    assert chromium.errors() == []


def report(folder, *runs):
    pyrobench("report", *runs, "--out", folder / "page.html")
    return folder / "page.html"


def slower_gradient(case, name):
    """Of ZEBRA's 18 passes, by as much as makes its frame 15% slower."""
    return 1 + 0.15 * 18 if (case, name) == (ZEBRA, "gradient") else 1


@pytest.fixture(scope="module")
def everything(measured, tmp_path_factory):
    """20 nights with a slowdown on the 13th and a new driver on the 6th, and another GPU."""
    folder = tmp_path_factory.mktemp("nights")
    nights = [retimed(measured, folder / f"n{day}", day, **({"factor": slower_gradient} if day >= 12 else {}), driver="Next" if day >= 5 else "Old")
              for day in range(20)]
    other = retimed(measured, folder / "other", 0, lambda case, name: 4 if name == "raymarch" else 2, device={"name": "Other GPU", "device_id": 7})
    return report(folder, *nights, other)


def test_names_stay_text_under_every_control(browser, measured):
    browser.open(measured / "report.html")
    for i in range(len(browser.all("label:not([hidden]) select"))):
        browser.all("label:not([hidden]) select")[i].send_keys(Keys.END)
    assert browser.all("b") == [] and len(browser.all(".chart")) == 4
    page = browser.text("body")
    assert HOSTILE in page and "{{data}}" in page
    assert [row["verdict"] for row in rows(measured / "claims.csv")] == ["holds", "not run"]
    assert "to 1e-06, fp16 (not reached)" in page and "holds: zebra missed its tolerance" in page
    assert "unknown did not run" in (measured / "claims.md").read_text() and "<b>" not in (measured / "claims.md").read_text()


def test_a_trend_opens_with_its_slowdown(browser, everything):
    browser.open(everything)
    assert browser.text("#trend .verdict") == "1 case got slower, of 17 cases in 20 runs, at a threshold of 0.5%."
    change, = browser.rows("trend")
    assert [change[key] for key in ("case", "verdict", "night", "commit", "pass")] == [ZEBRA, "slower", "2030-01-13", "c12", "gradient"]
    assert float(change["change"].rstrip("%")) == pytest.approx(15, abs=0.2)
    line, = browser.chart("trend")
    assert [point["y"] for point in line["data"]] == pytest.approx([0] * 12 + [15] * 8, abs=0.4)
    assert all(point["low"] < point["y"] < point["high"] for point in line["data"])
    assert browser.evaluate("document.querySelector('#trend .chart').getBoundingClientRect().bottom") < 900


def test_a_new_driver_is_marked_and_blamed(browser, measured, tmp_path):
    nights = [retimed(measured, tmp_path / f"n{day}", day, lambda *_: 0.95 if day >= 6 else 1, driver="Next" if day >= 6 else "Old") for day in range(10)]
    browser.open(report(tmp_path, *nights))
    assert browser.text("#trend .verdict").startswith("17 cases got faster,")
    assert {(row["night"], row["cause"]) for row in browser.rows("trend")} == {("2030-01-07", "driver")}
    assert browser.text("#trend .mark") == "2030-01-07, new driver: Old -> Next"


def test_new_settings_are_no_slowdown(browser, measured, tmp_path):
    changed = {"factor": lambda case, _: 8 if "zebra" in case else 1, "scenario": with_variant(measured, 1, max_iterations=99)}
    browser.open(report(tmp_path, *(retimed(measured, tmp_path / f"n{day}", day, **(changed if day >= 6 else {})) for day in range(10))))
    assert browser.text("#trend .verdict").startswith("2 cases moved with a new scene or new settings,")
    assert browser.text("#trend .mark") == "2030-01-07, new settings: max_iterations: 2 -> 99 in zebra"
    assert [point["y"] for point in browser.chart("trend")[0]["data"]] == pytest.approx([0] * 6 + [None] + [0] * 4, abs=0.4)


def test_a_quiet_trend_still_tells_of_a_case_that_is_lost_or_wrong(browser, measured, tmp_path):
    nights = [retimed(measured, tmp_path / f"n{day}", day) for day in range(8)]
    entries = [entry for entry in journal(nights[-1]) if entry["case"] != ZEBRA]
    next(entry for entry in entries if "capture" in entry and entry["case"] == "t/zebra/8x8x8")["capture"]["check"] = "fail"
    write_journal(nights[-1], [*entries, {"case": ZEBRA, "capture": {"status": "diverged"}}])
    browser.open(report(tmp_path, *nights))
    assert browser.text("#trend .verdict").startswith("No change stands out")
    assert [line.text for line in browser.all("#trend .alert")] == [f"Not timed in the latest run: {ZEBRA}.",
                                                                   "WRONG in the latest run, by their check: t/zebra/8x8x8."]
    assert "WRONG" in pyrobench("history", *nights).stdout


def test_a_gap_widens_the_blame_and_repeats_no_mark(browser, measured, tmp_path):
    nights = [retimed(measured, tmp_path / f"n{day}", day, **({"factor": slower_gradient, "driver": "Next"} if day >= 4 else {})) for day in range(10)]
    for night in nights[4:6]:
        write_journal(night, [*(entry for entry in journal(night) if entry["case"] != ZEBRA), {"case": ZEBRA, "capture": {"status": "skipped"}}])
    browser.open(report(tmp_path, *nights))
    assert [(row["night"], row["commit"]) for row in browser.rows("trend")] == [("2030-01-05 to 2030-01-07", "c4 to c6")]
    assert [mark.text[:22] for mark in browser.all("#trend .mark")] == ["2030-01-05, new driver"]
    assert [point["y"] is None for point in browser.chart("trend")[0]["data"]] == [False] * 4 + [True] + [False] * 4


def test_a_slowdown_that_was_undone_and_single_rounds_raise_no_alarm(browser, measured, tmp_path):
    nights = [retimed(measured, tmp_path / f"n{day}", day, **({"factor": slower_gradient} if day in (4, 5) else {})) for day in range(10)]
    browser.open(report(tmp_path, *nights))
    assert browser.text("#trend .verdict").startswith("1 case moved and came back,") and browser.all("#trend .slower") == []
    for night in nights[3:5]:
        scenario = header(night)["scenario"]
        edit_json(night / "run.json", scenario={**scenario, "measure": {**scenario["measure"], "rounds": 1}})
        write_journal(night, [entry for entry in journal(night) if entry.get("round", {}).get("number", 1) == 1])
    browser.open(report(tmp_path, *nights[3:5]))
    assert browser.text("#trend .verdict").startswith("No change can be judged")


def test_an_odd_night_and_two_times_are_neither_slower_nor_faster(browser, measured, tmp_path):
    for days, verdict in (((4,), "1 case had an odd night,"), ((1, 4, 5, 8), "1 case switched between two times,")):
        nights = [retimed(measured, tmp_path / f"{len(days)}-{day}", day, **({"factor": slower_gradient} if day in days else {})) for day in range(10)]
        browser.open(report(tmp_path, *nights))
        assert browser.text("#trend .verdict").startswith(verdict) and browser.all("#trend .slower") == []


def test_two_gpus_get_a_ratio_for_each_case_and_stage(browser, everything):
    browser.open(everything)
    browser.choose("about", "Show", "t on Other GPU")
    row = next(row for row in browser.rows("devices-side-by-side") if row["case"] == "t/sweeps-2/16x16x16")
    for stage, ratio in (("simulate", 2), ("render", 4)):
        value, percent = map(float, re.findall(r"[\d.]+", row[f"{stage} ratio"]))
        assert value == pytest.approx(ratio, rel=0.005) and 0.1 <= percent < 1
    assert browser.chart("devices-side-by-side", "scales.x.options.title.text") == "ratio of the times, log scale"
    assert browser.chart("devices-side-by-side", "scales.x.ticks.map((tick) => tick.label)") == ["1", "1.5", "2", "3"]
    assert "Left out: 1 case skipped on First GPU: t/{{data}}/2048x2048x2048" in browser.text("#devices-side-by-side")


@pytest.mark.parametrize("kind", ["scenario", "scene", "cases"])
def test_two_gpus_without_a_shared_case_say_why(browser, measured, tmp_path, kind):
    first = retimed(measured, tmp_path / "first", 0)
    other = retimed(measured, tmp_path / "other", 1, device={"name": "Other GPU", "device_id": 7})
    if kind == "scenario":
        other, why = STORED_GPU / "run", "They ran different scenarios"
    elif kind == "scene":
        scenario = header(measured)["scenario"]
        edit_json(other / "run.json", scenario={**scenario, "scene": {**scenario["scene"], "dt": 0.01}})
        why = "17 cases with another scene or other settings, such as .*scene.dt: "
    else:
        for folder, case in ((first, ZEBRA), (other, "t/zebra/8x8x8")):
            edit_json(folder / "run.json", cases=[case])
            write_journal(folder, [entry for entry in journal(folder) if entry["case"] == case])
        why = f"1 case not run on Other GPU: {ZEBRA}"
    browser.open(report(tmp_path, first, other))
    assert re.search(f"share no case.*{why}", browser.text("#devices-side-by-side"), re.S)


def view_of(browser):
    browser.wait_for_frames()
    return (browser.chosen("time-by-pass", "Grid"), browser.chart("time-by-pass", "data.labels"), browser.chosen("frames", "Left"),
            browser.text("#frames .frames"), browser.rows("cases"), browser.chart("scaling-with-the-grid", "isDatasetVisible(0)"))


def test_a_view_survives_back_and_can_be_shared(browser, measured):
    browser.open(measured / "report.html")
    default = view_of(browser)
    browser.choose("time-by-pass", "Grid", "8x8x8")
    browser.choose("frames", "Left", LONG)
    browser.find("#cases input").send_keys("ZEBRA 8x8")
    browser.find("#scaling-with-the-grid .legend button").click()
    browser.find("nav a[href='#frames']").click()
    chosen = view_of(browser)
    assert chosen[:2] == ("8x8x8", [HOSTILE, "zebra", LONG]) and len(chosen[4]) == 1
    assert all(now != before for now, before in zip(chosen, default))

    fragment = browser.evaluate("location.hash")
    browser.driver.get("about:blank")
    browser.driver.back()
    assert view_of(browser) == chosen
    browser.open(measured / "report.html", "#time-by-pass.grid=gone")
    assert view_of(browser) == default
    browser.driver.get((measured / "report.html").as_uri() + fragment)
    wait_until(lambda: view_of(browser) == chosen)
    browser.open(measured / "report.html", fragment)
    assert view_of(browser) == chosen and browser.evaluate("scrollY") > 1000


def test_a_link_opens_at_the_last_choice_and_back_undoes_it(browser, measured):
    browser.open(measured / "report.html")
    browser.choose("time-by-pass", "Grid", "8x8x8")
    browser.find("#cases input").send_keys("zebra")
    fragment = browser.evaluate("location.hash")
    browser.driver.back()
    wait_until(lambda: len(browser.rows("cases")) == 18)
    assert browser.chosen("time-by-pass", "Grid") == "8x8x8"
    browser.driver.back()
    wait_until(lambda: browser.chosen("time-by-pass", "Grid") == "16x16x16")
    browser.open(measured / "report.html", fragment)
    assert abs(browser.evaluate("document.querySelector('#cases').getBoundingClientRect().top")) < 2


def test_the_filter_takes_a_number_whole(browser, measured):
    for word, cases in (("8", {("sweeps-8", "16x16x16"), *((name, "8x8x8") for name in (HOSTILE, "zebra", LONG))}), ("sweeps-1", set()),
                        ("{{data}}", {("{{data}}", "2048x2048x2048")})):
        browser.open(measured / "report.html")
        browser.find("#cases input").send_keys(word)
        assert {(row["variant"], row["grid"]) for row in browser.rows("cases")} == cases


def test_the_headline_tells_a_gain_from_a_tie(browser, measured, tmp_path):
    steady = retimed(measured, tmp_path / "steady", 0, lambda case, _: 0.5 if case == ZEBRA else 1)
    browser.open(report(tmp_path, steady))
    assert re.search(r"is zebra: .* a frame, [\d.]+× the baseline's speed \([\d.]+ to [\d.]+\)\.", browser.text("#findings .verdict"))
    entries = journal(steady)
    for entry in entries:
        if entry["case"] == ZEBRA and "round" in entry:
            entry["round"]["frame_ms"] = [entry["round"]["frame_ms"][0] * (0.4, 1, 2.5)[entry["round"]["number"] - 1]]
    write_journal(steady, entries)
    browser.open(report(tmp_path, steady))
    assert re.search(r"is zebra: .* \(0\.\d+ to [\d.]+\), that is a tie\.", browser.text("#findings .verdict"))


def test_each_pass_has_its_own_colour_and_the_slowest_is_named(browser, measured, tmp_path):
    browser.open(report(tmp_path, retimed(measured, tmp_path / "night", 0, slower_gradient)))
    colours = [each["backgroundColor"] for each in browser.chart("time-by-pass")]
    assert len(set(colours)) == len(colours) > 17
    row = next(row for row in browser.rows("time-by-pass") if row["variant"] == "zebra")
    assert (row["slowest pass"], row["share"]) == ("gradient", "17.9%")


def test_a_workload_says_what_each_variant_was_held_to(browser, tmp_path):
    (tmp_path / "scale.comp").write_text("""#version 450
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer X { float x[]; };
        layout(binding = 1) buffer Y { float y[]; };
        void main() { y[gl_GlobalInvocationID.x] = FACTOR * x[gl_GlobalInvocationID.x]; }""")
    (tmp_path / "scale.json").write_text(json.dumps({"name": "scale", "workload": {
        "parameters": {"FACTOR": 2}, "resources": {"x": {"buffer": "float32", "shape": 64, "random": 1}, "y": {"buffer": "float32", "shape": 64}},
        "dispatches": [{"source": "scale.comp", "threads": 64, "bind": {"X": "x", "Y": "y"}}]},
        "variants": [{"name": "plain"}, {"name": "same"}, {"name": "off", "FACTOR": 3}]}))
    pyrobench("run", tmp_path / "scale.json", "--rounds", 1, "--out", tmp_path / "run", code=1)
    browser.open(tmp_path / "run/report.html")
    assert [(row["verdict"], row["outputs"], row["held to"]) for row in browser.rows("checks")] == [
        ("pass", "y", "nothing: it is the reference"), ("pass", "y", "the variant plain"), ("fail", "y", "the variant plain")]
    assert browser.rows("checks")[2]["reason"].startswith("y[")


def test_a_wrong_a_skipped_and_a_diverged_case_say_so_and_cannot_win(browser, measured, tmp_path):
    night = retimed(measured, tmp_path / "night", 0, lambda case, _: 0.1 if case == ZEBRA else 1)
    entries = [entry for entry in journal(night) if entry["case"] != "t/zebra/8x8x8"]
    next(entry for entry in entries if "capture" in entry and entry["case"] == ZEBRA)["capture"].update(check="fail", check_fault="planted")
    write_journal(night, [*entries, {"case": "t/zebra/8x8x8", "capture": {"status": "diverged", "reason": "NaN at step 2"}}])
    browser.open(report(tmp_path, night))
    assert browser.text("#findings .wrong") == f"WRONG: {ZEBRA} fails its check: planted" and "zebra" not in browser.text("#findings .verdict")
    notes = {f"t/{row['variant']}/{row['grid']}": row["note"] for row in browser.rows("cases")}
    assert notes[ZEBRA].startswith("WRONG") and notes["t/zebra/8x8x8"] == "diverged: NaN at step 2"
    assert notes["t/{{data}}/2048x2048x2048"].startswith("skipped: ")


def test_a_trend_leads_with_the_total_of_its_steps(browser, measured, tmp_path):
    nights = [retimed(measured, tmp_path / f"n{day}", day, lambda case, _: (1, 1.2, 1.32)[day // 5] if case == ZEBRA else 1) for day in range(15)]
    browser.open(report(tmp_path, *nights))
    total, largest = re.search(rf"{ZEBRA}: \+([\d.]+)% in all, from 2 changes. The largest is \+([\d.]+)% on", browser.text("#trend")).groups()
    assert [float(total), float(largest)] == pytest.approx([32, 20], abs=0.3)


def test_the_look_fits_a_laptop_and_a_verdict_fits_a_phone(browser, tmp_path):
    browser.resize(1280)
    browser.open(report(tmp_path, SOURCE / "results/reference"))
    right_of = "[...document.querySelectorAll('#{} th')].find((cell) => cell.textContent === '{}').getBoundingClientRect().right".format
    assert browser.evaluate(right_of("cases", "look")) <= browser.evaluate("document.querySelector('#cases').getBoundingClientRect().right")
    browser.resize(375)
    assert browser.evaluate(right_of("findings", "verdict")) <= 375


def test_a_finger_drags_the_wipe(browser, measured):
    browser.resize(375)
    browser.open(measured / "report.html")
    browser.wait_for_frames()
    browser.swipe("canvas.wipe", 0.5, 0.9)
    wait_until(lambda: "frames.wipe=90" in browser.evaluate("location.hash"))


def test_the_keyboard_reaches_and_works_everything(browser, measured):
    browser.open(measured / "report.html")
    browser.wait_for_frames()
    wanted = browser.evaluate("[...document.querySelectorAll('a, select, input, th, summary, .legend button')].filter((node) => node.offsetParent).length")
    browser.evaluate("addEventListener('focusin', ({target}) => (target.dataset.reached = 1))")
    browser.find("nav a").send_keys(Keys.TAB * 2 * wanted)
    assert len(browser.all("[data-reached]:not(.scroll)")) == wanted
    browser.find("#cases th button").send_keys(Keys.SPACE, Keys.ENTER)
    assert browser.rows("cases")[0]["variant"] == "zebra"
    browser.find("#frames input").send_keys(Keys.HOME)
    assert "frames.wipe=0" in browser.evaluate("location.hash")


def test_columns_and_variants_are_explained(browser, measured):
    browser.open(measured / "report.html")
    browser.find("#cases summary").click()
    assert "proj. error\nThe error of the pressure's gradient" in browser.text("#cases details")
    assert "precision fp16" in browser.find("#cases tbody tr:nth-child(2) td").get_attribute("title")
    variants = {row["variant"]: row for row in browser.rows("variants")}
    assert variants["sweeps-7"]["sweeps"] == "7" and variants[LONG]["overrides"].endswith("-> 0.3")
    assert "advection maccormack" in browser.text("#variants p") and "advection" not in variants[LONG]


def test_fourteen_variants_differ_without_colour_vision(browser, measured):
    browser.open(measured / "report.html")
    lines = browser.chart("scaling-with-the-grid")
    # Deuteranopia, from Machado, Oliveira and Fernandes (2009).
    seen = np.array([[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]])
    colours = [(seen @ (np.array(list(bytes.fromhex(line["borderColor"][1:]))) / 255) ** 2.2).clip(0) ** (1 / 2.2) for line in lines]
    marks = [(line["pointStyle"], line["borderDash"]) for line in lines]
    assert len(lines) == 14
    assert all(marks[i] != marks[j] or np.linalg.norm(colours[i] - colours[j]) > 0.2 for i in range(14) for j in range(i))


def test_the_front_holds_just_the_variants_that_nothing_beats(browser, measured):
    browser.open(measured / "report.html")
    points = {row["variant"]: (float(row["look_error"]), float(row["frame_ms"])) for row in rows(measured / "summary.csv") if row["grid"] == "16x16x16"}
    unbeaten = {name for name, own in points.items() if not any(other != own and other[0] <= own[0] and other[1] <= own[1] for other in points.values())}
    assert {row["on the front"] for row in browser.rows("time-against-look")} == unbeaten != points.keys()


def test_a_frame_is_judged_against_the_reference_and_its_floor(browser, measured):
    totals, = next(entry["capture"]["totals"] for entry in journal(measured) if entry["case"] == f"t/{LONG}/16x16x16" and "capture" in entry)
    frame, reference = (np.asarray(Image.open(path), int) for path in (measured / f"frames/{LONG}_16x16x16_0003.png",
                                                                        measured / f"references/{totals['reference_frame']}.png"))
    levels = np.abs(frame - reference).max(axis=2)
    y, x = np.unravel_index(np.where(levels < 64, levels, 0).argmax(), levels.shape)
    browser.open(measured / "report.html")
    browser.choose("frames", "Left", LONG)
    for gain in (1, 4):
        browser.choose("frames", "Gain", str(gain))
        browser.wait_for_frames()
        assert browser.pixel("canvas.difference", x, y) == [gain * levels[y, x]] * 3 and f"{256 // gain} levels" in browser.text(".scale")
    assert browser.pixel("canvas.reference", x, y) == reference[y, x].tolist()
    text = browser.text("#frames")
    assert f"{LONG} looks different from the reference" in text and f"and {levels.max()} at most" in text and "The noise floor" in text


def test_frames_of_two_sizes_get_no_figure(browser, tmp_path):
    pyrobench("run", SOURCE / "examples/blur.json", "--set", "WIDTH=16,32", "--set", "HEIGHT=8", "--rounds", 1, "--set", "measure.steps=1",
              "--filter", "warm-WIDE8", "--out", tmp_path)
    browser.open(tmp_path / "report.html")
    browser.wait_for_frames()
    assert "Frames of 16×8 and 32×8 pixels cannot be compared." in browser.text("#frames") and "NaN" not in browser.text("body")


def test_references_follow_a_merge_and_go_with_their_run(measured, tmp_path):
    copy = shutil.copytree(measured, tmp_path / "copy")
    pyrobench("merge", copy, "--out", tmp_path / "merged")
    names = [{path.name for path in (folder / "references").iterdir()} for folder in (copy, tmp_path / "merged")]
    assert names[0] == names[1] and 2 <= len(names[0]) <= 6
    pyrobench("run", measured.parent / "scenario.json", "--filter", "zebra/8", "--set", "capture.look=false", "--force", "--out", copy)
    assert not (copy / "references").exists()


def test_a_comparison_has_a_page(browser, measured, tmp_path):
    before, after = retimed(measured, tmp_path / "before", 0), retimed(measured, tmp_path / "after", 1, slower_gradient)
    Image.new("RGB", (48, 32), "red").save(after / "frames/zebra_8x8x8_0003.png")
    pyrobench("compare", before, after, "--out", tmp_path / "gate", "--threshold", 5, code=1)
    browser.open(tmp_path / "gate/compare.html")
    assert browser.text(".verdict") == "Verdict: regressed (2 regressed, 16 unchanged, at a threshold of 5%)"
    assert [row["case"] for row in browser.rows("cases-that-moved")] == [ZEBRA, "t/zebra/8x8x8"]
    assert browser.chosen("passes-before-and-after", "Case") == ZEBRA
    worst = browser.rows("passes-before-and-after")[0]
    assert worst["pass"] == "gradient" and [float(worst[key]) for key in ("before ms", "after ms")] == pytest.approx([2, 7.4], rel=0.01)
    browser.wait_for_frames()
    assert browser.pixel("canvas.wipe", 40, 0) == [255, 0, 0] != browser.pixel("canvas.wipe", 8, 0)
    assert browser.all("b") == [] and len(browser.rows("unchanged-cases")) == 16


def test_a_suite_has_one_page_that_opens_on_what_is_wrong(browser, tmp_path):
    studio = Repository(tmp_path / "studio", ["scan", "blur", "sort"])
    studio.edit("blur", "FACTOR * x[i]", "GROUP * x[i]")
    studio.pyrobench("run", *studio.suite, "--out", tmp_path / "run", code=1)
    browser.open(tmp_path / "run/report.html")
    assert browser.text("h1") == "scan, blur, sort" and "3 scenarios with 4 cases: 1 wrong" in browser.text("#the-suite .verdict")
    assert [row["case"] for row in browser.rows("the-suite")] == ["blur/narrow", "scan/wide", "blur/wide", "sort/wide"]
    assert "about blur" in browser.text("#the-suite") and browser.all("#runs-side-by-side") == []


def test_a_tuning_has_a_page(browser, tmp_path):
    pyrobench("tune", several_sizes(tmp_path), "--out", tmp_path / "out", env=STEADY)
    browser.open(tmp_path / "out/tuning.html")
    assert browser.text(".verdict").startswith("N96-GROUP96 takes") and "x (6.00 to 6.00) that of N96-GROUP16" in browser.text(".verdict")
    assert [row["variant"] for row in browser.rows("one-choice-for-all-sizes")] == ["N96-GROUP64", "N4096-GROUP64"]
    assert browser.chart("the-search", "data.datasets[0].data.map((point) => point.x)") == [1, 2, 3, 4]
    assert [(row["parameter"], row["chosen"], row["worst value"]) for row in browser.rows("which-parameters-matter")] == [("GROUP", "96", "128")]


def test_an_explanation_has_a_page(browser, tmp_path):
    source = glsl("layout(binding = 0) readonly buffer X { float x[]; }; layout(binding = 1) writeonly buffer Y { float y[]; };\n"
                  "y[i] = 2 * x[STRIDE * i]; /* </script><b> */")
    scenario = workload_file(tmp_path, {"s.comp": source}, {"x": buffer("float32", 128, random=1), "y": buffer("float32", 64)},
                             {"parameters": {"STRIDE": 1}}, {"matrix": {"STRIDE": [1, 4]}})
    pyrobench("explain", scenario, "--lanes", 32, "--out", tmp_path / "out", code=1)
    browser.open(tmp_path / "out/explain.html")
    assert browser.text(".verdict") == "In s, s.comp:4 reads x out of bounds."
    assert "/* </script><b> */" in browser.text(".source .wrong .code")
    assert [point["name"] for point in browser.chart("roofline", "data.datasets[1].data")] == ["s"]
    assert ("4", "sectors", "4", "10") in [(row["line"], row["count"], row["there"], row["here"]) for row in browser.rows("which-counts-changed")]


def test_a_tuning_of_shapes_has_a_page(browser, tmp_path):
    pyrobench("tune", scenario_file(tmp_path), "--kernel", "^soot$", "--trials", 3, "--seed", 2, "--out", tmp_path / "out", env=STEADY)
    browser.open(tmp_path / "out/tuning.html")
    assert "Tried 3 shapes" in browser.text("#the-winner") and len(browser.rows("whole-frames")) == 1


def test_two_gpus_get_no_verdict_and_a_legible_axis(browser, measured, tmp_path):
    runs = retimed(measured, tmp_path / "first", 0), retimed(measured, tmp_path / "other", 1, lambda *_: 2, device={"name": "Other", "device_id": 7})
    pyrobench("compare", *runs, "--cross-device", "--out", tmp_path)
    browser.open(tmp_path / "compare.html")
    assert "no verdict" in browser.text(".verdict") and {row["ratio"] for row in browser.rows("cases")} <= {"1.99x", "2.00x", "2.01x", ""}
    browser.open(report(tmp_path, *runs))
    assert browser.chart("devices-side-by-side", "scales.x.ticks.map((tick) => tick.label)") == ["1", "1.2", "1.4", "1.6", "1.8", "2", "2.2"]


def test_chart_text_follows_a_switch_to_dark_mode(browser, everything):
    def brightness_of_text():
        """Of the pixels beside each chart's plot."""
        return browser.evaluate("""Object.values(Chart.instances).map(({ctx, canvas, chartArea}) => {
          const {data} = ctx.getImageData(0, 0, chartArea.left - 12, canvas.height);
          const greens = data.filter((_, i) => i % 4 === 1 && data[i + 2] > 200);
          return greens.reduce((a, b) => a + b) / greens.length; })""")

    browser.open(everything)
    assert max(brightness_of_text()) < 60
    browser.set_scheme("dark")
    wait_until(lambda: min(brightness_of_text()) > 200)


def test_nothing_is_cut_off_in_a_narrow_window(browser, everything):
    browser.resize(375)
    browser.open(everything)
    browser.wait_for_frames()
    assert browser.evaluate("[...document.querySelectorAll('body *')].filter((node) => !node.closest('table') && "
                            "node.getBoundingClientRect().right > document.documentElement.clientWidth).map((node) => node.tagName)") == []
    assert browser.evaluate("""Object.values(Chart.instances).flatMap(({ctx, scales: {y}}) => y.ticks.flatMap((tick) => tick.label)
      .filter((line) => (ctx.font = Chart.helpers.toFont({}).string) && ctx.measureText(line).width > y.width))""") == []
    assert min(browser.evaluate("Object.values(Chart.instances).map((chart) => chart.chartArea.width)")) > 150
