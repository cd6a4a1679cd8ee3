"""The manual is true: its walk-throughs run, its links lead somewhere, and the packages hold what it says."""

import os
import re
import subprocess

import pytest

from interface import flags
from support import PROGRAM, SOURCE, STEADY, pyrobench, rows

WALKTHROUGHS = dict(re.findall(r"^## ([^\n]+)\n(.*?)(?=^## |\Z)", (SOURCE / "docs/walkthroughs.md").read_text(), re.M | re.S))
# Stands in for the program, and makes each scenario small enough for a software device.
SHRINKER = f"""#!/bin/bash
case "$*" in
  scenario*) ;;
  *.json*) small=(--set ELEMENTS=4096 --set measure.steps=1) ;;
  run* | nightly* | tune*) small=(--grid 8 --set measure.start_step=1 --set measure.steps=1 --set capture.steps=[2] --set capture.size=[16,16]) ;;&
  run* | nightly*) small+=(--rounds 2) ;;
  tune*) small+=(--filter fast --kernel raymarch) ;;
esac
exec "{PROGRAM}" "$@" "${{small[@]}}"
"""
AUTHOR = {f"GIT_{role}_{part}": "tests" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


def walk(title, folder):
    """Runs the commands under this title, and returns what they print. Each file that its text names must then exist."""
    (folder / "results").mkdir()
    (folder / "results/reference").symlink_to(SOURCE / "results/reference")
    (folder / "pyrobench").write_text(SHRINKER)
    (folder / "pyrobench").chmod(0o755)
    script = "".join(re.findall(r"```sh\n(.*?)```", WALKTHROUGHS[title], re.S))
    result = subprocess.run(["bash", "-exc", script], cwd=folder, capture_output=True, text=True,
                            env={**os.environ, **STEADY, **AUTHOR, "PATH": f"{folder}:{os.environ['PATH']}"})
    assert result.returncode == 0, result.stdout + result.stderr
    named = re.findall(r"`((?:results|profiles)/\S+)`", WALKTHROUGHS[title])
    assert named and [name for name in named if not (folder / name).exists()] == []
    return result.stdout


EXPECTED = {"Reproduce the article": "From the naive variant to the fastest", "Gate edits of the explosion": "0 changes in 2 runs",
            "Gate your own shaders": "Save a division\ntone/default: its output",
            "Tune a card": "Verdict: ", "Time your own shader": "GROUP512"}


@pytest.mark.parametrize("title", [pytest.param(each, marks=[pytest.mark.long] * (each == "Tune a card")) for each in WALKTHROUGHS])
def test_a_walkthrough_runs(tmp_path, title):
    assert EXPECTED[title] in walk(title, tmp_path)
    checks = {row["check"] for path in tmp_path.glob("results/*/summary.csv") if not path.parent.is_symlink() for row in rows(path)}
    assert checks == {"unchecked" if title == "Gate your own shaders" else "pass"}, "a lone variant has nothing to be held to"


def test_the_readme_shows_the_reference_run():
    ladder = re.search(r"## From the naive.*?\n\n(\|.*?)\n\n", (SOURCE / "results/reference/claims.md").read_text(), re.S)[1]
    shown = re.search(r"```\nFrom the naive[^\n]*\n(.*?)\n```", (SOURCE / "README.md").read_text(), re.S)[1]
    assert shown.split() == [word for word in ladder.replace("&#60;", "<").split() if word not in ("|", "---", "--:")]


@pytest.mark.parametrize("place", ["source", "package"])
def test_every_link_leads_to_a_page_and_a_heading(installed, place):
    root = SOURCE if place == "source" else installed / "share/doc/pyrobench"
    for page in [root / "README.md", root / "CHANGELOG.md", *root.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in [re.sub(r"[^\w-]", "", each.lower().replace(" ", "-")) for each in headings], (page.name, anchor)


def test_a_package_has_the_notice_of_each_library(installed):
    needed = re.search(r"build_packages=\((.*?)\)", (SOURCE / "scripts/common.sh").read_text(), re.S)[1].split()
    notices = installed / "share/doc/pyrobench/notices"
    for library in set(needed) - {"g++", "cmake", "ninja-build", "glslc"}:
        assert re.search("copyright|licen[cs]e", (notices / library).read_text(), re.I), library
    assert "Apache License" in (notices / "common-licenses/Apache-2.0").read_text()


def test_the_man_page_has_every_flag_and_exit_code(installed):
    result = subprocess.run(["groff", "-man", "-Tascii", "-ww", "-P-cbou", installed / "share/man/man1/pyrobench.1"], capture_output=True, text=True)
    sections = dict(re.findall(r"^   (\w+)\n(.*?)(?=^ {0,3}\w)", result.stdout, re.M | re.S))
    assert result.stderr == "" and "--base" in flags()["ab"]
    assert {name: re.findall(r"^ {7}(--[\w-]+)", text, re.M) for name, text in sections.items()} == {
        name: [flag for flag in own if flag != "--help"] for name, own in flags().items()}
    codes = re.findall(r"^\| (\d+) \|", (SOURCE / "docs/commands.md").read_text(), re.M)
    assert codes == re.findall(r"^ +(\d+) ", result.stdout.split("EXIT STATUS")[1], re.M) == re.findall(r"^  (\d+) ", pyrobench("--help").stdout, re.M)


# Each prints the line as it is after a tab. The shells complete only on a terminal.
SHELLS = {"bash": ("bash --norc", """source "$SHARE/bash-completion/completions/pyrobench"; pyrobench() { echo "got:${*}:end"; }"""),
          "zsh": ("zsh -f", """fpath+=("$SHARE/zsh/vendor-completions"); autoload compinit; compinit -uD; pyrobench() { echo "got:${*}:end"; }""")}


@pytest.mark.parametrize("name", SHELLS)
def test_a_shell_completes_commands_flags_scenarios_and_files(installed, tmp_path, name):
    (tmp_path / "my scene.json").touch()
    shell, setup = SHELLS[name]
    typed = {"bis": "bisect", "ab --ba": "ab --base", "run artic": "run article", "nightly store out my": "nightly store out my scene.json",
             "run --profile my": "run --profile my scene.json"}
    keys = "".join(line + "\n" for line in [setup, *(f"pyrobench {start}\t" for start in typed), "exit"])
    printed = subprocess.run(["script", "-qc", shell, os.devnull], input=keys, cwd=tmp_path, capture_output=True, text=True, timeout=60,
                             env={**os.environ, "SHARE": installed / "share", "TERM": "xterm", "HOME": tmp_path}).stdout
    assert re.findall(r"got:([^$\n]*):end", printed) == list(typed.values())
