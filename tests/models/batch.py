"""Both batch formats, straight from docs/formats.md. Each gives the statement and the heads."""

import hashlib


def word(value, size):
    return value.to_bytes(size, "big")


def paths(levels, positions):
    return [
        b"".join(level[(position >> height) ^ 1] for height, level in enumerate(levels[:-1]))
        for position in positions
    ]


def tweakable(messages, randomness, n):
    identifier, *randomisers = (randomness[i : i + n] for i in range(0, len(randomness), n))

    def node(level, index, data):
        tweak = bytes([level > 0, level]) + word(index, 2)
        return hashlib.shake_256(identifier + tweak + data).digest(n)

    levels = [[node(0, i, randomisers[i] + message) for i, message in enumerate(messages)]]
    while len(below := levels[-1]) > 1:
        below += [bytes(n)] * (len(below) % 2)
        pairs = zip(below[::2], below[1::2], strict=True)
        levels.append([node(len(levels), j, left + right) for j, (left, right) in enumerate(pairs)])
    count = word(len(messages), 2)
    statement = b"pqoffline batch v1\0\1" + bytes([n]) + identifier + levels[-1][0] + count
    return statement, [
        identifier + count + word(i, 2) + randomisers[i] + path
        for i, path in enumerate(paths(levels, range(len(messages))))
    ]


def ietf_leaf(message):
    return hashlib.sha256(b"\0" + message).digest()


def ietf_statement(root, code_point):
    return b" " * 64 + b"TLS batch signature\0" + word(code_point, 2) + root


def ietf(messages, randomness, code_point, base_bytes):
    levels = [[]]
    for i, message in enumerate(messages):
        levels[0] += [ietf_leaf(message), randomness[32 * i : 32 * i + 32]]
    while len(below := levels[-1]) > 1:
        below += below[: len(below) % 2]
        pairs = zip(below[::2], below[1::2], strict=True)
        levels.append([hashlib.sha256(b"\1" + left + right).digest() for left, right in pairs])
    return ietf_statement(levels[-1][0], code_point), [
        word(2 * i, 4) + word(len(path), 2) + path + word(base_bytes, 2)
        for i, path in enumerate(paths(levels, range(0, 2 * len(messages), 2)))
    ]
