"""Times the direct solver beside the same solve in PyTorch, on one CUDA GPU.

    python3 tests/program/direct_study.py PYROBENCH [SIDE...]

The source is a noisy blob over a floor, in FP32. Both projection errors are against FP64.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch


def modes(side, has_floor):
    """The eigenvalues and eigenvectors of the pressure equation along one axis."""
    ones = torch.ones(side - 1, dtype=torch.float64)
    matrix = torch.diag(ones, 1) + torch.diag(ones, -1) - 2 * torch.eye(side, dtype=torch.float64)
    matrix[0, 0] += 1 if has_floor else -1
    matrix[-1, -1] -= 1
    return torch.linalg.eigh(matrix)


def solver(side, dtype):
    (open_values, open_vectors), (floor_values, floor_vectors) = modes(side, False), modes(side, True)
    inverse = (1 / (open_values[:, None, None] + floor_values[:, None] + open_values)).to("cuda", dtype)
    xz, y = (each.to("cuda", dtype).contiguous() for each in (open_vectors, floor_vectors))

    def along_all(values, xz, y):
        return (xz.T @ (y.T @ (values @ xz)).view(side, -1)).view(side, side, side)

    return lambda rhs: along_all(along_all(rhs, xz, y) * inverse, xz.T, y.T)


def gradient(pressure):
    """By central differences, with the pressure mirrored at the floor and negated beyond the open faces."""
    for axis in range(3):
        line = pressure.movedim(axis, 0)
        padded = torch.cat([line[:1] if axis == 1 else -line[:1], line, -line[-1:]])
        yield padded[2:] - padded[:-2]


def projection_error(pressure, exact):
    wrong, right = (sum(part.square().sum() for part in gradient(each)) for each in (pressure.double() - exact, exact))
    return (wrong / right).sqrt().item()


def median_ms(work):
    """Replayed as a graph, so that Python's launches do not count."""
    work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    times = []
    for _ in range(50):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return statistics.median(times)


def noisy_blob(side):
    torch.manual_seed(1)
    along = (torch.arange(side, device="cuda") + 0.5) / side
    squares = (along[:, None, None] - 0.5) ** 2 + (along[:, None] - 0.3) ** 2 + (along - 0.5) ** 2
    return torch.exp(-squares / 0.03) * (0.2 + 1.6 * torch.rand_like(squares))


def main(program, *sides):
    torch.backends.cuda.matmul.allow_tf32 = False
    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)
    print("side  pyrobench ms    error  PyTorch ms    error")
    for side in map(int, sides or (128, 192, 256, 512)):
        rhs = noisy_blob(side)
        exact, theirs = solver(side, torch.float64)(rhs.double()), solver(side, torch.float32)
        with tempfile.TemporaryDirectory() as folder:
            source, result = Path(folder, "rhs.npy"), Path(folder, "pressure.npy")
            np.save(source, rhs.cpu().numpy())
            printed = subprocess.check_output([program, "solve", source, "--out", result, "--set", "solver=direct", "--json"])
            ours = torch.from_numpy(np.load(result)).cuda()
        print(f"{side:4}  {json.loads(printed)['ms']:12.3f}  {projection_error(ours, exact):7.1e}"
              f"  {median_ms(lambda: theirs(rhs)):10.3f}  {projection_error(theirs(rhs), exact):7.1e}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
