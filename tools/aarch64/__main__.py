"""Counts AArch64 instructions, in the portable build and with NEON: python -m tools.aarch64

These are counts, not times. Keys are prepared, a message has 32 bytes, and a count is the mean of
the same seeded runs in each build, whose signatures must be equal. It includes the C library's
copying and filling. The exit status is 1 if NEON takes over half the portable build's count.
"""

import argparse
import sys
from collections import Counter

from tools.aarch64.counts import COMPILER, LEVEL, ROWS, RUNS, count_rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", default=COMPILER, help="or clang")
    parser.add_argument("-O", dest="level", default=LEVEL, help="by default the extension's")
    parser.add_argument("--runs", type=int, default=RUNS)
    parser.add_argument("--profile", action="store_true", help="list the dearest functions too")
    options = parser.parse_args()
    rows = count_rows(options.compiler, options.level, options.runs)
    print(f"{'Instructions':32}{'Portable':>11}{'NEON':>11}{'':7}{'With SHA-3':>11}")
    worst = 0.0
    for (title, *_), counts in zip(ROWS, rows, strict=True):
        base, *tuned = (count.total() / options.runs for count in counts)
        cells = "".join(f"{mean:11,.0f}{mean / base:7.2f}" for mean in tuned)
        print(f"{title:32}{base:11,.0f}{cells}", flush=True)
        worst = max(worst, max(tuned) / base)
        for name, _ in sum(counts, Counter()).most_common(24 if options.profile else 0):
            first, second, third = (count[name] / options.runs for count in counts)
            print(f"  {name[:30]:30}{first:11,.0f}{second:11,.0f}{third:18,.0f}")
    return int(worst > 0.5)


if __name__ == "__main__":
    sys.exit(main())
