"""Times how long large reports take to open in Chromium: 1,000 cases, 60 nights of 55, and 60 nights of 1,000."""

import tempfile
from pathlib import Path

from browser import Browser
from nights import retimed
from support import edit_json, header, journal, pyrobench, run, write_journal


def multiplied(measured: Path, out: Path, count: int) -> Path:
    """A run with `count` copies of the one case."""
    retimed(measured, out, 0, frames=False)
    names = [f"t/v{i}/16x16x16" for i in range(count)]
    scenario = {**header(out)["scenario"], "variants": [{"name": f"v{i}", "cycles": 1 + i % 900} for i in range(count)]}
    edit_json(out / "run.json", scenario=scenario, cases=names)
    write_journal(out, [{**entry, "case": name} for entry in journal(out) for name in names])
    return out


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measured = run(folder, "--rounds", 3, grids=[16], base={}, capture={"steps": [3], "size": [48, 32]})
        browser = Browser()
        for cases, nights in ((1000, 1), (55, 60), (1000, 60)):
            source = multiplied(measured, folder / f"{cases}-{nights}", cases)
            runs = [retimed(source, Path(f"{source}-{day}"), day, lambda *_: 1.05 if day > 30 else 1) for day in range(nights)]
            page = folder / "page.html"
            pyrobench("report", *runs, "--out", page)
            browser.open(page)
            ms = browser.driver.execute_async_script("requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))")
            print(f"{cases} cases, {nights} nights: {page.stat().st_size / 2**20:.1f} MiB, drawn after {ms / 1e3:.2f} s", *browser.errors())
        browser.driver.quit()


if __name__ == "__main__":
    main()
