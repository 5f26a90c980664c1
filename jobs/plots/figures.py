"""What the plotting examples share: their command line, labels and saving."""
import argparse
from collections.abc import Iterable
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

matplotlib.rcParams.update({
    # Okabe and Ito's colours, which colour-blind readers can tell apart.
    "axes.prop_cycle": matplotlib.cycler(color=[
        "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#999999"]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "figure.figsize": (8, 4.5),
    "savefig.dpi": 130,
})


def create_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("input", type=Path, help="an HDF5 file from rankfold")
    parser.add_argument("output", type=Path, help="a directory for the figures")
    parser.add_argument("--metric", help="instead of the first")
    parser.add_argument("--format", default="png", help="png, pdf or svg")
    return parser


def labels(names: Iterable[str], width: int = 36) -> list[str]:
    """Short enough for an axis, and safe from matplotlib, which reads $...$ as a formula."""
    short = [name if len(name) <= width else name[:width - 1] + "…" for name in names]
    return [name.replace("$", r"\$") for name in short]


def save(figures: dict[str, Figure], directory: Path, file_format: str) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        path = directory / f"{name}.{file_format}"
        figure.savefig(path)
        print(path)
