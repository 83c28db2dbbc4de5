# SPDX-License-Identifier: GPL-2.0
"""Turn test files into commands, by what their header comments declare, and run them."""

import argparse
import contextlib
import os
import re
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

DEFAULT_TIMEOUT = 120
# rocelab's own timeout shows the console, so it has to come before ours.
GUEST_GRACE = 30
KILL_GRACE = 5
DECLARATION = re.compile(r"^# (engines|timeout|alone|idle|quiet|poison): *(.+?) *$", re.MULTILINE)
# What Debian's kernel can check without being built again: overruns, and writes to freed memory.
POISON = ["--kernel-arg=slab_debug=FZP", "--kernel-arg=page_poison=1"]
# Linux may share the CPU between sessions first, whatever their processes' policy.
IDLY = ["sh", "-c", 'echo 19 2>/dev/null >/proc/self/autogroup; exec chrt --idle 0 "$@"', "-"]
INTERPRETERS = {".sh": ["bash"], ".py": ["/usr/bin/python3", "-B"]}

running: set[subprocess.Popen] = set()


@dataclass
class Job:
    name: str
    command: list[str]
    timeout: int
    alone: bool
    idle: bool = False
    quiet: bool = False


def engines_of(declared: list[str], args: argparse.Namespace) -> list[str]:
    if args.debug:
        return ["vm"] if "debug" in declared else []
    return [args.engine] if args.engine else [name for name in declared if name != "debug"]


def jobs_of(test: Path, args: argparse.Namespace) -> list[Job]:
    """One job for a host test, and one for each engine of a selftest."""
    if test.suffix not in INTERPRETERS:
        return [Job(f"unit/{test.name}", [str(test)], DEFAULT_TIMEOUT, False)]

    declared = dict(reversed(DECLARATION.findall(test.read_text())))
    timeout = args.timeout or int(declared.get("timeout", DEFAULT_TIMEOUT)) * args.slower
    command = [*INTERPRETERS[test.suffix], str(test)]
    if declared.get("idle") == "yes":
        return [Job(str(test), [*IDLY, *command], timeout, False, True)]
    if test.parent.name != "selftests":
        return [Job(str(test), command, timeout, declared.get("alone") == "yes")]

    if "engines" not in declared:
        raise ValueError(f"{test} has no '# engines:' line")
    poison = POISON if declared.get("poison") == "yes" and not args.debug else []
    return [
        Job(f"{test}:{name}",
            [str(args.build / "rocelab"), "guest", "--engine", name, "--timeout", str(timeout),
             *(poison if name == "vm" else []), "--",
             "env", f"PATH={os.environ['PATH']}", *command],
            timeout + GUEST_GRACE, name == "vm",
            quiet=name == "vm" and declared.get("quiet") == "yes")
        for name in engines_of(declared["engines"].split(), args)
    ]


def signal_group(process: subprocess.Popen, number: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, number)


def stop(process: subprocess.Popen) -> None:
    """End a test and whatever it started, giving it a moment to clean up."""
    signal_group(process, signal.SIGTERM)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(KILL_GRACE)
    signal_group(process, signal.SIGKILL)
    process.wait()


def run(job: Job, log: Path) -> Optional[int]:
    """Give the exit status, or None after a timeout."""
    with log.open("w") as output:
        process = subprocess.Popen(job.command, stdin=subprocess.DEVNULL, stdout=output,
                                   stderr=subprocess.STDOUT, start_new_session=True)
    running.add(process)
    try:
        return process.wait(job.timeout)
    except subprocess.TimeoutExpired:
        return None
    finally:
        stop(process)
        running.discard(process)
