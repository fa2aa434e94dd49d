"""The stored formats, written again from docs/formats.md, to check the program's files and to forge some."""
import base64
import re
import struct

STATEMENT = ["tag", "scheme", "fingerprint", "nonce", "signer", "counter", "kind", "hash", "digest", "size",
             "claims"]
NUMBERS = {"counter", "size"}


def pack(*fields):
    """An int is a u64, and bytes are a str()."""
    return b"".join(struct.pack(">Q", field) if isinstance(field, int)
                    else struct.pack(">I", len(field)) + field
                    for field in fields)


def unpack(data, numbers=()):
    """All the fields. Those at the positions in `numbers` are u64."""
    fields = []
    while data:
        if len(fields) in numbers:
            fields.append(struct.unpack(">Q", data[:8])[0])
            data = data[8:]
        else:
            end = 4 + struct.unpack(">I", data[:4])[0]
            assert end <= len(data)
            fields.append(data[4:end])
            data = data[end:]
    return fields


def statement_of(signature):
    numbers = [STATEMENT.index(name) for name in NUMBERS]
    return dict(zip(STATEMENT, unpack(unpack(signature)[1], numbers), strict=True))


def blocks(path):
    bodies = re.findall(r"-----BEGIN [A-Z ]+-----\n(.*?)-----END", path.read_text(), re.DOTALL)
    return [base64.b64decode(body) for body in bodies]


def block(path):
    [only] = blocks(path)
    return only


def pem(label, *bodies):
    return "".join(f"-----BEGIN RAINBOW {label}-----\n{base64.encodebytes(body).decode()}"
                   f"-----END RAINBOW {label}-----\n" for body in bodies)


def rewrite(path, change, numbers=()):
    """Lets `change` alter the list of fields in a file's one block."""
    label = re.findall("BEGIN RAINBOW ([A-Z ]+)", path.read_text())[0]
    fields = unpack(block(path), numbers)
    change(fields)
    path.write_text(pem(label, pack(*fields)))


def replace_field(path, index, value, numbers=()):
    rewrite(path, lambda fields: fields.__setitem__(index, value), numbers)
