"""Signers are killed, or sent signals, at random moments. Nothing may be reused or stall.

The long run: python -m tests.schemes.keyfiles.stress 10000 [SCHEME ...]
"""

import itertools
import os
import random
import signal
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import pqoffline as pq

# One message for all, so that a token which is used twice gives the same signature twice.
MESSAGE = b"the same message"
FAMILIES = [
    "lazy-falcon-512:budget=40",
    "oo-falcon-512",
    "winternitz",
    "lms:height=5",
    "hss:levels=3,w=2",
    "oo-winternitz",
    "ml-dsa-44",
    "glp-1",
    "batch-lms:height=5",
]
# Under the key file's own patience, so that waiting for a lock that was never let go is a failure.
STALL_SECONDS = 45


def assert_nothing_reused(key, signatures):
    for signature in signatures:
        key.public_key().verify(signature, MESSAGE)
    _assert_distinct(key.scheme, signatures)
    if key.scheme.budget:
        assert len(signatures) <= key.scheme.budget - key.remaining


def _assert_distinct(scheme, signatures):
    assert len(set(signatures)) == len(signatures), "a token was used twice"
    assert len(signatures) <= (scheme.budget or len(signatures)), "the budget was passed"
    if scheme.name.startswith("batch-"):
        start = scheme.options["node_bytes"] + 2
        _assert_distinct(scheme.base, [scheme.split(s).shared[start:] for s in signatures])
    elif scheme.name.startswith("oo-"):
        signers = Counter(s[: scheme.short_term.public_key_bytes] for s in signatures)
        assert max(signers.values()) <= (scheme.short_term.budget or 1), "a key signed too often"
        _assert_nonces_differ([s[scheme._header_bytes :] for s in signatures])
    elif scheme.name == "lms":
        assert len({s[:4] for s in signatures}) == len(signatures), "a leaf signed twice"
    elif scheme.name == "hss":
        _assert_each_leaf_signs_one_message(scheme, signatures)
    else:
        _assert_nonces_differ(signatures)


def _assert_nonces_differ(signatures):
    """Falcon's nonce lies here, and so does most of another scheme's commitment or challenge."""
    assert len({s[1:41] for s in signatures}) == len(signatures), "a nonce was used twice"


def _assert_each_leaf_signs_one_message(scheme, signatures):
    """Every signature repeats the signed keys above it, and must repeat them byte for byte."""
    tree = pq.scheme("lms", **{name: scheme.options[name] for name in ("hash", "height", "w")})
    step, signed, bottom = tree.max_signature_bytes + tree.public_key_bytes, {}, set()
    for signature in signatures:
        *above, last = (signature[at : at + step] for at in range(4, len(signature), step))
        leaves = b""
        for signed_key in above:
            leaves += signed_key[:4]
            assert signed.setdefault(leaves, signed_key) == signed_key, "a parent signed twice"
        bottom.add(leaves + last[:4])
    assert len(bottom) == len(signatures), "a leaf signed twice"
    children = {signed_key[tree.max_signature_bytes :] for signed_key in signed.values()}
    assert len(children) == len(signed), "two leaves have one child"


class Signer:
    """One process. Its keys start in memory, and may move into numbered files that others share."""

    def __init__(self, name, folder, seed, *, stored):
        self.scheme, self.folder, self.stored = pq.scheme(name), folder, stored
        self.choices = random.Random(seed)
        self.log = os.open(folder / "log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.key = self.path = None
        self.signals, self.longest, self.may_interrupt = 0, 0.0, False
        self.kept = []  # as a notebook keeps its last traceback, and with it every frame

    def note(self, *words):
        os.write(self.log, f"\n{' '.join(words)} end".encode())  # a kill can cut it short

    def sign(self, key):
        """A signature counts as released once it is in the log."""
        signature = key.sign(MESSAGE)
        self.note("signed", key.public_key().to_bytes().hex(), signature.hex())

    def step(self):
        newer = self.path and self.path.with_stem(str(int(self.path.stem) + 1))
        if self.key is None or (newer and newer.exists()) or self.choices.random() < 0.005:
            self.next_key()
        try:
            self.interruptible(self.key.precompute, self.choices.choice([0, 0, 1, 3]))
            self.interruptible(self.sign, self.key)
        except pq.KeyExhausted:
            self.next_key()

    def next_key(self):
        """The newest file, unless this signer has had it. Then a new key, which may move."""
        while True:
            number = _newest(self.folder)
            path = self.folder / f"{number}.key"
            if number and path != self.path:
                self.path = path
                for _ in range(10):
                    with suppress(pq.InvalidKey, FileNotFoundError):  # not saved yet, or ever
                        self.key = pq.open_key(path)
                        return
                    time.sleep(0.001)
            self.key = key = self.scheme.generate()
            if not self.stored:
                return
            with suppress(pq.KeyExhausted):
                key.precompute(2)
                if self.scheme.budget != 1:
                    self.sign(key)
            path = self.folder / f"{number + 1}.key"
            with suppress(FileExistsError):
                if self.interruptible(key.save, path):
                    self.note("saved", path.name)
            with suppress(pq.KeyUnavailable, pq.KeyExhausted):  # unless the key stayed, it refuses
                self.sign(key)

    def interruptible(self, call, argument):
        start = time.monotonic()
        try:
            try:
                self.may_interrupt = True
                call(argument)
            finally:
                self.may_interrupt = False
        except KeyboardInterrupt as interruption:
            self.kept.append(interruption)
            return False
        finally:
            self.longest = max(self.longest, time.monotonic() - start)
        return True

    def on_signal(self, *_):
        self.signals += 1
        key, path = self.key, self.path
        choice = self.choices.randrange(8 if self.stored else 6)
        try:
            if choice == 0 and self.may_interrupt:
                raise KeyboardInterrupt
            if choice == 1:
                assert repr(key)
            elif choice == 2:
                assert key.ready >= 0 and (key.remaining or 0) >= 0
            elif choice == 3:
                key.precompute(1)
            elif choice in (4, 5):
                self.sign(key)
            elif choice == 6:
                with suppress(FileNotFoundError):
                    path.open("rb").close()  # this drops SQLite's own locks
                time.sleep(0.01)  # long enough for the other process to take advantage
            elif choice == 7:
                with suppress(pq.InvalidKey, FileNotFoundError):
                    self.sign(pq.open_key(path))
        except (pq.KeyUnavailable, pq.KeyExhausted):
            pass
        finally:
            self.arm()

    def arm(self):
        signal.setitimer(signal.ITIMER_REAL, 10 ** self.choices.uniform(-4.7, -2.3))

    def until_signalled(self, count):
        def second_thread():
            while self.signals < count:
                with suppress(pq.KeyExhausted):
                    key = self.key
                    key.precompute(1)
                    self.sign(key)
                time.sleep(0)

        self.next_key()
        threading.excepthook = lambda failure: _fail(failure.exc_value)
        rival = threading.Thread(target=(lambda: None) if self.stored else second_thread)
        rival.start()
        signal.signal(signal.SIGALRM, self.on_signal)
        self.arm()
        while self.signals < count:
            self.step()
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        rival.join()
        self.note("longest", str(self.longest))

    def for_ever(self):
        while True:
            self.step()


def _fail(error):
    traceback.print_exception(error)
    os._exit(1)


def _start(work):
    if pid := os.fork():
        return pid
    try:
        work()
    except BaseException as error:
        _fail(error)
    os._exit(0)


def _status(pid, options=0):
    ended, status = os.waitpid(pid, options)
    return os.waitstatus_to_exitcode(status) if ended else None


def _released(folder):
    log = folder / "log"
    return log.stat().st_size if log.exists() else 0


def _newest(folder):
    return max((int(path.stem) for path in folder.glob("*.key")), default=0)


def kills(name, folder, count):
    """Kill one of two processes, or both, `count` times. Gives a tally."""
    choices, seeds, tally = random.Random(1), itertools.count(), Counter()

    def start():
        seed = next(seeds)
        return _start(lambda: Signer(name, folder, seed, stored=True).for_ever())

    def kill(pids):
        for pid in pids:
            os.kill(pid, signal.SIGKILL)
        assert [_status(pid) for pid in pids] == [-signal.SIGKILL] * len(pids), "a signer failed"

    def wait_for_a_signature():
        before, deadline = _released(folder), time.monotonic() + STALL_SECONDS
        while _released(folder) == before:
            assert time.monotonic() < deadline, "the signers have stalled"
            time.sleep(0.001)

    running = [start(), start()]
    try:
        while tally["kills"] < count:
            wait_for_a_signature()
            time.sleep(choices.uniform(0, 0.015))
            choices.shuffle(running)
            # Killing both at once is sure to hit whichever has the file.
            victims = [running.pop() for _ in range(2 if choices.random() < 0.25 else 1)]
            kill(victims)
            tally["kills"] += len(victims)
            journal = folder / f"{_newest(folder)}.key-journal"
            tally["left a transaction half done"] += not running and journal.exists()
            running += [start() for _ in victims]
        wait_for_a_signature()
    finally:
        kill(running)
    return tally + _audit(name, folder)


def signals(name, folder, count, *, stored):
    """Two processes on one file, or two threads on a key in memory, get `count` signals in all."""
    seeds = range(2 if stored else 1)
    each = -(-count // len(seeds))
    running = [
        _start(lambda seed=seed: Signer(name, folder, seed, stored=stored).until_signalled(each))
        for seed in seeds
    ]
    try:
        progress, since = 0, time.monotonic()
        while running:
            time.sleep(0.02)
            if (status := _status(running[-1], os.WNOHANG)) is not None:
                running.pop()
                assert status == 0, "a signer failed"
            if progress != (progress := _released(folder)):
                since = time.monotonic()
            assert time.monotonic() - since < STALL_SECONDS, "the signers have stalled"
    finally:
        for pid in running:
            os.kill(pid, signal.SIGKILL)
            _status(pid)
    return Counter(signals=each * len(seeds)) + _audit(name, folder)


def _audit(name, folder):
    scheme, signed, saved, longest = pq.scheme(name), defaultdict(list), set(), 0.0
    for line in (folder / "log").read_text().split("\n"):
        match line.split():
            case "signed", public, signature, "end":
                signed[bytes.fromhex(public)].append(bytes.fromhex(signature))
            case "saved", file_name, "end":
                saved.add(file_name)
            case "longest", seconds, "end":
                longest = max(longest, float(seconds))
    assert longest < STALL_SECONDS, "a signer has stalled"
    for path in folder.glob("*.key"):
        try:
            key = pq.open_key(path)
        except pq.InvalidKey:
            assert path.name not in saved, "a saved key was lost"
            continue
        key.check()
        # What the file would give next must be new too.
        signatures = signed[key.public_key().to_bytes()]
        with suppress(pq.KeyExhausted):
            for _ in range(2):
                signatures.append(key.sign(MESSAGE))
        assert_nothing_reused(key, signatures)
    for encoded, signatures in signed.items():
        public = scheme.load_public_key(encoded)
        for signature in signatures:
            public.verify(signature, MESSAGE)
        _assert_distinct(scheme, signatures)
    return Counter({"signatures": sum(map(len, signed.values())), "longest ms": 1000 * longest})


def main(count, names):
    warnings.simplefilter("ignore", pq.BrokenSchemeWarning)
    each = -(-count // len(names))
    runs = {
        "killed": lambda name, folder: kills(name, folder, each),
        "signalled in a file": lambda name, folder: signals(name, folder, each, stored=True),
        "signalled in memory": lambda name, folder: signals(name, folder, each, stored=False),
    }
    for (title, run), name in itertools.product(runs.items(), names):
        with tempfile.TemporaryDirectory() as scratch:
            tally = run(name, Path(scratch))
        print(f"{name}, {title}:", ", ".join(f"{n:,.0f} {what}" for what, n in tally.items()))
    print("Nothing was reused, and nobody stalled.")


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:] or FAMILIES)
