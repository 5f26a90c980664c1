"""The terms in which a module of benchmarks/cases describes its cases.

A timed command starts in a fresh directory, so it names its outputs by relative paths.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Input:
    """A directory made by rankfold-generate. Cases with equal inputs share it."""

    kind: str
    options: dict[str, int]  # as on the generator's command line, without the dashes
    scaled: str  # the option that --scale multiplies
    runs: int = 1  # above 1: that many subdirectories, each a run with its own seed


@dataclass(frozen=True)
class Rankfold:
    """rankfold under mpirun. In the arguments, {input} stands for the input directory."""

    arguments: str
    processes: int | None = None  # None: as --processes says


@dataclass(frozen=True)
class Shell:
    """Other tools, as a line for sh. Its directory holds a link to each file of the input."""

    script: str
    needs: tuple[str, ...]  # programs on PATH, without which it is skipped


@dataclass(frozen=True)
class Peer:
    """Another way to do the work of a case."""

    name: str
    command: Shell | Rankfold
    speedup: float | None = None  # the target: its time over rankfold's is at least this
    cpu_cost: float | None = None  # or this target: rankfold's CPU time over its is at most this


@dataclass(frozen=True)
class Case:
    """One piece of work for rankfold, and the targets it has to reach."""

    name: str
    title: str
    input: Input
    command: Rankfold
    peers: tuple[Peer, ...] = ()
    with_waits: Rankfold | None = None  # the default analysis, where `command` has --no-waits
    memory_mb: int | None = None  # the target: the largest process stays below this
    default: bool = True  # runs when no case is named
