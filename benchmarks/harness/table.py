"""Results as a Markdown table, with a row for each peer of each case."""

from statistics import median

from harness.bench import Sample
from harness.case import Peer
from harness.measure import Result
from harness.rounds import ratio_by_round

HEADINGS = [
    "case",
    "wall time",
    "CPU time",
    "peer",
    "peer's time",
    "ratio",
    "target",
    "bare read",
    "peak memory",
    "limit",
]
ABSENT = "-"
MEGABYTE = 1e6


def wall_times(samples: list[Sample]) -> list[float]:
    return [sample.seconds for sample in samples]


def cpu_times(samples: list[Sample]) -> list[float]:
    return [sample.cpu_seconds for sample in samples]


def format_median(times: list[float]) -> str:
    if not times:
        return ABSENT
    seconds = median(times)
    return f"{seconds:.3f} s" if seconds < 1 else f"{seconds:.2f} s"


def with_verdict(target: str, met: bool, judge: bool) -> str:
    return f"{target}, {'met' if met else 'MISSED'}" if judge else target


def ratio_cells(own: list[Sample], peer: Peer, theirs: list[Sample], judge: bool) -> list[str]:
    if not own or not theirs:
        return [ABSENT, ABSENT]
    if peer.cpu_cost is not None:
        cost = ratio_by_round(cpu_times(own), cpu_times(theirs))
        target = with_verdict(f"at most {peer.cpu_cost:g}x", cost.median <= peer.cpu_cost, judge)
        return [f"{cost.describe('.1f')} its CPU time", target]
    speedup = ratio_by_round(wall_times(theirs), wall_times(own))
    target = ABSENT
    if peer.speedup is not None:
        target = with_verdict(f"{peer.speedup:g}x", speedup.median >= peer.speedup, judge)
    return [f"{speedup.describe('.1f')} as fast", target]


def memory_cells(own: list[Sample], limit_mb: int | None, judge: bool) -> list[str]:
    if not own:
        return [ABSENT, ABSENT]
    peak = max(sample.peak_bytes for sample in own) / MEGABYTE
    limit = ABSENT if limit_mb is None else with_verdict(f"{limit_mb} MB", peak < limit_mb, judge)
    return [f"{peak:.0f} MB", limit]


def command_rows(result: Result, name: str, own: list[Sample], judge: bool) -> list[list[str]]:
    peers = []
    for peer in result.case.peers:
        theirs = result.peers.get(peer.name, [])
        time = format_median(wall_times(theirs)) if theirs else "skipped"
        peers.append([peer.name, time, *ratio_cells(own, peer, theirs, judge)])
    times = [format_median(wall_times(own)), format_median(cpu_times(own))]
    read = format_median(wall_times(result.read))
    memory = memory_cells(own, result.case.memory_mb, judge)
    return [[name, *times, *cells, read, *memory] for cells in peers or [[ABSENT] * 4]]


def case_rows(result: Result, judge: bool) -> list[list[str]]:
    name = result.case.name
    if not result.with_waits:
        return command_rows(result, name, result.rankfold, judge)
    rows = command_rows(result, f"{name}, --no-waits", result.rankfold, judge)
    for row in command_rows(result, f"{name}, by default", result.with_waits, False):
        # The targets are set for the work that the peers also do.
        row[HEADINGS.index("target")] = row[HEADINGS.index("limit")] = ABSENT
        rows.append(row)
    return rows


def format_table(results: list[Result], judge: bool) -> str:
    """With `judge`, each target is marked as met or missed."""
    rows = [row for result in results for row in case_rows(result, judge)]
    widths = [max(map(len, column)) for column in zip(HEADINGS, *rows)]
    rule = ["-" * width for width in widths]
    return "\n".join(
        "| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |"
        for row in [HEADINGS, rule, *rows]
    )
