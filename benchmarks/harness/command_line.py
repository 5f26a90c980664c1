"""The options and the main loop of benchmarks/run."""

import argparse
import dataclasses
import math
import tempfile
from pathlib import Path

from harness.bench import Bench, BenchmarkError, note
from harness.catalogue import all_cases, select_cases
from harness.inputs import ensure_input
from harness.measure import measure
from harness.table import format_table

REPOSITORY = Path(__file__).resolve().parents[2]
TARGET_PROCESSES = 2

DESCRIPTION = """\
Times rankfold beside whichever peers are on PATH, and beside a bare read of the same files.
Prints a Markdown table. A missed target is marked; a command that fails ends the run."""

EXAMPLES = """\
examples:
  benchmarks/run                            the default cases
  benchmarks/run --scale 0.01 --repeat 1    a quick try
  benchmarks/run 'summarize-tau-*'          all cases that match, default or not"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=DESCRIPTION,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="a name or a shell pattern")
    add("--list", action="store_true", help="list the cases")
    add("--rankfold", type=Path, metavar="PATH", default=REPOSITORY / "build" / "rankfold",
        help="the program, with the benchmarks directory of its build beside it "
        "(default: build/rankfold)")
    add("--work", type=Path, metavar="DIR", default=Path(tempfile.gettempdir(), "rankfold-bench"),
        help="where inputs are kept; empty it after changing the generator (default: %(default)s)")
    add("--processes", type=int, metavar="N", default=TARGET_PROCESSES,
        help="MPI processes for rankfold (default: %(default)s)")
    add("--repeat", type=int, metavar="N", default=5,
        help="take the median of this many rounds (default: %(default)s)")
    add("--scale", type=float, metavar="X", default=1.0,
        help="multiply the size of the inputs (default: 1)")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--no-peers", action="store_true", help="time rankfold and the read only")
    mode.add_argument("--peers-only", action="store_true", help="time the peers and the read only")
    mode.add_argument("--generate-only", action="store_true",
                      help="make the inputs and print their directories")

    arguments = parser.parse_args()
    for option in ("processes", "repeat", "scale"):
        if not 0 < getattr(arguments, option) < math.inf:
            parser.error(f"--{option} must be a number above 0")
    return arguments


def list_cases() -> None:
    cases = all_cases()
    width = max(len(case.name) for case in cases)
    for case in cases:
        print(f"{case.name:{width}}  {case.title}{'' if case.default else ' (only when named)'}")


def run_cases(arguments: argparse.Namespace) -> None:
    cases = select_cases(arguments.cases)
    bench = Bench(arguments.rankfold.resolve(), arguments.work.resolve(), arguments.processes)
    if not (arguments.peers_only or arguments.generate_only or bench.rankfold.is_file()):
        raise BenchmarkError(f"there is no {bench.rankfold}; build it, or give --rankfold")
    bench.work.mkdir(parents=True, exist_ok=True)

    # All inputs come first, so that writing one does not disturb the timing of another.
    sources = [ensure_input(bench, case.input, arguments.scale) for case in cases]
    if arguments.generate_only:
        print(*sources, sep="\n")
        return
    if arguments.no_peers:
        cases = [dataclasses.replace(case, peers=()) for case in cases]
    results = [
        measure(bench, case, source, arguments.repeat, arguments.peers_only)
        for case, source in zip(cases, sources)
    ]

    judge = arguments.scale == 1 and bench.processes == TARGET_PROCESSES
    print(format_table(results, judge))
    print(f"\nMedians of {arguments.repeat} rounds. Each round gives a ratio, and their range is "
          f"in brackets.\nProcesses: {bench.processes}. Scale: {arguments.scale:g}. "
          "Peak memory is that of the largest rankfold process.")
    if not judge:
        print(f"The targets apply to {TARGET_PROCESSES} processes at scale 1.")


def main() -> int:
    arguments = parse_arguments()
    try:
        if arguments.list:
            list_cases()
        else:
            run_cases(arguments)
    except (BenchmarkError, OSError) as error:
        note(f"benchmarks/run: {error}")
        return 1
    return 0
