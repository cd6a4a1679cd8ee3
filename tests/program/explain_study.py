"""Holds `explain` to Nsight Compute on the six kernels of counted/. It is for an NVIDIA GPU, with nvcc and ncu.

    python3 tests/program/explain_study.py PYROBENCH OUT
"""

import csv
import subprocess
import sys
from pathlib import Path

from support import rows

COUNTED = Path(__file__).parent / "counted"
FLOPS = {f"sm__sass_thread_inst_executed_op_{name}_pred_on.sum": count for name, count in (("fadd", 1), ("fmul", 1), ("ffma", 2))}
RATIOS = {"sectors_per_request": ("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"),
          "bank_ways": ("memory_l1_wavefronts_shared", "memory_l1_wavefronts_shared_ideal")}
LANES = "smsp__thread_inst_executed_per_inst_executed.ratio"
# The share of its peak that each unit reaches. Below 60% of all, Nsight Compute's own rule speaks of latency.
UNITS = {f"{unit}.avg.pct_of_peak_sustained_elapsed": bound for unit, bound in
         (("gpu__dram_throughput", "memory"), ("l1tex__data_pipe_lsu_wavefronts", "shared_memory"), ("sm__issue_active", "arithmetic"))}


def of_nsight(out):
    subprocess.run(["nvcc", "-O3", "-arch=native", COUNTED / "twins.cu", "-o", out / "twins"], check=True)
    metrics = [*FLOPS, *sum(RATIOS.values(), ()), LANES, *UNITS]
    text = subprocess.run(["ncu", "--clock-control", "none", "--csv", "--page", "raw", "--metrics", ",".join(metrics), out / "twins"],
                          check=True, capture_output=True, text=True).stdout
    for row in list(csv.DictReader(line for line in text.splitlines() if line.startswith('"')))[1:]:
        value = {name: float(row[name].replace(",", "")) for name in metrics}
        busiest = max(UNITS, key=value.get)
        yield row["Kernel Name"], {"flops": sum(count * value[name] for name, count in FLOPS.items()), "active_lanes": value[LANES],
                                   **{name: value[above] / value[below] if value[below] else 0 for name, (above, below) in RATIOS.items()},
                                   "bound": UNITS[busiest] if value[busiest] >= 60 else "latency", "busiest": value[busiest]}


def of_explain(program, out):
    subprocess.run([program, "explain", COUNTED / "scenario.json", "--out", out, "--force"], check=True)
    passes = {row["pass"]: row for row in rows(out / "bounds.csv")}
    # Nsight Compute's sectors are those of the loads, and each kernel has one line that loads.
    for line in rows(out / "lines.csv"):
        if int(line["bytes_read"]) > 0:
            passes[line["pass"]]["sectors_per_request"] = line["sectors_per_request"]
    return passes


def main(program, out):
    ours = of_explain(program, Path(out))
    agree = True
    for kernel, theirs in of_nsight(Path(out)):
        pairs = {name: (float(ours[kernel][name] or 0), theirs[name]) for name in ("flops", *RATIOS, "active_lanes")}
        agree &= ours[kernel]["bound"] == theirs["bound"] and all(abs(one - other) <= 0.05 * other for one, other in pairs.values())
        print(kernel, *(f"{name} {one:.4g} / {other:.4g};" for name, (one, other) in pairs.items()),
              f"{ours[kernel]['bound']} / {theirs['bound']} at {theirs['busiest']:.0f}%")
    return 0 if agree else "explain and Nsight Compute differ"


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
