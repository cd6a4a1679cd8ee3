"""The article's own table and pictures, and what a first run prints."""

import re

import pytest

from support import STEADY, pyrobench, rows, summary


@pytest.fixture(scope="module")
def article(tmp_path_factory):
    folder = tmp_path_factory.mktemp("article")
    printed = pyrobench("run", "article", "--grid", 12, "--rounds", 2, "--set", "measure.start_step=4", "--set", "measure.steps=1",
                        "--set", "capture.steps=[12]", "--set", "capture.size=[96,54]", "--filter", "/(?!equal|fp32-(jacobi|rbgs))[^/]*/12",
                        "--out", folder, env=STEADY).stdout
    return folder, printed


def sections_of(printed):
    """For each title, the explained columns and the table's rows as lists of cells."""
    sections = {}
    for title, *lines in (block.splitlines() for block in printed.split("\n\n")[1:-1]):
        table = [re.split(r" {2,}", line.strip()) for line in lines if "  " in line]
        sections[title] = {line.split(": ")[0] for line in lines if "  " not in line}, table
    return sections


def test_the_published_times_stand_beside_the_measured_ones(article):
    folder, printed = article
    times = {name: float(row["pressure_ms"]) for name, row in summary(folder).items()}
    heading, sor, cycle, ratio = sections_of(printed)["The article's table"][1]
    assert heading == ["pressure solve", "published ms", "textbook ms", "tuned ms"]
    assert (sor[:2], cycle[:2], ratio[1]) == (["24 SOR iterations", "9.95"], ["one V-cycle", "1.81"], "5.5")
    assert [float(cell) for cell in sor[2:] + cycle[2:] + ratio[2:]] == pytest.approx(
        [times["fused"], times["tuned-sor"], times["vcycle"], times["tuned"], times["fused"] / times["vcycle"], times["tuned-sor"] / times["tuned"]],
        rel=0.01)
    assert "It names no GPU" in printed and "no case at the article's grid" in printed and "9.95" in (folder / "claims.md").read_text()


def test_the_articles_pictures_and_its_hybrid_are_there(article):
    folder, _ = article
    assert {path.name for path in (folder / "pairs").iterdir()} == {"fp16-vs-naive.png", "half-shadow-vs-fp16.png", "too-few-vs-fp32-sor.png"}
    assert summary(folder)["hybrid"]["precision"] == "hybrid"
    assert [row["published"] for row in rows(folder / "claims.csv") if "equal residual" in row["claim"]] == [""]


def test_the_ladder_says_fastest_only_if_it_ends_there(article):
    folder, printed = article
    fastest = min(summary(folder).values(), key=lambda row: float(row["frame_ms"]))
    ends_there = float(summary(folder)["tuned"]["frame_ms"]) == float(fastest["frame_ms"])
    assert ("From the naive variant to the fastest" if ends_there else "From naive to tuned") + ", at 12x12x12" in sections_of(printed)


def test_the_console_opens_with_the_checks_and_explains_its_columns(article):
    _, printed = article
    assert printed.startswith("Checked and found right: 11 of 11 cases.")
    plain = {"variant", "grid", "note", "stage", "pass", "ms", "frame ms", "solver", "iterations", "pressure solve",
             "claim", "measured", "test", "verdict"}
    explained = set()
    for title, (meanings, (heading, *body)) in sections_of(printed).items():
        explained |= meanings
        assert set(heading) <= plain | explained, title
        assert title == "Claims" or "±" not in str(body)


def test_a_title_names_no_column_that_its_table_lacks(article, tmp_path):
    assert "Solvers, textbook beside tuned" in sections_of(article[1])
    printed = pyrobench("run", "quick", "--filter", "/(baseline|vcycle)/10", "--rounds", 1, "--out", tmp_path).stdout
    assert "Solvers" in sections_of(printed) and "textbook" not in printed and "growth" not in printed
    assert "Looking the same as an exact run: 2 of 2 cases." in printed
