"""Writes small files that unpack to gigabytes into the working directory."""

import ctypes
import gzip
import json
import struct

zstd = ctypes.CDLL("libzstd.so.1")
zstd.ZSTD_compress.restype = ctypes.c_size_t
xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
xxh3.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
xxh3.restype = ctypes.c_uint64
MIB = 1 << 20


def frame(data):
    out = ctypes.create_string_buffer(len(data) + 1000)
    size = zstd.ZSTD_compress(out, ctypes.c_size_t(len(out)), data, ctypes.c_size_t(len(data)), 1)
    return out.raw[:size]


def frame_of_zeros(size):
    """Written by hand, as blocks that each repeat one byte."""
    block = 1 << 17
    heads = [block << 3 | 2] * (size // block - 1) + [block << 3 | 3]
    blocks = b"".join(head.to_bytes(3, "little") + b"\0" for head in heads)
    return b"\x28\xb5\x2f\xfd\xc0\x38" + struct.pack("<Q", size) + blocks


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def sized(data):
    return varint(len(data)) + data


def write(name, data):
    with open(name, "wb") as file:
        file.write(data)


def trace(name, frames):
    heads = (struct.pack("<4I", 1, 0, len(f), xxh3(f, len(f), 1 << 32) % 2**32) for f in frames)
    write(name, b"\x89tacit-trace\1\0\0\0" + b"".join(h + f for h, f in zip(heads, frames)))


def summary(name, section):
    checksum = struct.pack("<Q", xxh3(section, len(section), 0))
    write(name, b"\x89tacit-shard\1\0\0\0" + checksum + sized(section))


def function(variables, loops=0):
    probes = [{"variables": [{"name": f"v{i}"} for i in range(variables)]}]
    probes += [{"kind": 1}, {"kind": 2}] + [{"kind": 3}] * loops
    return b"\0" + sized(frame(json.dumps({"signature": "f()", "probes": probes}).encode()))


def packed(piece):
    """Gzip members may follow each other."""
    return gzip.compress(piece * (4 * MIB // len(piece))) * 1000


ENTER = b"ppt f():::ENTER\nvariable x\nrep-type int\n\n"
VARIABLE = b"variable " + b"x" * 30 + b"\nrep-type int\n"
write("line.dtrace.gz", packed(b"x"))
write("blank.dtrace.gz", packed(b"\n"))
write("calls.dtrace.gz", gzip.compress(ENTER) + packed(b"f():::ENTER\nx\n1\n1\n\n"))
body = gzip.compress(VARIABLE * 10000 + b"\n")
points = (gzip.compress(b"ppt f%d\n" % i) + body for i in range(1000))
write("declarations.dtrace.gz", b"".join(points))

trace("chunk.trace", [frame_of_zeros(4096 * MIB)])
trace("calls.trace", [frame(function(200))] + [frame((b"\1" + bytes(200)) * 10000)] * 1000)
trace("functions.trace", [frame(function(5000) * 200)] * 1000)
trace("probes.trace", [frame(function(5000, loops=5000))])
trace("catalogue.trace", [frame(b"\x08" + sized(frame_of_zeros(64 * MIB)))] * 100)
trace("wide.trace", [frame(function(100000))])
summary("section.summary", frame_of_zeros(4096 * MIB))
summary("runs.summary", frame(b"\1\1\1\0" + varint(8 * MIB) + bytes(32 * MIB)))
