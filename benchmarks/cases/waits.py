"""What wait states, the critical path and the timeline add to a summary."""

from harness.case import Case, Input, Peer, Rankfold

SUMMARIZE = Rankfold("summarize {input} -o summary.h5 --force --quiet")
WITHOUT = Rankfold(f"{SUMMARIZE.arguments} --no-waits")
TRACE = {"ranks": 16, "records": 20_000_000, "paths": 1500}
AT_MOST_DOUBLE = (Peer("--no-waits", WITHOUT, speedup=0.5),)

CASES = [
    Case(
        name="waits-tau-trace",
        title="Waits in a TAU trace: 20M records, a tenth of them messages",
        input=Input("tau-trace", {**TRACE, "messages": 10}, scaled="records"),
        command=SUMMARIZE,
        peers=AT_MOST_DOUBLE,
        memory_mb=100,
    ),
    Case(
        name="waits-otf2",
        title="Waits in OTF2: 20M events, a tenth of them messages",
        input=Input("otf2", {**TRACE, "messages": 10}, scaled="records"),
        command=SUMMARIZE,
        peers=AT_MOST_DOUBLE,
        memory_mb=100,
    ),
    Case(
        name="waits-few-messages",
        title="Waits in a TAU trace: 20M records, 2% of them messages",
        input=Input("tau-trace", TRACE, scaled="records"),
        command=SUMMARIZE,
        peers=AT_MOST_DOUBLE,
        memory_mb=100,
    ),
]
