"""Runs compilers and linkers, with every object and program cached by its content."""

import hashlib
import os
import re
import subprocess
import tempfile
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path

from pqoffline.errors import DeviceError

# The folder that holds csrc/ and firmware/: the checkout, through a link, or a wheel's copies.
# `bench --against` names a commit's copy of it in this variable.
SOURCES_VARIABLE = "_PQOFFLINE_SOURCES"
_PACKAGED = (Path(__file__).parent / "targets" / "device" / "sources" / "csrc").resolve().parent
SOURCES = Path(os.environ.get(SOURCES_VARIABLE, _PACKAGED))
CSRC = SOURCES / "csrc"

# Any quoted file name, so that a header which a macro names is found too.
_FILE_NAME = re.compile(rb'["<]([\w./ -]+\.\w+)[">]')
_PATH_OPTION = re.compile(r"(?m)^-(?:I|iquote|isystem|idirafter|(include|imacros))\n?(.+)")
_LIBRARY_OPTION = re.compile(r"(?m)^-([Ll])\n?(.+)")
_QUOTED_SOURCE = re.compile(r" *\d* \| ")
_TOOL_SECONDS = 600


class BuildFailed(DeviceError):
    """A compiler or a linker refused its input. `output` is all that it printed."""

    def __init__(self, output: str) -> None:
        super().__init__(output)
        self.output = output

    def __str__(self) -> str:
        lines = [line for line in self.output.splitlines() if not _QUOTED_SOURCE.match(line)]
        causes = [line for line in lines if re.search("(?i)error|undefined|multiple def", line)]
        return f"the build failed: {'; '.join((causes or lines)[:3])}"


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("pqoffline") / "firmware"


def digest(*parts: str | bytes) -> str:
    hashes = (hashlib.sha256(p.encode() if isinstance(p, str) else p).digest() for p in parts)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:32]


@lru_cache(1024)  # each image has mostly the same sources
def named_files(text: bytes) -> tuple[str, ...]:
    """Whatever a source might include."""
    return tuple(name.decode() for name in _FILE_NAME.findall(text))


def named_libraries(options: Sequence[str]) -> list[Path]:
    """The archives, objects and libraries that options name, but for those of the system."""
    given = _LIBRARY_OPTION.findall("\n".join(options))
    folders = [Path(value) for letter, value in given if letter == "L"]
    names = [value for letter, value in given if letter == "l"]
    paths = [path for folder in folders for name in names for path in folder.glob(f"lib{name}.*")]
    paths += [Path(option) for option in options if option.endswith((".a", ".o", ".so"))]
    return sorted(filter(Path.is_file, paths))


class Includes:
    """Finds the files that sources might include, with these folders on the search path."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self.text = cache(Path.read_bytes)
        self._named_by = cache(self._find)
        self._file_in = cache(self._look_up)
        self._resolved = cache(lambda folder: Path(folder).resolve())

    def closure(self, *paths: Path) -> list[Path]:
        """The files, and all that they lead to."""
        found, seen = list(paths), set(paths)
        for path in found:  # grows as headers are found
            found += [header for header in self._named_by(path) if header not in seen]
            seen.update(self._named_by(path))
        return found

    def inputs(self, sources: Sequence[Path], options: Sequence[str]) -> list[Path]:
        """The closure of the sources, with what options such as -I and -include add to it."""
        text = "\n".join(options)
        given = _PATH_OPTION.findall(text)
        further = [Path(path).absolute() for is_file, path in given if not is_file]
        forced = [path for is_file, path in given if is_file]
        folders = [*further, *self._folders]
        names = [*named_files(text.encode()), *forced]
        named = [*(Path(x).absolute() for x in forced), *(f / x for x in names for f in folders)]
        finder = Includes(folders) if further else self
        return finder.closure(*sources, *filter(Path.is_file, named))

    def _find(self, path: Path) -> list[Path]:
        folders, names = [*map(str, (path.parent, *self._folders))], named_files(self.text(path))
        places = (self._file_in(folder, name) for name in names for folder in folders)
        return list(dict.fromkeys(filter(None, places)))

    def _look_up(self, folder: str, name: str) -> Path | None:
        # Most look-ups fail, and with pathlib they would take most of a cached build's time.
        if not os.path.isfile(path := os.path.join(folder, name)):  # noqa: PTH113, PTH118
            return None
        # A link to a file includes from the folder of the link, so only folders are resolved.
        parent, name = os.path.split(path)
        return self._resolved(parent) / name


def compile_all(
    sources: Iterable[Path],
    compiler: Sequence[str],
    version: str,
    options_of: Callable[[Path], Sequence[str]],
    folders: Sequence[Path],
    *,
    salt: str = "",
    needed: Callable[[Sequence[str], Mapping[Path, bytes]], Sequence[str]] = lambda x, _: x,
) -> list[Path]:
    """An object for each source. `salt` stands for any input that no source names.

    `needed` keeps those of a source's options that matter to the files that it might include.
    Raises BuildFailed.
    """
    includes = Includes(folders)

    def compile_one(source: Path) -> Path:
        options = options_of(source)
        inputs = includes.inputs([source], options)
        options = needed(options, {path: includes.text(path) for path in inputs})
        command = [*compiler, *options, *(f"-I{folder}" for folder in folders), "-c", str(source)]
        key = digest(version, salt, source.name, *options, *map(includes.text, inputs))
        return cached(f"{key}.o", lambda output: build_with(command, output))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(compile_one, [Path(source).absolute() for source in sources]))


def cached(name: str, build: Callable[[Path], object]) -> Path:
    """A file is built unless the digest that is kept beside it vouches for its name and content.

    Both enter the cache whole, by renaming, so processes can share the cache.
    """
    path = cache_folder() / name
    seal = path.with_name(f"{name}.digest")
    try:
        is_sound = seal.read_bytes() == digest(name, path.read_bytes()).encode()
    except OSError:
        is_sound = False
    if not is_sound:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                built, new_seal = Path(scratch, name), Path(scratch, seal.name)
                build(built)
                new_seal.write_bytes(digest(name, built.read_bytes()).encode())
                built.replace(path)
                new_seal.replace(seal)
        except OSError as error:
            raise DeviceError(
                f"cannot write to the build cache {path.parent} ({error.strerror}): "
                "set XDG_CACHE_HOME to a folder with room"
            ) from error
    return path


def build_with(command: Sequence[str | Path], output: Path) -> None:
    """Run a compiler or a linker. What it prints on success becomes a warning."""
    # zig's own cache would only hold a second copy of every object.
    scratch = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(output.parent))
    if remarks := run_tool([*command, "-o", output], scratch).strip():
        warnings.warn(remarks, RuntimeWarning, stacklevel=1)


def run_tool(command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> str:
    """All that the tool prints. Raises BuildFailed, or DeviceError if the tool cannot be run."""
    # With a base_dir, ccache follows a link to a source, which then gets another folder's headers.
    fixed = {"LC_ALL": "C", "CCACHE_DISABLE": "1"}
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, **fixed, **(environment or {})},
            timeout=_TOOL_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise DeviceError(f"cannot run {command[0]}: {error}") from error
    if done.returncode:
        raise BuildFailed(done.stdout or f"status {done.returncode}")
    return done.stdout
