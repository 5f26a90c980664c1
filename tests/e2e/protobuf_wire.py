"""Just enough of protobuf's wire format to look into Perfetto's files and replies."""


def read_varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def decode(data):
    """Field number -> its values: numbers, or bytes for messages, texts and eight-byte fields."""
    fields, at = {}, 0
    while at < len(data):
        key, at = read_varint(data, at)
        value, at = (8, at) if key & 7 == 1 else read_varint(data, at)
        if key & 7:
            value, at = data[at:at + value], at + value
        fields.setdefault(key >> 3, []).append(value)
    assert at == len(data), "the last field is cut"
    return fields


def varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value
