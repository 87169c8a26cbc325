"""Opening files so that every failure is a message, and writing them whole or not at all."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from qpdsl.diagnostics import QpdslError, Source

if TYPE_CHECKING:
    from zipfile import ZipFile

FilePath = str | os.PathLike[str]

MAX_FILE_BYTES = 2_000_000_000
MAX_TEXT_BYTES = 500_000_000
"""For text that is held in memory whole."""

MODEL_SUFFIXES = (".lp", ".mps", ".qps")
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
GARBLED = r"""(?x) (?=[¡-™]) (?:                   # ¡ to ™ is all that it has beyond ASCII
      (?<![A-Za-z¡-™]) (?=.?[À-ÖØ-öø-ÿ]) [^«](?![»’”])[¡-™]++ (?![A-Za-z])  # a word with no A to Z
    | (?=.{0,3}[À-ÖØ-öø-ÿ¤¦¨¬¯¸]) [¡-™]{4}         # four in a row, and not signs like ×µ² alone
    | [‚ƒ†‡ˆ‰˜ŸŒŠŽ][¡-™] | [ƒ‡ˆ‰˜][@-~]            # how Shift-JIS starts a character
)"""
"""What Cyrillic, Chinese and Japanese code pages look like when read as Windows-1252."""


@contextmanager
def reading(path: FilePath, limit: int = MAX_FILE_BYTES) -> Iterator[BinaryIO]:
    """The open file, if it is within the limit."""
    if Path(path).is_dir():
        raise QpdslError(f"{path} is a folder, not a file")
    try:
        with Path(path).open("rb") as stream:
            if os.fstat(stream.fileno()).st_size > limit:
                raise _too_large(path, limit)
            yield stream
    except FileNotFoundError:
        raise QpdslError(f"there is no file {path}") from None
    except OSError as error:
        raise QpdslError(f"cannot read {path}: {error.strerror or error}") from None


def refuse_large_archive(archive: ZipFile, path: FilePath) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
        raise QpdslError(f"{path} unpacks to more than the limit of {MAX_FILE_BYTES / 1e6:,g} MB")


def read_text(path: FilePath, limit: int = MAX_TEXT_BYTES, *, is_data: bool = False) -> str:
    with reading(path, limit) as stream:
        # A pipe has no size to check beforehand.
        content = stream.read(os.fstat(stream.fileno()).st_size or limit + 1)
    if len(content) > limit:
        raise _too_large(path, limit)
    return decoded(content, path, is_data=is_data)


def decoded(content: bytes, name: FilePath, *, is_data: bool = False) -> str:
    """Text in UTF-8, UTF-16, UTF-32 or Windows-1252, with `\\n` ending its lines.

    In data any word may be a name or a label, so a garbled one is refused. A statement may have
    them in its comments.
    """
    from charset_normalizer import from_bytes

    # The library scores mathematics as noise, and would take x² for Japanese. With one character
    # to score and no threshold, it takes the first of the encodings that fits. Offered further
    # code pages, it misreads many a Western table, in which words are few.
    match = from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise QpdslError(f"{name} is not text in a known encoding", hint="save it in UTF-8")
    text = re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text
    if is_data and match.encoding == "cp1252" and (garbled := re.search(GARBLED, text)):
        raise QpdslError(
            f"{name} is in an encoding that cannot be told, so its words would be garbled",
            garbled.span(),
            "save it in UTF-8; a spreadsheet calls that CSV UTF-8",
            Source(text, str(name)),
        )
    return text


def output_suffix(path: FilePath, suffixes: Sequence[str]) -> str:
    """The path's suffix, which must be one of these."""
    if (suffix := Path(path).suffix.lower()) not in suffixes:
        *others, last = suffixes
        hint = f"end its name in {', '.join(others)}{' or ' * bool(others)}{last}"
        raise QpdslError(f"cannot tell which format to write to {path}", hint=hint)
    return suffix


@contextmanager
def writing(path: FilePath) -> Iterator[Path]:
    """A temporary path with the same suffix, which becomes `path` if the block succeeds."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise QpdslError(f"cannot write {path}: it is a folder")
    if not target.parent.is_dir():
        raise QpdslError(f"cannot write {path}: there is no folder {Path(path).parent}")
    if target.exists() and not target.is_file():
        raise QpdslError(f"cannot write {path}: it is not an ordinary file")
    temporary = target.with_name(f".qpdsl-{os.urandom(8).hex()}{Path(path).suffix}")
    try:
        temporary.touch()
        try:
            yield temporary
            if target.exists():
                temporary.chmod(target.stat().st_mode)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise QpdslError(f"cannot write {path}: {error.strerror or error}") from None


def _too_large(path: FilePath, limit: int) -> QpdslError:
    return QpdslError(f"{path} is larger than the limit of {limit / 1e6:,g} MB")
