"""What `rankfold dump` should list for an archive of otf2_archives, going by libotf2's reader."""
import _otf2 as lib

from otf2_archives import ALL_RECORDS, IDS, MEMBERS, METRIC_MEMBERS, NONE, PARENTS, RANKS

MARKERS = {
    "ProgramBegin": "program-begin", "ProgramEnd": "program-end", "BufferFlush": "buffer-flush",
}
MESSAGES = {"MpiSend": "send", "MpiIsend": "send", "MpiRecv": "receive", "MpiIrecv": "receive"}
REQUESTS = {
    "MpiIsendComplete": "send-complete", "MpiIrecvRequest": "receive-post",
    "MpiRequestTest": "request-test", "MpiRequestCancelled": "request-cancel",
    "NonBlockingCollectiveRequest": "collective-post",
}

# Name -> the event's kind, and the names of the record's fields in the listing.
PLAIN = {
    "ThreadFork": ("thread-fork", "paradigm threads"), "ThreadJoin": ("thread-join", "paradigm"),
    "ThreadTeamBegin": ("team-begin", "team"), "ThreadTeamEnd": ("team-end", "team"),
    "ThreadAcquireLock": ("lock-acquire", "paradigm lock order"),
    "ThreadReleaseLock": ("lock-release", "paradigm lock order"),
    "ThreadTaskCreate": ("task-create", "team creator generation"),
    "ThreadTaskSwitch": ("task-switch", "team creator generation"),
    "ThreadTaskComplete": ("task-complete", "team creator generation"),
    "RmaWinCreate": ("window-create", "window"), "RmaWinDestroy": ("window-destroy", "window"),
    "RmaCollectiveBegin": ("rma-collective-begin", ""),
}
OPERATIONS = {
    "NonBlockingCollectiveComplete": ("collective-complete",
                                      "type communicator rank sent received id"),
    "RmaCollectiveEnd": ("rma-collective-end", "type level window rank sent received"),
    "RmaGroupSync": ("rma-group-sync", "level window group"),
    "RmaRequestLock": ("rma-lock-request", "window rank id type"),
    "RmaAcquireLock": ("rma-lock-acquire", "window rank id type"),
    "RmaTryLock": ("rma-lock-try", "window rank id type"),
    "RmaReleaseLock": ("rma-lock-release", "window rank id"),
    "RmaSync": ("rma-sync", "window rank type"), "RmaWaitChange": ("rma-wait-change", "window"),
    "RmaPut": ("rma-put", "window rank sent id"), "RmaGet": ("rma-get", "window rank received id"),
    "RmaAtomic": ("rma-atomic", "window rank type sent received id"),
    "RmaOpCompleteBlocking": ("rma-complete-blocking", "window id"),
    "RmaOpCompleteNonBlocking": ("rma-complete-nonblocking", "window id"),
    "RmaOpTest": ("rma-test", "window id"),
    "RmaOpCompleteRemote": ("rma-complete-remote", "window id"),
}


def describe(fields):
    """Turns ids into places among the definitions, and applies the model's limits."""
    def shown(name, value):
        if name in ("team", "window", "communicator"):
            return IDS.index(value) if value in IDS else -1
        if name == "group":
            return value - 1 if 1 <= value <= len(IDS) else -1
        if name in ("sent", "received"):
            return value if value < 2**44 - 1 else 2**64 - 1
        return value - 2**32 if name == "rank" and value >= 2**31 else value

    return " ".join(f"{name}={shown(name, value)}" for name, value in fields.items())


def world_rank(comm, peer):
    return MEMBERS[comm][peer] if peer < len(MEMBERS.get(comm, [])) else -1


def communicator(comm):
    return f"communicator={IDS.index(comm) if comm in IDS else -1}"


def path_to(context):
    return path_to(PARENTS[context]) + [context] if context in PARENTS else []


def reading(kind, value):
    if kind == lib.TYPE_DOUBLE:
        return value.floating_point
    return value.signed_int if kind == lib.TYPE_INT64 else value.unsigned_int


class Listing:
    """The `rows` of one rank, and how many records it `skipped`."""

    def __init__(self, rank):
        self.rank = rank
        self.rows = []
        self.skipped = 0
        self.time = 0
        self.stack = []

    def add(self, kind, detail=""):
        self.rows.append((self.rank, self.time, kind, detail))

    def move_to(self, context, fresh):
        wanted = path_to(context)
        kept = max(len(wanted) - fresh, 0)
        while self.stack != wanted[:min(len(self.stack), kept)]:
            self.add("leave", f"r{self.stack.pop()}")
        for region in wanted[len(self.stack):]:
            self.add("enter", f"r{region}")
        self.stack = wanted

    def add_message(self, kind, peer, comm, tag, size, request=2**64 - 1):
        detail = f"peer={world_rank(comm, peer)} tag={tag} bytes={size} {communicator(comm)}"
        self.add(kind, detail + (f" request={request}" if request != 2**64 - 1 else ""))

    def add_collective(self, operation, comm, root, sent, received):
        root = self.rank if root == NONE - 1 else world_rank(comm, root)
        self.add("collective-end", f"operation={operation} root={root} sent={sent} "
                                   f"received={received} {communicator(comm)}")

    def add_operation(self, kind, names, fields):
        given = dict(zip(names.split(), fields))
        if "communicator" in given:
            root = given["rank"]
            given["rank"] = (self.rank if root == NONE - 1
                             else world_rank(given["communicator"], root))
        place = "window" if "window" in given else "communicator"
        defaults = {place: None, "rank": -1, "type": 0, "sent": 0, "received": 0}
        self.add(kind, describe(defaults | ({} if "level" in given else {"id": 0}) | given))

    def add_metric(self, metric, kinds, values):
        members = METRIC_MEMBERS.get(metric, [])
        for member, kind, value in zip(members, kinds, values):
            self.add("user-event", f"m{member} = {float(reading(kind, value))}")
        self.skipped += len(values) > len(members)

    def take(self, name, time, fields):
        self.time = time
        fields = [getattr(field, "value", field) for field in fields]
        if name in ("Enter", "Leave") and fields[0] in IDS:
            self.add(name.lower(), f"r{fields[0]}")
        elif name in MESSAGES:
            self.add_message(MESSAGES[name], *fields)
        elif name in REQUESTS:
            self.add(REQUESTS[name], f"request={fields[0]}")
        elif name in PLAIN:
            self.add(PLAIN[name][0], describe(dict(zip(PLAIN[name][1].split(), fields))))
        elif name in OPERATIONS:
            self.add_operation(*OPERATIONS[name], fields)
        elif name in MARKERS:
            self.add("marker", MARKERS[name])
        elif name == "MeasurementOnOff":
            self.add("marker", "measurement-on" if fields[0] == 1 else "measurement-off")
        elif name == "MpiCollectiveBegin":
            self.add("collective-begin")
        elif name == "MpiCollectiveEnd":
            self.add_collective(*fields)
        elif name == "Metric":
            self.add_metric(*fields)
        elif name in ("CallingContextEnter", "CallingContextSample"):
            fresh = 0 if fields[1] in (0, NONE) else fields[1] - 1
            self.move_to(fields[0], max(fresh, name == "CallingContextEnter"))
        elif name == "CallingContextLeave" and fields[0] in IDS:
            self.move_to(PARENTS[fields[0]], 0)
        else:
            self.skipped += 1


def read_rank(reader, rank):
    def handler(name):
        return lambda _, time, position, state, attributes, *fields: (
            listing.take(name, time, fields))

    listing = Listing(rank)
    definitions = lib.Reader_GetDefReader(reader, rank)
    lib.Reader_ReadAllLocalDefinitions(reader, definitions)
    lib.Reader_CloseDefReader(reader, definitions)
    callbacks = lib.EvtReaderCallbacks_New()
    handlers = {name: handler(name) for name in [*ALL_RECORDS, "Unknown"]}  # must outlive the read
    for name, function in handlers.items():
        getattr(lib, f"EvtReaderCallbacks_Set{name}Callback")(callbacks, function)
    events = lib.Reader_GetEvtReader(reader, rank)
    lib.Reader_RegisterEvtCallbacks(reader, events, callbacks, None)
    lib.Reader_ReadAllLocalEvents(reader, events)
    lib.Reader_CloseEvtReader(reader, events)
    lib.EvtReaderCallbacks_Delete(callbacks)
    return listing


def read_with_libotf2(folder):
    """A Listing for each rank."""
    reader = lib.Reader_Open(str(folder / "traces.otf2"))
    lib.Reader_SetSerialCollectiveCallbacks(reader)
    for rank in range(RANKS):
        lib.Reader_SelectLocation(reader, rank)
    lib.Reader_OpenDefFiles(reader)
    lib.Reader_OpenEvtFiles(reader)
    listings = [read_rank(reader, rank) for rank in range(RANKS)]
    lib.Reader_Close(reader)
    return listings


def parse_dump(text):
    """Rows like those of a Listing."""
    rows = []
    for line in text.splitlines()[1:]:
        rank, _, ticks, _, kind, detail = line.split("\t")
        if kind == "user-event":
            name, value = detail.split(" = ")
            detail = f"{name} = {float(value)}"
        rows.append((int(rank), int(ticks), kind, detail))
    return rows
