"""Times the commands of one case."""

import math
import shlex
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from harness.bench import Bench, note
from harness.case import Case, Peer, Rankfold, Shell

WARMED_BYTES = 1 << 30


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_bytes: int = 0  # of the largest process; measured for rankfold only


@dataclass
class Result:
    """The least time of each command, and the most memory that a rankfold process took."""

    case: Case
    read_seconds: float = math.inf
    rankfold: Sample | None = None
    peer_seconds: dict[str, float] = field(default_factory=dict)  # skipped peers are absent

    def add_rankfold(self, sample: Sample) -> None:
        best = self.rankfold or sample
        self.rankfold = Sample(
            min(best.seconds, sample.seconds), max(best.peak_bytes, sample.peak_bytes)
        )

    def add_peer(self, peer: Peer, sample: Sample) -> None:
        best = self.peer_seconds.get(peer.name, math.inf)
        self.peer_seconds[peer.name] = min(best, sample.seconds)


def time_rankfold(bench: Bench, command: Rankfold, source: Path, scratch: Path) -> Sample:
    peaks = scratch / "peak-memory.log"
    launcher = ["mpirun", "-n", str(command.processes or bench.processes)]
    launcher += [str(bench.tools / "peak-memory"), str(peaks)]
    arguments = [word.replace("{input}", str(source)) for word in shlex.split(command.arguments)]
    seconds = bench.run([*launcher, str(bench.rankfold), *arguments], scratch)
    return Sample(seconds, 1024 * max(int(line) for line in peaks.read_text().split()))


def time_shell(bench: Bench, command: Shell, source: Path, scratch: Path) -> Sample:
    # TAU's tools read and write the current directory; links keep their output out of the input.
    for entry in source.iterdir():
        (scratch / entry.name).symlink_to(entry)
    return Sample(bench.run(["sh", "-e", "-c", command.script], scratch))


def warm_free_memory() -> None:
    """A virtual machine hands idle memory back to its host, and then the first command to use it
    pays for it, but not the next. So every command starts just after memory was used and freed."""
    block = b"x" * WARMED_BYTES
    del block


def time_command(bench: Bench, command: Rankfold | Shell, source: Path) -> Sample:
    warm_free_memory()
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=bench.work) as scratch:
        if isinstance(command, Rankfold):
            return time_rankfold(bench, command, source, Path(scratch))
        return time_shell(bench, command, source, Path(scratch))


def usable_peers(bench: Bench, case: Case, peers_only: bool) -> list[Peer]:
    usable = []
    for peer in case.peers:
        if isinstance(peer.command, Rankfold):
            if not peers_only:
                usable.append(peer)
        elif missing := [program for program in peer.command.needs if not bench.has(program)]:
            note(f"{case.name}: skipping {peer.name}; not on PATH: {', '.join(missing)}")
        else:
            usable.append(peer)
    return usable


def measure(bench: Bench, case: Case, source: Path, repeat: int, peers_only: bool) -> Result:
    """The commands take turns, so that a busy spell of the machine falls on all of them."""
    peers = usable_peers(bench, case, peers_only)
    result = Result(case)
    bare_read = ["bare-read", str(source)]
    bench.run(bare_read, bench.work)  # fills the page cache
    for turn in range(1, repeat + 1):
        note(f"{case.name}: round {turn} of {repeat}")
        result.read_seconds = min(result.read_seconds, bench.run(bare_read, bench.work))
        if not peers_only:
            result.add_rankfold(time_command(bench, case.command, source))
        for peer in peers:
            result.add_peer(peer, time_command(bench, peer.command, source))
    return result
