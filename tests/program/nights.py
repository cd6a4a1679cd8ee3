"""Runs of a quiet GPU, made from a measured one."""

import random
import shutil

from support import edit_json, header, journal, write_journal


def retimed(measured, out, day, factor=lambda case, name: 1, frames=True, **members):
    """A copy from the `day`th of 2030 in which each pass takes 1 ms times `factor(case, pass)`, with 0.1% of noise.

    That is at 8^3, and grows with the side. `members` go into run.json.
    """
    shutil.copytree(measured, out, ignore=None if frames else shutil.ignore_patterns("frames", "references", "*.csv", "*.html", "trace.json"))
    device = {**header(measured)["device"], "name": "First GPU", "type": "discrete", **members.pop("device", {})}
    edit_json(out / "run.json", **{"id": out.name, "time": f"2030-{1 + day // 28:02}-{1 + day % 28:02}T00:00:00Z", "device": device,
                                   "labels": {"commit": f"c{day}"}, **members})
    noise = random.Random(out.name)
    entries = journal(out)
    for entry in filter(lambda each: "round" in each, entries):
        times, scale = entry["round"], noise.gauss(1, 0.001) * int(entry["case"].rsplit("x", 1)[1]) / 8
        for each in times["passes"]:
            each["ms"] = scale * factor(entry["case"], each["pass"])
        within = {"frame": ("simulate", "pressure", "shadow", "render"), "simulate": ("simulate", "pressure")}
        within["wall"] = within["frame"]
        for key in [key for key in times if key.endswith("_ms")]:
            times[key] = [sum(each["ms"] for each in times["passes"] if each["stage"] in within.get(key[:-3], (key[:-3],)))]
        times.pop("telemetry", None)
    write_journal(out, entries)
    return out


def with_variant(measured, index, **settings):
    """The scenario of a run, with other settings in one variant."""
    scenario = header(measured)["scenario"]
    scenario["variants"][index].update(settings)
    return scenario
