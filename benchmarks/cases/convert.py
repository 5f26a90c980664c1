"""From per-rank TAU traces to other trace formats."""

from cases.summarize import TRACE
from harness.case import Case, Input, Peer, Rankfold, Shell

INPUT = Input("tau-trace", TRACE, scaled="records")
MERGE = "tau_merge tautrace.*.trc tau.trc"

CASES = [
    Case(
        name="convert-otf2",
        title="TAU trace to OTF2: 16 ranks, 20M records",
        input=INPUT,
        command=Rankfold("convert {input} --to otf2 -o otf2 --quiet"),
        peers=(
            Peer(
                "tau_merge + tau2otf2",
                Shell(f"{MERGE}; tau2otf2 tau.trc tau.edf traces", needs=("tau_merge", "tau2otf2")),
                speedup=19,
            ),
        ),
        memory_mb=200,
    ),
    Case(
        name="convert-perfetto",
        title="TAU trace to Perfetto: 16 ranks, 20M records",
        input=INPUT,
        command=Rankfold("convert {input} --to perfetto -o trace.pftrace --quiet"),
        peers=(
            Peer(
                "tau_merge + tau_trace2json",
                Shell(
                    f"{MERGE}; tau_trace2json tau.trc tau.edf -chrome -o trace.json",
                    needs=("tau_merge", "tau_trace2json"),
                ),
                speedup=20,
            ),
        ),
        memory_mb=200,
    ),
]
