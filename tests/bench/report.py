"""Medians with their spread, and each target's verdict."""

from statistics import median

COLUMNS = ["moves/s", "CPU µs/move", "p50 ms", "p99 ms", "memory MB"]


def spread(values):
    middle = median(values)
    digits = 0 if abs(middle) >= 100 else 1 if abs(middle) >= 10 else 2
    low, middle, high = (f"{value:,.{digits}f}" for value in (min(values), middle, max(values)))
    return f"{middle} ({low}–{high})" if len(values) > 1 else middle


def print_runs(title, runs, columns=None):
    """`runs` has, for each row's name, one dictionary of figures for each repeat."""
    columns = columns or list(next(iter(runs.values()))[0])
    rows = [
        [name, *(spread([run[c] for run in own]) for c in columns)] for name, own in runs.items()
    ]
    print(f"\n{title}\n")
    print_rows([["", *columns], *rows])


def print_rows(rows):
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(f"| {' | '.join(cells)} |", flush=True)


def ratios(runs, others, column):
    """Each repeat against the same repeat."""
    return [run[column] / other[column] for run, other in zip(runs, others, strict=True)]


class Targets:
    """A target's `name` is its key in the file that `--json` writes. `must` may be None."""

    def __init__(self):
        self.rows = []
        self.medians = {}
        self.missed = False

    def at_least(self, measure, values, must, aim=None, *, name=None):
        self._add(measure, values, "≥", must, aim, name, lambda bound: median(values) >= bound)

    def at_most(self, measure, values, must, aim=None, *, name=None):
        self._add(measure, values, "≤", must, aim, name, lambda bound: median(values) <= bound)

    def _add(self, measure, values, sign, must, aim, name, reaches):
        missed = must is not None and not reaches(must)
        self.missed |= missed
        verdict = "**missed**" if missed else "met" if must is not None else ""
        if aim is not None and reaches(aim):
            verdict = "aim met"
        bounds = ["" if bound is None else f"{sign} {bound}" for bound in (must, aim)]
        self.rows.append([f"`{name}`" if name else "", measure, spread(values), *bounds, verdict])
        if name:
            self.medians[name] = median(values)

    def print(self):
        if self.rows:
            print("\nTargets\n")
            heads = ["Name", "Measure", "Median (spread)", "Must", "Aim", "Verdict"]
            print_rows([heads, *self.rows])
