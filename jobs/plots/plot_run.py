#!/usr/bin/env python3
"""Draws the standard figures of one run from its summary."""
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from figures import create_parser, labels, save
from loading import load_table, load_timeline, load_values, metric_label, table_names

REGIONS_SHOWN = 12
LAYERS_SHOWN = 7

# These rows of /waits are parts of others, or no waiting at all.
NOT_IDLE = ("critical_path|gpu_.*|omp_(fork|management|idle_threads)|"
            "mpi_(latesender_wo|rma_late_complete|wait_guessed|.*_completion|unexamined_.*)")


def heaviest_regions(path: Path, metric: str | None) -> pd.DataFrame:
    regions = load_table(path, "regions", metric)
    return regions[regions.additive == 1].nlargest(REGIONS_SHOWN, "exclusive_sum")


def draw_spread(path: Path, metric: str | None) -> Figure:
    """Needs only the statistics, so it costs the same at any number of ranks."""
    regions = heaviest_regions(path, metric)[::-1]
    boxes = [{"label": label, "whislo": row.exclusive_min, "q1": row.exclusive_q1,
              "med": row.exclusive_median, "q3": row.exclusive_q3, "whishi": row.exclusive_max}
             for label, row in zip(labels(regions.name), regions.itertuples())]
    figure = Figure()
    axes = figure.subplots()
    axes.bxp(boxes, vert=False, showfliers=False, patch_artist=True)
    axes.set(xlabel=f"exclusive {metric_label(path, metric)}", title="Spread over the locations")
    return figure


def draw_heat_map(path: Path, metric: str | None) -> Figure:
    regions = heaviest_regions(path, metric)
    by_cluster = load_table(path, "locations").sort_values("cluster", kind="stable")
    values = load_values(path, metric=metric)[:, regions.index].toarray()[by_cluster.index]
    figure = Figure()
    axes = figure.subplots()
    image = axes.imshow(values.T, aspect="auto", interpolation="nearest", cmap="cividis")
    for edge in np.flatnonzero(np.diff(by_cluster.cluster)):
        axes.axvline(edge + 0.5, color="white")
    ticks = range(0, len(by_cluster), max(1, len(by_cluster) // 10))
    axes.set_xticks(ticks, by_cluster["rank"].iloc[list(ticks)])
    axes.set_yticks(range(len(regions)), labels(regions.name))
    axes.set(xlabel="rank, ordered by cluster")
    figure.colorbar(image, label=f"exclusive {metric_label(path, metric)}")
    return figure


def draw_messages(path: Path) -> Figure:
    messages = load_table(path, "messages")
    ranks = max(messages.sender.max(), messages.receiver.max()) + 1
    edges = np.linspace(-0.5, ranks - 0.5, min(ranks, 256) + 1)
    figure = Figure(figsize=(5.6, 4.5))
    axes = figure.subplots()
    *_, image = axes.hist2d(messages.receiver, messages.sender, edges, weights=messages.bytes,
                            cmap="Oranges")
    axes.set(xlabel="receiver", ylabel="sender")
    axes.invert_yaxis()
    figure.colorbar(image, label="bytes")
    return figure


def draw_activity(path: Path) -> Figure:
    timeline = load_timeline(path)
    layers = timeline.iloc[:, :LAYERS_SHOWN].copy()
    layers["other regions"] = timeline.iloc[:, LAYERS_SHOWN:].sum(axis=1)
    figure = Figure()
    axes = figure.subplots()
    areas = axes.stackplot(layers.index, layers.T.values, step="mid")
    axes.set(xlabel="time since the start (s)", ylabel="locations")
    axes.legend(areas, labels(layers.columns), loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def waiting_by_rank(path: Path) -> pd.DataFrame:
    """Seconds, with a row for each rank and a column for each kind of wait."""
    waits = load_table(path, "waits").join(load_table(path, "locations")["rank"], on="location")
    idle = waits[~waits.kind.str.fullmatch(NOT_IDLE)]
    return idle.pivot_table("seconds", "rank", "kind", aggfunc="sum", fill_value=0)


def draw_waits(seconds: pd.DataFrame) -> Figure:
    figure = Figure()
    axes = figure.subplots()
    starts = seconds.cumsum(axis=1) - seconds
    for kind in seconds:
        axes.bar(seconds.index, seconds[kind], bottom=starts[kind], label=kind)
    axes.set(xlabel="rank", ylabel="waiting (s)")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def main() -> None:
    arguments = create_parser(__doc__).parse_args()
    path, metric = arguments.input, arguments.metric
    figures = {"spread": draw_spread(path, metric), "heat-map": draw_heat_map(path, metric)}
    if "messages" in table_names(path) and not load_table(path, "messages").empty:
        figures["messages"] = draw_messages(path)
    if "timeline" in table_names(path):
        figures["activity"] = draw_activity(path)
    if "waits" in table_names(path) and not waiting_by_rank(path).empty:
        figures["waits"] = draw_waits(waiting_by_rank(path))
    save(figures, arguments.output, arguments.format)


if __name__ == "__main__":
    main()
