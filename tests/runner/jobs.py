# SPDX-License-Identifier: GPL-2.0
"""Turn test files into commands, by what their header comments declare, and run them."""

import argparse
import contextlib
import os
import re
import signal
import subprocess
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Optional

DEFAULT_TIMEOUT = 120
# rocelab's own timeout shows the console, so it has to come before ours.
GUEST_GRACE = 30
KILL_GRACE = 5
DECLARATION = re.compile(r"^# (engines|timeout|turn|poison): *(.+?) *$", re.MULTILINE)
# What Debian's kernel can check without being built again: overruns, and writes to freed memory.
POISON = ["--kernel-arg=slab_debug=FZP", "--kernel-arg=page_poison=1"]
# Linux may share the CPU between sessions first, whatever their processes' policy.
IDLY = ["sh", "-c", 'echo 19 2>/dev/null >/proc/self/autogroup; exec chrt --idle 0 "$@"', "-"]
INTERPRETERS = {".sh": ["bash"], ".py": ["/usr/bin/python3", "-B"]}

running: set[subprocess.Popen] = set()


class Turn(Enum):
    SHARED = "shared"  # on all cores
    ALONE = "alone"    # one by one, as it keeps real time
    IDLE = "idle"      # on the CPU time that those leave
    QUIET = "quiet"    # with nothing else running


@dataclass
class Job:
    name: str
    command: list[str]
    timeout: int
    turn: Turn = Turn.SHARED


def engines_of(declared: list[str], args: argparse.Namespace) -> list[str]:
    if args.debug:
        engines = ["sim", "vm"] if "debug" in declared else ["sim"]
        return [name for name in engines if args.engine in (None, name)]
    return [args.engine] if args.engine else [name for name in declared if name != "debug"]


def guest_job(job: Job, engine: str, poison: bool, args: argparse.Namespace) -> Job:
    """Virtual time does not pass more slowly on a slow machine, so only vm is told of that."""
    real_time = engine == "vm"
    command = [str(args.build / "rocelab"), "guest", "--engine", engine,
               "--timeout", str(job.timeout), *(POISON if poison and real_time else []), "--",
               "env", f"PATH={os.environ['PATH']}", f"SLOWER={args.slower if real_time else 1}",
               *job.command]
    turn = Turn.SHARED if not real_time else Turn.QUIET if job.turn is Turn.QUIET else Turn.ALONE
    return Job(f"{job.name}:{engine}", command, job.timeout + GUEST_GRACE, turn)


def jobs_of(test: Path, args: argparse.Namespace) -> list[Job]:
    """One job for a host test, and one for each engine of a selftest."""
    if test.suffix not in INTERPRETERS:
        return [Job(f"unit/{test.name}", [str(test)], DEFAULT_TIMEOUT)]

    declared = dict(reversed(DECLARATION.findall(test.read_text())))
    turn = Turn(declared.get("turn", "shared"))
    job = Job(str(test), [*(IDLY if turn is Turn.IDLE else []), *INTERPRETERS[test.suffix], str(test)],
              args.timeout or int(declared.get("timeout", DEFAULT_TIMEOUT)) * args.slower, turn)
    if test.parent.name != "selftests":
        return [job]

    if "engines" not in declared:
        raise ValueError(f"{test} has no '# engines:' line")
    poison = declared.get("poison") == "yes" and not args.debug
    return [guest_job(job, engine, poison, args)
            for engine in engines_of(declared["engines"].split(), args)]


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
