"""A folder of C as a Scheme."""

import hashlib
import os
import shlex
from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any

from pqoffline._core.memory import check_key_length
from pqoffline.errors import InvalidOption, InvalidSignature
from pqoffline.schemes.base import PrivateKey, PublicKey, Scheme, Security
from pqoffline.schemes.c_source.folder import HOST, CSource, Defines, Paths, read_folder
from pqoffline.schemes.c_source.host_build import Sizes, read_sizes
from pqoffline.schemes.c_source.metering import metered
from pqoffline.schemes.c_source.program import Program, program_on_host
from pqoffline.schemes.c_source.worker import Draw
from pqoffline.schemes.messages import Message, whole
from pqoffline.schemes.options import Text, real_number

TIMEOUT_SECONDS = 60
_MAX_TIMEOUT_SECONDS = 1_000_000
# Records list them, so that two builds of one folder stay apart.
_OPTIONS = (
    Text("define", "format", "", omit_default=True),
    Text("flags", "run-time", "", omit_default=True),
)


def c_scheme(
    folder: str | os.PathLike[str],
    include: Paths = (),
    define: Defines = None,
    name: str | None = None,
    *,
    flags: str | Iterable[str] = (),
    sources: Paths = (),
    exclude: str | Iterable[str] = (),
    timeout: float = TIMEOUT_SECONDS,
    target: str = HOST,
) -> "CScheme":
    """The signature scheme in a folder of C and assembly, in NIST's, PQClean's or pqm4's form.

    The code runs with your rights, so name only a folder that you trust.

    NIST's form has crypto_sign_keypair, crypto_sign, crypto_sign_open and the three CRYPTO_ sizes,
    in api.h or else sign.h. PQClean's puts a namespace before those, and has crypto_sign_signature
    and crypto_sign_verify, with or without _ctx. pqm4's has size_t lengths, may take a context
    before the key, and may link to other folders' files.

    `include` is further folders of headers. `define` is macros, as in {"MODE": 3} or ["MODE=3"].
    `name` replaces the folder's in records and key files. `flags` go to the compiler after ours.
    `sources` is further files or folders to compile, and `exclude` is patterns of files' names to
    leave out. `timeout` is the seconds that one call may take. `target` is where the calls run: on
    the host, or on an emulated core such as "m4", which a folder with Arm assembly needs.

    By default the name is the folder's, or its parent's in a pqm4 or PQClean layout and for a
    folder such as ref, clean or m4f. A record's `implementation` is the folder's name, and its
    `options` have any `define` and `flags`. Two schemes that would give the same records are
    refused. The host's linker gets `flags` too, so they may have -lcrypto. The folder and each
    include folder may hold 20,000 files.

    On the host, the scheme has the operating system's randomness. What it prints is dropped, but
    for the last line on stderr before a crash.

    Raises InvalidOption if the folder holds no scheme, if its headers do not compile, or for an
    unknown target. The rest is compiled when it is first needed. A crash or an endless loop then
    raises SchemeFault.
    """
    seconds = real_number(timeout)
    if seconds is None or not 0 < seconds <= _MAX_TIMEOUT_SECONDS:
        raise InvalidOption(
            f"timeout must be seconds, over 0 and at most {_MAX_TIMEOUT_SECONDS:,}, not {timeout!r}"
        )
    if target != HOST:
        Scheme._builder_for_core(target)
    source = read_folder(folder, include, define, name, flags, sources, exclude)
    return CScheme(source, seconds, target)


class CScheme(Scheme):
    """What `c_scheme` gives. A private key's encoding is the secret key and then the public key."""

    security = Security("unknown", "Its security is not known, since it comes from a folder of C.")
    _only_operations = ("keygen", "sign_unprepared", "verify_unprepared", "public_key", "signature")

    def __init__(
        self, source: CSource, timeout: float = TIMEOUT_SECONDS, target: str = HOST
    ) -> None:
        options = {"define": shlex.join(source.defines), "flags": shlex.join(source.flags)}
        super().__init__(source.name, _OPTIONS, options)
        self.source, self.timeout, self.target = source, timeout, target
        self.implementation = source.implementation
        self.public_key_bytes, self.secret_key_bytes, self.max_signature_bytes = read_sizes(source)
        self.max_context_bytes = 255 if source.interface.detached in ("context", "_ctx") else 0
        self._c_parts = (self,)

    @cached_property
    def program(self) -> Program:
        """The build for the target. Raises InvalidOption for code that cannot run there."""
        build = program_on_host if self.target == HOST else Scheme._builder_for_core(self.target)
        program: Program = build(self.source, self.timeout)
        sizes = Sizes(self.public_key_bytes, self.secret_key_bytes, self.max_signature_bytes)
        if program.build.sizes != sizes:
            raise InvalidOption(f"the sizes in {self.source.folder} have changed: read it again")
        return program

    def rebuild(self) -> Program:
        """Take up any edits to the folder's files, as each benchmark does."""
        vars(self).pop("program", None)
        return self.program

    def _generate(self, draw: Draw | None = None) -> PrivateKey:
        keys = metered(partial(self.program.keypair, draw))
        return CPrivateKey(self, keys.secret_key, keys.output)

    def _derive(self, seed: bytes, used: int) -> PrivateKey:
        return self._generate(_stream_of(seed))

    def _load_public(self, data: bytes) -> PublicKey:
        check_key_length(f"a public key of {self.name}", data, self.public_key_bytes)
        return CPublicKey(self, data)

    def _load_private(self, data: bytes) -> PrivateKey:
        split = self.secret_key_bytes
        what = f"a private key of {self.name}, which is sk and then pk"
        check_key_length(what, data, split + self.public_key_bytes)
        return CPrivateKey(self, data[:split], data[split:])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "program"}

    def __str__(self) -> str:
        return self.source.title + super().__str__().removeprefix(self.name)


class CPublicKey(PublicKey):
    scheme: CScheme

    def __init__(self, scheme: CScheme, encoded: bytes) -> None:
        super().__init__(scheme)
        self._encoded = encoded

    def to_bytes(self) -> bytes:
        return self._encoded

    def _verify(self, signature: bytes, message: Message, context: bytes) -> None:
        if not 0 < len(signature) <= self.scheme.max_signature_bytes:
            raise InvalidSignature("invalid signature: it has the wrong length")
        accepts = self.scheme.program.accepts
        if not metered(partial(accepts, self._encoded, signature, whole(message), context)):
            raise InvalidSignature(
                "invalid signature: it does not match the message and the public key"
            )


class CPrivateKey(PrivateKey):
    scheme: CScheme

    def __init__(self, scheme: CScheme, secret_key: bytes, public_key: bytes) -> None:
        super().__init__(scheme)
        self._secret_key, self._public_key = secret_key, public_key

    def public_key(self) -> PublicKey:
        return CPublicKey(self.scheme, self._public_key)

    def to_bytes(self) -> bytes:
        return self._secret_key + self._public_key

    def _sign(self, message: Message, context: bytes) -> bytes:
        program, text = self.scheme.program, whole(message)
        return metered(
            partial(program.sign_detached, self._secret_key, text, context),
            lambda signature: program.check_detached(self._public_key, signature, text, context),
        )


def _stream_of(seed: bytes) -> Draw:
    """SHAKE256 of the seed, however the reads divide it."""
    state, made, used = hashlib.shake_256(seed), b"", 0

    def draw(length: int) -> bytes:
        nonlocal made, used
        if (used := used + length) > len(made):
            made = state.digest(2 * used)
        return made[used - length : used]

    return draw
