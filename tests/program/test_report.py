import os
import re
import shutil
import subprocess

import pytest

from support import edit_json, pyrobench, rows, run

HOSTILE = "</script><b>"
# Added to a copy of the page: uses every control and sorts every table, as a reader would.
EXERCISE = """<script>
for (let i = 0; i < document.querySelectorAll("select").length; i++) {
  const select = document.querySelectorAll("select")[i];
  select.selectedIndex = select.length - 1;
  select.dispatchEvent(new Event("change"));
}
document.querySelectorAll("th").forEach((heading) => heading.click());
const byName = document.querySelector("#cases th");
byName.click();
byName.click();
document.title = `charts=${Object.keys(Chart.instances).length} bold=${document.querySelectorAll("b").length} ` +
  `first=${document.querySelector("#cases td").textContent}`;
</script>"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    claims = [{"text": HOSTILE, "metric": "memory_mib", "of": "zebra", "over": HOSTILE, "at_most": 0.9},
              {"text": "absent", "metric": "frame_ms", "of": "unknown", "at_least": 1}]
    variants = [{"name": HOSTILE}, {"name": "zebra", "precision": "fp16", "solver": "sor", "tolerance": 1e-6, "max_iterations": 2},
                {"name": "{{runs}}", "grids": [2048]}]
    return run(tmp_path_factory.mktemp("report"), "--rounds", 2, grids=[8, 16], variants=variants, claims=claims,
               ladder=[HOSTILE, "zebra"])


def rendered(page, tmp_path):
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))))
    assert not re.search(r"""(src|href)=["']?(https?:)?//""", page.read_text())
    copy = tmp_path / "exercised.html"
    copy.write_text(page.read_text().replace("</body>", EXERCISE + "</body>"))
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
             "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
             "--enable-logging=stderr", "--virtual-time-budget=5000", f"--user-data-dir={tmp_path / 'browser'}",
             *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    result = subprocess.run([browser, *flags, "--dump-dom", copy.as_uri()], capture_output=True, text=True, timeout=120)
    assert not [line for line in result.stderr.splitlines() if "CONSOLE" in line]
    return re.sub(r"<script.*?</script>", "", result.stdout, flags=re.S)


def test_one_run(folder, tmp_path):
    page = rendered(folder / "report.html", tmp_path)
    assert "charts=4 bold=0 first=zebra" in page
    assert "&lt;/script&gt;&lt;b&gt;" in page and "{{runs}}" in page
    assert [row["verdict"] for row in rows(folder / "claims.csv")] == ["holds", "not run"]
    assert "to 1e-06, fp16 (not reached)" in page and "holds: zebra missed its tolerance" in page
    assert "unknown did not run" in (folder / "claims.md").read_text() and "<b>" not in (folder / "claims.md").read_text()


def test_devices_and_a_trend(folder, tmp_path):
    later, other = (shutil.copytree(folder, tmp_path / name) for name in ("later", "other"))
    edit_json(later / "run.json", id="2", time="2999-01-01T00:00:00Z", driver="Next driver")
    edit_json(other / "run.json", id="3", device={"name": "Other GPU"})
    pyrobench("report", later, folder, other, "--out", tmp_path / "all.html")
    page = rendered(tmp_path / "all.html", tmp_path)
    assert "charts=6 bold=0" in page and "Other GPU" in page
    assert "2999-01-01: the driver changed to Next driver" in page
