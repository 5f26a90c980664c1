"""Loads a rankfold summary or batch index into pandas and scipy. Copy what you need."""
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from scipy import sparse


def read(dataset: h5py.Dataset) -> Any:
    return dataset.asstr()[:] if h5py.check_string_dtype(dataset.dtype) else dataset[:]


def metric_position(group: h5py.Group, metric: str | None) -> int:
    names = list(read(group["metric"]))
    if metric is not None and metric not in names:
        raise ValueError(f"there is no metric {metric}; choose from {', '.join(names)}")
    return names.index(metric) if metric else 0


def table_names(path: Path) -> list[str]:
    """The groups that are tables, such as "regions" and "tree/values"."""
    names: list[str] = []
    with h5py.File(path) as file:
        file.visit(names.append)
    return [name.removesuffix("/row") for name in names if name.endswith("/row")]


def load_table(path: Path, table: str, metric: str | None = None) -> pd.DataFrame:
    """One table. Columns that have a value for each metric get that of `metric`, or the first."""
    columns = {}
    with h5py.File(path) as file:
        group = file[table]
        for name, item in group.items():
            if isinstance(item, h5py.Dataset) and not h5py.h5ds.is_scale(item.id):
                axes = [Path(axis[0].name).name for axis in item.dims]
                if axes == ["row"]:
                    columns[name] = read(item)
                elif axes == ["metric", "row"]:
                    columns[name] = item[metric_position(group, metric)]
    return pd.DataFrame(columns)


def load_values(path: Path, table: str = "regions", column: str = "exclusive",
                metric: str | None = None) -> sparse.csr_matrix:
    """A row for each location, and a column for each row of `table`: "regions" or "tree"."""
    with h5py.File(path) as file:
        values = file[table]["values"]
        data = values[column]
        data = data[metric_position(values, metric)] if data.ndim == 2 else data[:]
        shape = (len(file["locations/row"]), len(file[table]["row"]))
        return sparse.csr_matrix((np.nan_to_num(data), values["index"][:], values["indptr"][:]),
                                 shape=shape)


def load_timeline(path: Path) -> pd.DataFrame:
    """Of a trace: the mean number of locations in each region, by the middle of each time bin."""
    bins = load_table(path, "timeline")
    with h5py.File(path) as file:
        seconds = pd.DataFrame(file["timeline/seconds"][:].T, columns=read(file["timeline/name"]))
    return seconds.div(bins.end - bins.start, axis=0).set_axis((bins.start + bins.end) / 2)


def load_runs_by_region(path: Path, column: str = "exclusive_mean",
                        metric: str | None = None) -> pd.DataFrame:
    """From a batch index: a row for each run, and a column for each additive region."""
    with h5py.File(path) as file:
        regions = file["regions"]
        frame = pd.DataFrame(regions[column][metric_position(regions, metric)],
                             index=read(regions["run"]), columns=read(regions["name"]))
        return frame.loc[:, regions["additive"][:] == 1]


def metric_label(path: Path, metric: str | None = None) -> str:
    """Such as "time (s)"."""
    metrics = load_table(path, "metrics").set_index("name")
    name = metric or metrics.index[0]
    return f"{name} ({metrics.unit[name]})" if metrics.unit[name] else str(name)
