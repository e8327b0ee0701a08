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
    def __init__(self):
        self.rows = []
        self.missed = False

    def at_least(self, measure, values, must, aim=None):
        self._add(measure, values, "≥", must, aim, lambda bound: median(values) >= bound)

    def at_most(self, measure, values, must, aim=None):
        self._add(measure, values, "≤", must, aim, lambda bound: median(values) <= bound)

    def _add(self, measure, values, sign, must, aim, reaches):
        verdict = "aim met" if aim and reaches(aim) else "met" if reaches(must) else "MISSED"
        self.missed |= not reaches(must)
        bounds = [f"{sign} {bound}" if bound else "" for bound in (must, aim)]
        self.rows.append([measure, spread(values), *bounds, verdict])

    def print(self):
        if self.rows:
            print("\nTargets\n")
            print_rows([["Measure", "Median (spread)", "Must", "Aim", "Verdict"], *self.rows])
