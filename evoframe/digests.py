"""Content hashes: the keys of the journal and the source of all randomness."""

import hashlib
from pathlib import Path

import numpy as np


def digest(*parts: object) -> str:
    """Hash arrays, bytes, and plain values whose `repr` is the same everywhere."""
    state = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            state.update(f"{part.dtype.str}{part.shape}".encode())
            state.update(np.ascontiguousarray(part).data)
        else:
            content = part if isinstance(part, bytes) else ascii(part).encode()
            state.update(b"%d:%b" % (len(content), content))
    return state.hexdigest()[:32]


def generator(*parts: object) -> np.random.Generator:
    """A random generator that depends on `parts` and on nothing else."""
    return np.random.default_rng(int(digest(*parts), 16))


def source_digest(path: Path) -> str:
    """Hash one source file, or every one in a folder, whatever its line ends."""
    files = sorted(path.rglob("*.py"), key=Path.as_posix) if path.is_dir() else [path]
    return digest(*(file.read_bytes().replace(b"\r\n", b"\n") for file in files))
