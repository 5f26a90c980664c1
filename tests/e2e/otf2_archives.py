"""Random OTF2 archives with every kind of record, written by libotf2 or byte by byte."""
import inspect
import random

import _otf2 as lib

CHUNK_BYTES = 1 << 18
RANKS = 6
NONE = 2**32 - 1
START = 2**60  # too large for a double to hold each tick

# The same few ids serve for regions, communicators, windows, metrics and calling contexts.
IDS = [0, 1, 2, 3, 4, 5, 300, 70_000, 2**31 + 1]
PARENTS = dict(zip(IDS, [NONE, 0, 1, 1, 0, NONE, 5, 300, 2]))
MEMBERS = {id: random.Random(id).sample(range(RANKS), 4) for id in IDS}
METRIC_MEMBERS = {id: range(place, 255 if id == 300 else place + 3) for place, id in enumerate(IDS)}
METRIC_MEMBERS[0] = range(255)

# Name -> type and fields. Packed in 32 bits: i an id, r a rank, u any number. Packed in 64 bits: U.
# Not packed: b a byte, t a time.
LAYOUTS = {
    "BufferFlush": (10, "t"), "MeasurementOnOff": (11, "b"),
    "Enter": (12, "i"), "Leave": (13, "i"),
    "MpiSend": (14, "riuU"), "MpiIsend": (15, "riuUU"),
    "MpiRecv": (18, "riuU"), "MpiIrecv": (19, "riuUU"),
    "MpiIsendComplete": (16, "U"), "MpiIrecvRequest": (17, "U"),
    "MpiRequestTest": (20, "U"), "MpiRequestCancelled": (21, "U"),
    "MpiCollectiveBegin": (22, ""), "MpiCollectiveEnd": (23, "birUU"),
    "OmpFork": (24, "u"), "OmpJoin": (25, ""), "OmpTaskCreate": (28, "U"),
    "OmpTaskSwitch": (29, "U"), "OmpTaskComplete": (30, "U"),
    "Metric": (31, "i"),  # and a list of types and values
    "RmaWinCreate": (35, "i"), "RmaWinDestroy": (36, "i"),
    "RmaCollectiveBegin": (37, ""), "RmaCollectiveEnd": (38, "buirUU"),
    "RmaGroupSync": (39, "uii"), "RmaRequestLock": (40, "irUb"), "RmaAcquireLock": (41, "irUb"),
    "RmaTryLock": (42, "irUb"), "RmaReleaseLock": (43, "irU"), "RmaSync": (44, "irb"),
    "RmaWaitChange": (45, "i"), "RmaPut": (46, "irUU"), "RmaGet": (47, "irUU"),
    "RmaAtomic": (48, "irbUUU"), "RmaOpCompleteBlocking": (49, "iU"),
    "RmaOpCompleteNonBlocking": (50, "iU"), "RmaOpTest": (51, "iU"),
    "RmaOpCompleteRemote": (52, "iU"),
    "ThreadFork": (53, "bu"), "ThreadJoin": (54, "b"),
    "ThreadTeamBegin": (55, "i"), "ThreadTeamEnd": (56, "i"),
    "ThreadAcquireLock": (57, "buu"), "ThreadReleaseLock": (58, "buu"),
    "ThreadTaskCreate": (59, "iru"), "ThreadTaskSwitch": (60, "iru"),
    "ThreadTaskComplete": (61, "iru"),
    "CallingContextEnter": (66, "ir"), "CallingContextLeave": (67, "i"),
    "CallingContextSample": (68, "iru"),
    "ProgramBegin": (83, "u"),  # and a list of arguments
    "ProgramEnd": (84, "U"),
    "NonBlockingCollectiveRequest": (85, "U"), "NonBlockingCollectiveComplete": (86, "birUUU"),
}
WITHOUT_LENGTH = {12, 13, 16, 17, 20, 21, 24, 28, 29, 30}


def list_records():
    """Name -> number of fields, for all that this libotf2 can write."""
    records = {}
    for name, function in vars(lib).items():
        if name.startswith("EvtWriter_"):
            parameters = list(inspect.signature(function).parameters)
            if parameters[1:3] == ["attributeList", "time"]:
                records[name.removeprefix("EvtWriter_")] = len(parameters) - 3
    return records


ALL_RECORDS = list_records()


def random_number(generator, bits):
    """Of any packed size, and at times the one that means undefined."""
    size = generator.randrange(0, bits + 9, 8)
    return generator.getrandbits(size) if size <= bits else 2**bits - 1


def random_field(generator, letter, time):
    if letter == "i":
        return generator.choice(IDS) if generator.random() < 0.95 else random_number(generator, 32)
    if letter == "r":
        return generator.choice([0, 1, 2, 3, 4, NONE, NONE - 1])
    if letter == "t":
        return time + generator.randrange(20_000)
    if letter == "b":
        return generator.randrange(4)
    return random_number(generator, 32 if letter == "u" else 64)


def random_records(generator, count, names, longest_list=20_000):
    """Each is a name, a time and fields."""
    time = START
    for _ in range(count):
        time += generator.choice([0, 1, generator.randrange(1000)])
        name = generator.choice(names if generator.random() < 0.6 else ["Enter", "Leave"])
        letters = LAYOUTS[name][1] if name in LAYOUTS else "U" * ALL_RECORDS[name]
        fields = [random_field(generator, letter, time) for letter in letters]
        length = generator.choice([0, 1, 3, 3, 3, 3, 60, longest_list])
        if name == "Metric":
            fields.append([(generator.choice([lib.TYPE_UINT64, lib.TYPE_INT64, lib.TYPE_DOUBLE]),
                            random_number(generator, 64)) for _ in range(min(length, 255))])
        elif name == "ProgramBegin":
            fields.append([generator.getrandbits(32)] * length)
        yield name, time, fields


def write_record(writer, attributes, name, time, fields):
    if name == "Metric":
        fields = [fields[0], [kind for kind, _ in fields[1]],
                  [lib.MetricValue(unsigned_int=bits) for _, bits in fields[1]]]
    getattr(lib, f"EvtWriter_{name}")(writer, attributes, time, *fields)


def write_events(writer, generator, count):
    attributes = lib.AttributeList_New()  # which each record empties
    lib.EvtWriter_StoreRewindPoint(writer, 0)
    for record in random_records(generator, count, list(ALL_RECORDS)):
        if generator.random() < 0.01:
            lib.EvtWriter_StoreRewindPoint(writer, 0)
        elif generator.random() < 0.002:
            lib.EvtWriter_Rewind(writer, 0)
        for id in range(generator.choice([0] * 20 + [1, 2, 40])):
            value = lib.AttributeValue(uint64=random_number(generator, 64))
            lib.AttributeList_AddAttribute(attributes, id, lib.TYPE_UINT64, value)
        write_record(writer, attributes, *record)
    lib.AttributeList_Delete(attributes)


def write_mappings(writer, generator, mode):
    for kind in (lib.MAPPING_REGION, lib.MAPPING_COMM, lib.MAPPING_METRIC,
                 lib.MAPPING_CALLING_CONTEXT, lib.MAPPING_STRING, lib.MAPPING_RMA_WIN,
                 lib.MAPPING_GROUP):
        table = lib.IdMap_Create(mode, 8)
        for id in range(5) if mode == lib.ID_MAP_DENSE else generator.sample(IDS + [NONE], 6):
            lib.IdMap_AddIdPair(table, id, generator.choice(IDS + [NONE]))
        lib.DefWriter_WriteMappingTable(writer, kind, table)
        lib.IdMap_Free(table)


def write_clock_offsets(writer, generator, count, span):
    if count == 2:  # a slope of one half, so that every other time is a tie
        pairs = [(START + span // 2, -7), (START + span // 2 + 2000, 993)]
    else:
        times = sorted(generator.sample(range(START, START + span), count))
        pairs = [(time, generator.randrange(-10**9, 10**9)) for time in times]
    for time, offset in pairs:
        lib.DefWriter_WriteClockOffset(writer, time, offset, 0)


def write_global_definitions(writer):
    strings = []

    def string(text):
        lib.GlobalDefWriter_WriteString(writer, len(strings), text)
        strings.append(text)
        return len(strings) - 1

    blank = string("")
    lib.GlobalDefWriter_WriteClockProperties(writer, 10**9, START - 10**15, 2 * 10**15, 0)
    lib.GlobalDefWriter_WriteSystemTreeNode(writer, 0, blank, blank, NONE)
    for rank in range(RANKS):
        lib.GlobalDefWriter_WriteLocationGroup(
            writer, rank, blank, lib.LOCATION_GROUP_TYPE_PROCESS, 0, NONE)
        lib.GlobalDefWriter_WriteLocation(
            writer, rank, blank, lib.LOCATION_TYPE_CPU_THREAD, 0, rank)
    for member in range(255):
        lib.GlobalDefWriter_WriteMetricMember(
            writer, member, string(f"m{member}"), blank, lib.METRIC_TYPE_OTHER,
            lib.METRIC_ABSOLUTE_POINT, lib.TYPE_DOUBLE, lib.BASE_DECIMAL, 0, blank)
    lib.GlobalDefWriter_WriteGroup(
        writer, 0, blank, lib.GROUP_TYPE_COMM_LOCATIONS, lib.PARADIGM_MPI, 0, list(range(RANKS)))
    for group, id in enumerate(IDS, 1):
        lib.GlobalDefWriter_WriteRegion(
            writer, id, string(f"r{id}"), blank, blank, lib.REGION_ROLE_FUNCTION,
            lib.PARADIGM_USER, 0, blank, 0, 0)
        lib.GlobalDefWriter_WriteCallingContext(writer, id, id, NONE, PARENTS[id])
        lib.GlobalDefWriter_WriteGroup(
            writer, group, blank, lib.GROUP_TYPE_COMM_GROUP, lib.PARADIGM_MPI, 0, MEMBERS[id])
        lib.GlobalDefWriter_WriteComm(writer, id, blank, group, NONE, 0)
        lib.GlobalDefWriter_WriteRmaWin(writer, id, blank, id, 0)
        lib.GlobalDefWriter_WriteMetricClass(
            writer, id, list(METRIC_MEMBERS[id]), lib.METRIC_ASYNCHRONOUS, lib.RECORDER_KIND_CPU)


def write_archive(folder, seed, count, chunk_bytes=CHUNK_BYTES):
    """With `count` records for each rank. The ranks differ in their mappings and clock offsets."""
    generator = random.Random(seed)
    archive = lib.Archive_Open(str(folder), "traces", lib.FILEMODE_WRITE, chunk_bytes, CHUNK_BYTES,
                               lib.SUBSTRATE_POSIX, lib.COMPRESSION_NONE)
    flushing = lib.FlushCallbacks(pre_flush=lambda *_: lib.FLUSH, post_flush=None)
    lib.Archive_SetFlushCallbacks(archive, flushing, None)
    lib.Archive_SetSerialCollectiveCallbacks(archive)
    lib.Archive_OpenEvtFiles(archive)
    lib.Archive_OpenDefFiles(archive)
    for rank, offset_count in zip(range(RANKS), [0, 5, 2, 1, 40, 0]):
        events = lib.Archive_GetEvtWriter(archive, rank)
        write_events(events, generator, count)
        lib.Archive_CloseEvtWriter(archive, events)
        definitions = lib.Archive_GetDefWriter(archive, rank)
        if rank % 3:
            write_mappings(definitions, generator,
                           lib.ID_MAP_SPARSE if rank % 3 == 1 else lib.ID_MAP_DENSE)
        write_clock_offsets(definitions, generator, offset_count, 150 * count)
        lib.Archive_CloseDefWriter(archive, definitions)
    lib.Archive_CloseEvtFiles(archive)
    lib.Archive_CloseDefFiles(archive)
    write_global_definitions(lib.Archive_GetGlobalDefWriter(archive))
    lib.Archive_Close(archive)


def encode_field(letter, value, order):
    if letter in "bt":
        return value.to_bytes(1 if letter == "b" else 8, order)
    if value == (2**64 - 1 if letter == "U" else NONE):
        return b"\xff"
    size = (value.bit_length() + 7) // 8
    return bytes([size]) + value.to_bytes(size, order)


def frame(kind, content, order):
    if kind in WITHOUT_LENGTH:
        return bytes([kind]) + content
    if len(content) < 255:
        return bytes([kind, len(content)]) + content
    return bytes([kind, 255]) + len(content).to_bytes(8, order) + content


def encode_record(name, time, fields, order, extra=b""):
    """`extra` stands for the fields of a later version."""
    kind, letters = LAYOUTS[name]
    pairs = list(zip(letters, fields))
    if name == "Metric":
        pairs.append(("b", len(fields[1])))
        for value_type, bits in fields[1]:
            pairs += [("b", value_type.value), ("U", bits)]
    elif name == "ProgramBegin":
        pairs += [("u", number) for number in [len(fields[1]), *fields[1]]]
    content = b"".join(encode_field(letter, value, order) for letter, value in pairs)
    if kind not in WITHOUT_LENGTH:
        content += extra
    return b"\x05" + time.to_bytes(8, order) + frame(kind, content, order)


def encode_file(records, order):
    """Puts encoded records into chunks."""
    def header(first, last):
        mark = b"\x42" if order == "little" else b"\x23"
        return b"\x03" + mark + first.to_bytes(8, order) + last.to_bytes(8, order)

    data, chunk, first = b"", bytearray(), 1
    for number, record in enumerate(records, 1):
        if len(chunk) + len(record) > CHUNK_BYTES - 20:
            data += (header(first, number - 1) + chunk).ljust(CHUNK_BYTES, b"\0")
            chunk, first = bytearray(), number
        chunk += record
    return data + header(first, len(records)) + chunk + b"\x02\x01"


def sample_file(order):
    """A short event file with each record of LAYOUTS."""
    records = random_records(random.Random(order), 300, list(LAYOUTS), longest_list=60)
    return encode_file([encode_record(*record, order) for record in records], order)
