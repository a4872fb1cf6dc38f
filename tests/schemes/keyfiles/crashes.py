"""Four processes sign from one key file, and are killed at random moments.

The long run: python -m tests.schemes.keyfiles.crashes 200 [SCHEME]
"""

import os
import random
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

import pqoffline as pq

# One message for all, so that a token which is used twice gives the same signature twice.
MESSAGE = b"the same message"
PROCESSES = 4


def work(path, log, seed):
    """Never returns. A signature counts as released once it is in the log."""
    try:
        choices = random.Random(seed)
        with pq.open_key(path) as key, log.open("ab", buffering=0) as released:
            while True:
                key.precompute(choices.choice([0, 0, 1, 3]))
                released.write(key.sign(MESSAGE).hex().encode() + b"\n")
    except pq.KeyExhausted:
        signal.pause()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def kill(pid):
    os.kill(pid, signal.SIGKILL)
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == -signal.SIGKILL, "a signer failed"


def run(scheme, folder, kills):
    """Returns the signatures released, and how many kills left a transaction half done."""
    path, choices, hot = folder / "key", random.Random(1), 0
    pq.scheme(scheme).generate().save(path)

    def start(number):
        return os.fork() or work(path, folder / f"{number}.log", number)

    running = [start(number) for number in range(PROCESSES)]
    try:
        for number in range(PROCESSES, PROCESSES + kills):
            time.sleep(choices.uniform(0, 0.06))
            # Killing all of them at once is sure to hit whichever has the file.
            victims = PROCESSES if number % 4 == 0 else 1
            choices.shuffle(running)
            for pid in running[:victims]:
                os.kill(pid, signal.SIGKILL)
            for _ in range(victims):
                kill(running.pop(0))
            hot += victims == PROCESSES and (folder / "key-journal").exists()
            with pq.open_key(path) as key:
                key.check()
            running += [start(PROCESSES * number + each) for each in range(victims)]
    finally:
        for pid in running:
            kill(pid)
    lines = [line for log in folder.glob("*.log") for line in log.read_text().split("\n")[:-1]]
    signatures = [bytes.fromhex(line) for line in lines]
    with pq.open_key(path) as key:
        assert_nothing_reused(key, signatures)
    return signatures, hot


def assert_nothing_reused(key, signatures):
    scheme = key.scheme
    for signature in signatures:
        key.public_key().verify(signature, MESSAGE)
    assert len(set(signatures)) == len(signatures)
    if scheme.name.startswith("oo-"):
        signers = Counter(s[: scheme.short_term.public_key_bytes] for s in signatures)
        assert max(signers.values()) <= scheme.signatures_per_key
    if scheme.name == "lms":
        assert len({signature[:4] for signature in signatures}) == len(signatures)
    if scheme.budget:
        assert len(signatures) <= scheme.budget - key.remaining


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        name = sys.argv[2] if len(sys.argv) > 2 else "oo-falcon-512"
        made, torn = run(name, Path(scratch), int(sys.argv[1]))
    print(f"{len(made)} signatures, none reusing anything; {torn} kills left a journal behind")
