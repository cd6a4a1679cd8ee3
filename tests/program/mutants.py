"""The small faults that can be planted in the kernels, found by patterns in their source."""

import functools
import hashlib
import itertools
import re
from dataclasses import dataclass

from support import SOURCE

KERNELS = SOURCE / "kernels"

# Each is a pattern and what takes its place. Ranges shrink, because a guard that lets more through is often harmless.
EDITS = {
    # No sign is turned within a parity, such as (x + y) & 1, which would stay as it is.
    "sign": [(r" \+ (?![^()]*\)? & 1\b)", " - "), (r" - (?![^()]*\)? & 1\b)", " + "), (r" \+= ", " -= "), (r" -= ", " += "),
             (r"(?<=[ (])-(?=[a-zA-Z])", "")],
    "offset": [(r"(?<![\w.])(?<!e-)\d+(?=u?\b(?!\.))", lambda number: str(int(number[0]) + 1)),
               (r"(?<=[+-] )0\.5\b", "1.5"), (r"\bown(Cell|Place)\(\w\)", r"(\g<0> + unitAlong(1))")],
    "boundary": [(r" < ", " + 1 < "), (r" > ", " - 1 > "), (r" <= ", " < "), (r" >= ", " > "),
                 (r"\binside\((?=[^;{]*;)", "inside(1 + "), (r"\blessThan\(", "lessThan(1 + ")],
    "dropped term": [(r" \+ ", " + 0 * "), (r" - ", " - 0 * "), (r" ([+|-]=) ", r" \1 0 * "),
                     (r"(?<![\w.])(?:STORE|store|imageStore|\w+Set(?:Cell|Run)|beginWave|relaxPlanes|endStep)\(.*\);$", ";")],
}


@dataclass(frozen=True)
class Mutant:
    kind: str
    file: str
    line: int
    edited: str
    kernels: tuple

    def __str__(self):
        """Without the line's number, so that edits elsewhere leave it as it is."""
        return f"{self.file}: {self.edited.strip()}"

    def plant(self, sources):
        lines = (sources / self.file).read_text().split("\n")
        lines[self.line] = self.edited
        (sources / self.file).write_text("\n".join(lines))


def all_kernels():
    return sorted(path.stem for path in KERNELS.glob("*/*.comp"))


def files_of(kernel):
    files = [str(next(KERNELS.glob(f"*/{kernel}.comp")).relative_to(KERNELS))]
    for file in files:
        files += [name for name in dict.fromkeys(re.findall(r'#include "(.*)"', (KERNELS / file).read_text())) if name not in files]
    return files


def definitions_in(file):
    """The lines of each function and macro, as (name, line number, code)."""
    name = None
    for number, line in enumerate((KERNELS / file).read_text().split("\n")):
        code = line.split("//")[0].rstrip()
        if start := re.match(r"#define (\w+)\(|\w[\w ]* (?:JOIN\(ARRAY, )?(\w+)\)?\(.*[{,]$", code):
            if not name or start[2]:
                name, is_macro = start[1] or start[2], bool(start[1])
        if name and (is_macro or not code.startswith("#")):
            yield name, number, code
        if name and (not code.endswith("\\") if is_macro else code == "}"):
            name = None


def lines_run_by(kernel):
    """The lines of main() and of all that it may call, in the kernel's file and its libraries."""
    lines = [(name, file, number, code) for file in files_of(kernel) for name, number, code in definitions_in(file)]
    reached, size = {"main"}, 0
    while size < (size := len(reached)):
        text = "\n".join(code for name, _, _, code in lines if name in reached)
        reached |= {name for name, file, _, _ in lines if re.search(("" if file == "lib/array.glsl" else r"\b") + name + r"\(", text)}
    return [(file, number, code) for name, file, number, code in lines if name in reached]


@functools.cache
def kernels_by_line():
    """For each file, the lines that run, with the kernels that run them. The shortest kernels come first."""
    files = {}
    for kernel, lines in sorted(((kernel, lines_run_by(kernel)) for kernel in all_kernels()), key=lambda each: len(each[1])):
        for file, number, code in lines:
            files.setdefault(file, {}).setdefault((number, code), []).append(kernel)
    return dict(sorted(files.items()))


def mutants_of(file, seed):
    """All of them, the kinds taking turns, and each kind in an order that the seed decides."""
    kinds = []
    for kind, edits in EDITS.items():
        found = {Mutant(kind, file, number, code[:match.start()] + (new(match) if callable(new) else match.expand(new)) +
                        code[match.end():], tuple(kernels))
                 for (number, code), kernels in kernels_by_line()[file].items()
                 for pattern, new in edits for match in re.finditer(pattern, code)}
        kinds.append(sorted(found, key=lambda mutant: (hashlib.sha1(f"{seed} {mutant}".encode()).digest(), mutant.line)))
    return [mutant for turn in itertools.zip_longest(*kinds) for mutant in turn if mutant]
