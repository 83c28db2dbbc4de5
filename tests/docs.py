#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 900
# turn: alone
"""
Runs the commands in the sh blocks of the tutorial and the tuning guide, and those of the README that
begin with rocelab. Each must exit 0, or as its comment says: "# exits 1". The lines of the tutorial's
text blocks must be in the output, but for their figures.
"""

import os
import pathlib
import re
import shlex
import tempfile

from lib.diagnosis import shell
from lib.runs import main, rocelab

FIGURE = re.compile(r"\d[\d.]*( ?([num]?s|[kMG]?B|[kMGT]?b/s)\b)?")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", pathlib.Path(page).read_text(), re.M | re.S)


def commands(page):
    return [line for block in blocks(page, "sh") for line in block.replace("\\\n", "").splitlines()
            if line.strip()]


def run_all(lines):
    """In a directory of their own, from which the tree's files can be reached."""
    script = "set +e\n"
    for line in lines:
        status = re.search(r"#.*\bexits (\d)", line)
        script += f"{line}\n[ $? = {status[1] if status else 0} ] || "
        script += f"{{ echo wrong exit status: {shlex.quote(line)} >&2; exit 1; }}\n"
    os.environ["ROCELAB_FABRIC"] = f"docs-{os.getpid()}"
    with tempfile.TemporaryDirectory() as directory:
        for entry in pathlib.Path.cwd().iterdir():
            pathlib.Path(directory, entry.name).symlink_to(entry)
        try:
            done = shell(script, cwd=directory)
        finally:
            rocelab("down")
    assert lines and done.returncode == 0, done.stderr[-2000:]
    return done.stdout + done.stderr


def shape(text):
    return " ".join(FIGURE.sub("#", text).split())


def test_tutorial():
    page = "Documentation/tutorial.md"
    output = shape(run_all(commands(page)))
    for block in blocks(page, "text"):
        for part in re.split(r"\n|\.\.\.", block):
            assert shape(part) in output, f"no command printed: {part}"


def test_tuning_guide():
    run_all(commands("Documentation/tuning.md"))


def test_readme():
    run_all([line for line in commands("README.md") if re.match(r"(\./)?(build/)?rocelab ", line)])


main(globals())
