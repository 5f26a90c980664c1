"""Changes a summary in the way that docs/summary.md tells users to."""
from pathlib import Path

import h5py


def edit_cell(path: Path, column: str, row: int, value: object) -> None:
    with h5py.File(path, "r+") as file:
        file[column][row] = value
        del file[column].attrs["checksums"]
        del file.attrs["analysis_revision"]
