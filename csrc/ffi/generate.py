"""Write the cffi bindings and the build stamp. Usage: generate.py OUT_DIR COMPILER FLAGS"""

import io
import json
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import cffi

CSRC = Path(__file__).resolve().parents[1]
CHECKOUT = CSRC.parent

# In the order of their dependencies.
PUBLIC_HEADERS = [
    "core",
    "shake",
    "falcon_keygen_workspace",
    "falcon",
    "falcon_small",
    "lazy_falcon",
    "mldsa",
    "sha256",
    "sphincs",
    "winternitz",
    "hss",
    "glp",
    "rainbow",
    "gemss",
    "batch",
    "stream",
    "scheme",
    "online_offline",
]


# Of the headers in python/, which cffi cannot read.
DIRECT = """
void pqo_ffi_export_lazy_sign(void *, void *);
void pqo_ffi_export_schemes(void *, void *);
"""


def declarations(header: Path) -> str:
    """Return a header as cffi reads it: the compiler supplies macro values and array sizes."""
    text = re.sub(r"/\*.*?\*/", "", header.read_text(encoding="utf-8"), flags=re.DOTALL)
    text = re.sub(r"#ifdef __cplusplus\n.*\n", "", text)
    macros = re.findall(r"^#define (PQO_\w+) +\S", text, flags=re.MULTILINE)
    text = re.sub(r"^#.*", "", text, flags=re.MULTILINE)
    text = re.sub(r"\[[^]]*PQO_[^]]*\](?=[^()]*\))", "[]", text)  # parameters
    text = re.sub(r"\[[^]]*PQO_[^]]*\]", "[...]", text)  # fields
    text = re.sub(r"\[\d+\](?=\[\.\.\.)", "[...]", text)  # all of a field's sizes or none
    text = re.sub(r"^extern const pqo_(small_)?arithmetic .*", "", text, flags=re.MULTILINE)
    return "".join(f"#define {macro} ...\n" for macro in macros) + text


def bindings() -> str:
    headers = [CSRC / "include" / "pqoffline" / f"{name}.h" for name in PUBLIC_HEADERS]
    headers.append(CSRC / "schemes" / "winternitz" / "layout.h")
    headers += sorted((CSRC / "ffi").glob("*.h"))
    builder = cffi.FFI()
    builder.cdef("\n".join(map(declarations, headers)) + DIRECT)
    headers += sorted((CSRC / "ffi" / "python").glob("*.h"))
    includes = "".join(f'#include "{header.relative_to(CSRC)}"\n' for header in headers)
    builder.set_source("pqoffline._core._native", includes)
    code = io.StringIO()
    builder.emit_c_code(code)  # type: ignore[arg-type]
    return code.getvalue()


def commit() -> str:
    if not (CHECKOUT / ".git").exists() or not shutil.which("git"):
        return ""
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return subprocess.run(
        describe, cwd=CHECKOUT, capture_output=True, text=True, check=False
    ).stdout.strip()


def stamp(compiler: str, flags: str) -> str:
    digest = runpy.run_path(str(CHECKOUT / "pqoffline/_core/source_digest.py"))["source_digest"]
    facts = {
        "compiler": compiler,
        "flags": flags,
        "source_digest": digest(CSRC),
        "commit": commit(),
    }
    return '#include "ffi/glue.h"\n' + "".join(
        f"const char *pqo_ffi_{name}(void) {{ return {json.dumps(value)}; }}\n"
        for name, value in facts.items()
    )


def main(out_dir: str, compiler: str, flags: str) -> None:
    for name, text in {"bindings.c": bindings(), "stamp.c": stamp(compiler, flags)}.items():
        path = Path(out_dir, name)
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
