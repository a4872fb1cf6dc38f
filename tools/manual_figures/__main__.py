"""Rewrites the manual's figures, and the README's picture.

Name parts of docs/records/ to measure them again first, and keep the cores idle.
"""

import argparse
from pathlib import Path

import pqoffline as pq
from tools.manual_figures.pages import pages
from tools.manual_figures.records import PARTS, ROOT, renew


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.manual_figures", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}, or all")
    parser.add_argument("--libcrypto", type=Path, help="for slh-dsa: that of the newest OpenSSL")
    options = parser.parse_args()
    if unknown := set(options.parts) - {*PARTS, "all"}:
        parser.error(f"cannot measure {min(unknown)}: choose from {', '.join(PARTS)}, or all")
    parts = [part for part in PARTS if {part, "all"} & set(options.parts)]
    if "slh-dsa" in parts and not (options.libcrypto and options.libcrypto.is_file()):
        parser.error("slh-dsa needs --libcrypto FILE, the shared library of OpenSSL 3.5 or later")
    for part in parts:
        renew(part, options.libcrypto)
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
    picture = pq.reproduce("lazy-falcon", results="reference").figures["headline"]
    picture.savefig(ROOT / "docs" / "headline.png", dpi=100)


if __name__ == "__main__":
    main()
