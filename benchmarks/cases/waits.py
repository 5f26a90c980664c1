"""What wait states, their causes, the timeline and predicted gains add to a summary."""

from harness.case import Case, Input, Peer, Rankfold

SUMMARIZE = Rankfold("summarize {input} -o summary.h5 --force --quiet")
WITHOUT = Rankfold(f"{SUMMARIZE.arguments} --no-waits")
TRACE = {"ranks": 16, "records": 20_000_000, "paths": 1500}
UNEVEN = {**TRACE, "messages": 10, "uneven": 4}
AT_MOST_FOURFOLD = (Peer("--no-waits", WITHOUT, cpu_cost=4),)

CASES = [
    Case(
        name="waits-tau-trace",
        title="Waits in a TAU trace: 20M records, a tenth of them messages",
        input=Input("tau-trace", {**TRACE, "messages": 10}, scaled="records"),
        command=SUMMARIZE,
        peers=AT_MOST_FOURFOLD,
        memory_mb=200,
    ),
    Case(
        name="waits-otf2",
        title="Waits in OTF2: 20M events, a tenth of them messages",
        input=Input("otf2", {**TRACE, "messages": 10}, scaled="records"),
        command=SUMMARIZE,
        peers=AT_MOST_FOURFOLD,
        memory_mb=200,
    ),
    Case(
        name="waits-few-messages",
        title="Waits in a TAU trace: 20M records, 2% of them messages",
        input=Input("tau-trace", TRACE, scaled="records"),
        command=SUMMARIZE,
        peers=AT_MOST_FOURFOLD,
        memory_mb=200,
    ),
    Case(
        name="waits-predicted-gains",
        title="Waits and the predicted gains of four uneven regions: 20M records, a tenth messages",
        input=Input("tau-trace", UNEVEN, scaled="records"),
        command=SUMMARIZE,
        peers=AT_MOST_FOURFOLD,
        memory_mb=200,
    ),
    Case(
        name="waits-predicted-gains-long",
        title="Waits and predicted gains: ten times the records in the same memory, 4.8 GB",
        input=Input("tau-trace", {**UNEVEN, "records": 200_000_000}, scaled="records"),
        command=SUMMARIZE,
        memory_mb=200,
        default=False,
    ),
    Case(
        name="waits-pipeline",
        title="Waits and gains in a pipeline of 1,024 ranks: 20M records, a tenth messages",
        input=Input("tau-trace", {**UNEVEN, "ranks": 1024, "paths": 200, "pipeline": 1},
                    scaled="records"),
        command=SUMMARIZE,
        peers=AT_MOST_FOURFOLD,
        memory_mb=200,
    ),
]
