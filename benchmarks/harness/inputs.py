"""Generates each input once, and keeps it in the work directory."""

import tempfile
from pathlib import Path

from harness.bench import Bench, note
from harness.case import Input


def ensure_input(bench: Bench, wanted: Input, scale: float) -> Path:
    """The directory of the input. Its name holds all options, so other sizes can stay beside it."""
    options = dict(sorted(wanted.options.items()))
    options[wanted.scaled] = max(1, round(options[wanted.scaled] * scale))
    name = "-".join([wanted.kind, *(f"{key}{value}" for key, value in options.items())])
    name += f"-runs{wanted.runs}" if wanted.runs > 1 else ""
    directory = bench.work / name
    if directory.is_dir():
        return directory

    note(f"generating {directory}")
    words = [word for key, value in options.items() for word in (f"--{key}", str(value))]
    # Renamed when whole, so that an interrupted run leaves nothing that passes for an input.
    with tempfile.TemporaryDirectory(prefix="partial-", dir=bench.work) as partial:
        generate = ["rankfold-generate", wanted.kind]
        if wanted.runs == 1:
            bench.run([*generate, name, *words], Path(partial))
        else:
            Path(partial, name).mkdir()
            for seed in map(str, range(1, wanted.runs + 1)):
                bench.run([*generate, f"run-{seed}", *words, "--seed", seed], Path(partial, name))
        Path(partial, name).rename(directory)
    return directory
