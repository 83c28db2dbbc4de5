# SPDX-License-Identifier: GPL-2.0
"""Read a test's TAP output and exit status as a verdict."""

import re
from dataclasses import dataclass, field

KSFT_SKIP = 4

PLAN = re.compile(r"1\.\.(\d+)\s*(?:#\s*(.*))?$")
RESULT = re.compile(r"(not )?ok\b(.*)")
SKIP = re.compile(r"#\s*skip", re.IGNORECASE)


@dataclass
class Verdict:
    passed: int = 0
    failures: list[str] = field(default_factory=list)
    skips: list[str] = field(default_factory=list)


def judge(output: str, status: int) -> Verdict:
    """Count the results. A broken plan or an unexplained exit status is one more failure."""
    verdict = Verdict()
    plans = []
    for line in output.splitlines():
        if plan := PLAN.match(line):
            plans.append(plan)
        elif result := RESULT.match(line):
            if result[1]:
                verdict.failures.append(line)
            elif SKIP.search(result[2]):
                verdict.skips.append(line)
            else:
                verdict.passed += 1

    ran = verdict.passed + len(verdict.failures) + len(verdict.skips)
    if len(plans) != 1:
        verdict.failures.append(f"{len(plans)} plans where one is needed; exit status {status}")
    elif int(plans[0][1]) != ran:
        verdict.failures.append(f"planned {plans[0][1]} results but gave {ran}")
    elif not ran and SKIP.search(plans[0][0]):
        verdict.skips.append(plans[0][0])
    elif not ran:
        verdict.failures.append("no results")

    all_skipped = status == KSFT_SKIP and not verdict.passed
    if status and not verdict.failures and not all_skipped:
        verdict.failures.append(f"exit status {status}")
    return verdict
