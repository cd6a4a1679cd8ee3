"""Measures the search on tables of times: the share of the best speed that it finds after 100 and 200 trials. It needs no GPU.

    python3 tests/program/search_study.py PYROBENCH TABLE.csv...

Each of 30 seeds also shuffles the table's columns and rows. With noise, the search sees times that are 2% off,
and is judged by the true time of its choice.
"""

import csv
import json
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path


def share_found(program, rows, seed, trials, noise=0):
    chance = random.Random(seed)
    names = [name for name in rows[0] if name != "time_ms"]
    chance.shuffle(names)
    with tempfile.NamedTemporaryFile("w", suffix=".csv", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*names, "time_ms"])
        for row in chance.sample(rows, len(rows)):
            writer.writerow([*(row[name] for name in names), row["time_ms"] and float(row["time_ms"]) * chance.gauss(1, noise)])
        file.flush()
        found = json.loads(subprocess.run([program, "tune", "--replay", file.name, "--trials", str(trials), "--seed", str(seed), "--json"],
                                          capture_output=True, check=True).stdout)
    chosen = next(row for row in rows if all(str(row[name]) == found["best"][name] for name in names))
    assert found["trials"] == min(trials, len(rows))
    return min(float(row["time_ms"]) for row in rows if row["time_ms"]) / float(chosen["time_ms"])


def main(program, *tables):
    columns = [(trials, noise) for noise in (0, 0.02) for trials in (100, 200)]
    print("table", *(f"{trials} trials, {noise:.0%} noise" for trials, noise in columns), sep=" | ")
    means = []
    for table in tables:
        with open(table, newline="") as file:
            rows = list(csv.DictReader(file))
        means.append([statistics.mean(share_found(program, rows, seed, *column) for seed in range(30)) for column in columns])
        print(Path(table).stem, *(f"{share:.1%}" for share in means[-1]), sep=" | ", flush=True)
    print("mean", *(f"{statistics.mean(column):.1%}" for column in zip(*means)), sep=" | ")


if __name__ == "__main__":
    main(*sys.argv[1:])
