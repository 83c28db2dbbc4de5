# SPDX-License-Identifier: GPL-2.0
"""For the tests of rocelab's file readers: run it on some text."""

import json
import pathlib
import subprocess
import tempfile

from .runs import ROCELAB, Skip

DATA = pathlib.Path("../shared/data").resolve()
_scratch = tempfile.TemporaryDirectory()
SCRATCH = pathlib.Path(_scratch.name)

HOSTILE_NAMES = ["<script>alert(1)</script>", "$(touch pwned)", "`touch pwned`", "a'; touch pwned; '",
                 'say "hi"', "-rf", "../../etc", "a:b", "back\\", "%s%n", "*", "h\u00e9 \u4e16", "node1"]


def data(name):
    if not (DATA / name).exists():
        raise Skip("no sample files")
    return DATA / name


def save(text, name="file"):
    path = SCRATCH / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def rocelab(*args, status=(0,), timeout=100):
    done = subprocess.run([ROCELAB, *map(str, args)], capture_output=True, text=True, cwd=SCRATCH,
                          timeout=timeout, stdin=subprocess.DEVNULL)
    assert done.returncode in status, f"{args}: exit {done.returncode}: {done.stderr[-2000:]}"
    assert "CRITICAL" not in done.stderr, done.stderr
    return done


def sets(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def summary(*args):
    return json.loads(rocelab("import", "--json", *args).stdout)


def script(*args):
    return rocelab("import", "--to", "script", *args).stdout


def qdisc(text, node, device):
    """The tc words of one port in an exported script, with a space at each end."""
    start = f"tc -n {node} qdisc add dev {device} root lossless"
    (line,) = [line for line in text.splitlines() if line.startswith(start)]
    return line[len(start):] + " "


def same(got, wanted):
    assert got == wanted, f"got {str(got)[:1500]}, wanted {str(wanted)[:1500]}"


def has(text, *parts):
    for part in parts:
        assert part in text, f"no {part!r} in {str(text)[:1500]!r}"


def refused(text, line, *parts):
    done = rocelab("import", save(text), status=(2,))
    same(done.stdout, "")
    has(done.stderr, f"file:{line}: " if line else "file", *parts)


def as_users_save(text, tabs=True):
    """The same file, in the ways that editors and people change one."""
    text = text.replace("\r\n", "\n")
    yield text.replace("\n", "\r\n")
    yield "\ufeff" + text
    yield "\n\n" + text.replace("\n", "  \n\n")
    yield text.rstrip("\n")
    if tabs:
        yield text.replace(" ", "\t")
