#!/usr/bin/env python3
"""Draws the standard figures of a batch of runs from the index that a job wrote."""
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from figures import create_parser, labels, save
from loading import load_runs_by_region, load_table, metric_label

REGIONS_SHOWN = 7


def breakdown(path: Path, metric: str | None) -> pd.DataFrame:
    """Each run's mean location: the heaviest regions, and then all others together."""
    sums = load_runs_by_region(path, "exclusive_sum", metric).fillna(0)
    means = sums.T.groupby(level=0).sum().T.div(load_table(path, "runs").locations.values, axis=0)
    heaviest = means[means.sum().nlargest(REGIONS_SHOWN).index]
    others = means.drop(columns=heaviest.columns).sum(axis=1).rename("other regions")
    return pd.concat([heaviest, others], axis=1) if others.any() else heaviest


def run_sizes(path: Path, parameter: str) -> pd.Series:
    """By run: its number of ranks, or the value of a recorded parameter."""
    runs = load_table(path, "runs")
    if parameter == "ranks":
        return runs.ranks
    parameters = load_table(path, "parameters")
    sizes = parameters[parameters.key == parameter].groupby("run").number.first()
    if sizes.dropna().empty:
        raise SystemExit(f"{path}: no run has a number for {parameter}")
    return sizes.reindex(runs.index)


def draw_breakdown(means: pd.DataFrame, unit: str) -> Figure:
    figure = Figure()
    axes = figure.subplots()
    starts = means.cumsum(axis=1) - means
    bars = [axes.barh(range(len(means)), means[name], left=starts[name]) for name in means]
    axes.set_yticks(range(len(means)), labels(means.index))
    axes.set(xlabel=f"exclusive {unit}, mean over the locations")
    axes.invert_yaxis()
    axes.legend(bars, labels(means.columns), loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def draw_growth(means: pd.DataFrame, sizes: pd.Series, parameter: str, unit: str) -> Figure:
    by_size = means.groupby(sizes.values).mean()
    figure = Figure()
    axes = figure.subplots()
    lines = axes.loglog(by_size.where(by_size > 0), marker="o")
    axes.set_xticks(by_size.index, [f"{size:g}" for size in by_size.index])
    axes.set_xticks([], minor=True)
    axes.set(xlabel=parameter, ylabel=f"exclusive {unit}, mean over the locations")
    axes.legend(lines, labels(by_size.columns), loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--parameter", default="ranks", help="what the runs vary")
    arguments = parser.parse_args()
    means = breakdown(arguments.input, arguments.metric)
    sizes = run_sizes(arguments.input, arguments.parameter)
    unit = metric_label(arguments.input, arguments.metric)
    figures = {"breakdown": draw_breakdown(means, unit)}
    if sizes.nunique() > 1:
        figures["growth"] = draw_growth(means, sizes, arguments.parameter, unit)
    save(figures, arguments.output, arguments.format)


if __name__ == "__main__":
    main()
