# SPDX-License-Identifier: GPL-2.0
"""Run TAP tests, on every core where they allow it, and sum up their results."""

import argparse
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jobs
from jobs import Turn
from tap import Verdict, judge

LOG_TAIL = 150


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--engine", help="run selftests in this engine, whatever they declare")
    parser.add_argument("--debug", action="store_true",
                        help="the build has the debug kernels: run all in sim, and in vm what declares debug")
    parser.add_argument("--only", action="append", metavar="WORD",
                        help="run only tests whose names hold this")
    parser.add_argument("--slower", type=int, default=1, help="multiply timeouts by this")
    parser.add_argument("--timeout", type=int, help="seconds, in place of each test's own")
    parser.add_argument("--verbose", action="store_true", help="show every test's output")
    parser.add_argument("tests", nargs="+", type=Path)
    return parser.parse_args()


def set_environment(build: Path) -> None:
    os.environ["CMOCKA_MESSAGE_OUTPUT"] = "TAP"
    os.environ["ROCELAB"] = str(build.resolve() / "rocelab")
    os.environ["PATH"] = f"{build.resolve()}/selftests:{os.environ['PATH']}:/usr/sbin:/sbin"
    # A test that runs make must not look for the job server of ours.
    for name in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL"):
        os.environ.pop(name, None)


def run_and_report(job: jobs.Job, logs: Path, verbose: bool) -> Verdict:
    log = logs / (job.name.replace("/", "-").replace(":", "-") + ".log")
    start = time.monotonic()
    status = jobs.run(job, log)
    output = log.read_text(errors="replace")
    verdict = judge(output, status or 0)
    if status is None:
        verdict.failures.append(f"timed out after {job.timeout} s")

    word = "FAIL" if verdict.failures else "ok" if verdict.passed else "skip"
    lines = [f"{word:4} {job.name:48} {verdict.passed:4} passed {time.monotonic() - start:6.1f} s"]
    if verbose or verdict.failures:
        lines += [f"     | {line}" for line in output.splitlines()[0 if verbose else -LOG_TAIL:]]
        lines.append(f"     in {log}")
    lines += [f"     {skip}" for skip in verdict.skips]
    print("\n".join(lines), flush=True)
    return verdict


def run_all(todo: list[jobs.Job], logs: Path, verbose: bool) -> dict[str, Verdict]:
    cores, turns, spare = (ThreadPoolExecutor(n) for n in (len(os.sched_getaffinity(0)), 1, 1))
    phases = [{Turn.SHARED: cores}, {Turn.ALONE: turns, Turn.IDLE: spare}, {Turn.QUIET: turns}]
    longest_first = sorted(todo, key=lambda job: -job.timeout)
    verdicts = {}
    try:
        for pools in phases:
            started = {job.name: pools[job.turn].submit(run_and_report, job, logs, verbose)
                       for job in longest_first if job.turn in pools}
            verdicts.update((name, future.result()) for name, future in started.items())
    finally:
        for pool in cores, turns, spare:
            pool.shutdown(wait=False, cancel_futures=True)
        for process in list(jobs.running):
            jobs.stop(process)
    return verdicts


def summarise(verdicts: dict[str, Verdict]) -> int:
    failures = [f"{name}: {line}" for name, each in verdicts.items() for line in each.failures]
    passed = sum(each.passed for each in verdicts.values())
    skipped = sum(len(each.skips) for each in verdicts.values())
    for failure in failures:
        print("FAILED", failure)
    print(f"{passed} passed, {len(failures)} failed" + (f", {skipped} skipped" if skipped else ""))
    return 1 if failures else 0


def main() -> int:
    args = parse_arguments()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    set_environment(args.build)
    os.environ["SLOWER"] = str(args.slower)
    try:
        todo = [job for test in args.tests for job in jobs.jobs_of(test, args)]
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    if args.only:
        for word in args.only:
            if not any(word in job.name for job in todo):
                sys.exit(f"no test has '{word}' in its name")
        todo = [job for job in todo if any(word in job.name for word in args.only)]

    logs = args.build / "logs"
    logs.mkdir(parents=True, exist_ok=True)
    return summarise(run_all(todo, logs, args.verbose))


sys.exit(main())
