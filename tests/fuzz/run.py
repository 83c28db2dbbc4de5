# SPDX-License-Identifier: GPL-2.0
"""
run.py DIRECTORY SECONDS FUZZER...: run each in turn. The corpus, the log and any failing input
stay in DIRECTORY/FUZZER.run, and the next run goes on from that corpus.
"""

import glob
import os
import re
import subprocess
import sys
from pathlib import Path

from lib.samples import CLAB, CONFIG, FLOWS, SAMPLES, TOPOLOGY

TC_LINES = [
    "rate 100gbit cable 2km pool 12mb shared-headroom 1mb trust pcp ecn-at enqueue",
    "dscp-prio all:0 26:3 AF41:4 prio-pfc all:off 3:on clear peaks clear watchdog",
    "prio 3 xoff 1mb xon 500kb headroom auto alpha 1/8 ecn min 1kb max 2kb probability 0.2",
    "prio 6 strict ecn off prio 0 weight 7 limit 1.5mb watchdog detect 2ms restore 1s action drop",
    "delay 1.5us rx-rate 0bit storm-prevention off loss 1e-4 trim on balance global seed 7",
]


def texts(*patterns: str) -> list[str]:
    return [Path(name).read_text() for pattern in patterns for name in sorted(glob.glob(pattern))]


def file_seeds() -> list[str]:
    examples = re.findall(r"^```yaml\n(.*?)^```", "".join(texts("Documentation/*.md")), re.M | re.S)
    star = "topology: {kind: star, hosts: 4}\n"
    return [*texts("tools/scenarios/*.yaml"), *SAMPLES, CLAB,
            *(text if "topology" in text else star + text for text in examples),
            *(f"{star}\f\f{sample}" for sample in SAMPLES),
            f"\f{TOPOLOGY}\f{CONFIG}\f{FLOWS}\fswitch.prio.3.xoff=1mb\ntopology.rate=25G"]


def dictionary(*patterns: str) -> str:
    """The words that the parsers' source quotes, which mutation alone would seldom spell."""
    words = set(re.findall(r'"([\w/%-]{1,40})"', "".join(texts(*patterns))))
    words |= {"4294967295", "4294967296", "9223372036854775807", "1e18", "0.000000001", "nan"}
    return "".join(f'"{word}"\n' for word in sorted(words))


def fuzz(build: Path, seconds: str, name: str) -> bool:
    environment = {**os.environ, "G_SLICE": "always-malloc", "G_DEBUG": "fatal-warnings",
                   "ASAN_OPTIONS": "handle_sigtrap=1", "UBSAN_OPTIONS": "print_stacktrace=1"}
    if name == "files":
        command, seeds = [str(build / "files")], file_seeds()
        words = dictionary("tools/scenario/*.c", "tools/import/*.c", "tools/fault/read.c")
    elif name == "tc":
        command, seeds = ["/sbin/tc", "qdisc", "add", "fuzz", "-close_fd_mask=2"], TC_LINES
        words = dictionary("iproute2-patches/q_lossless.c", "iproute2-patches/*_words.c")
        runtime = subprocess.check_output(["clang", "-print-file-name=libclang_rt.asan-x86_64.so"])
        environment.update(TC_LIB_DIR=str(build), LD_PRELOAD=runtime.decode().strip())
    else:
        sys.exit(f"there is no fuzzer {name}; there are files and tc")

    directory = build / f"{name}.run"
    (directory / "corpus").mkdir(parents=True, exist_ok=True)
    (directory / "words").write_text(words)
    for number, seed in enumerate(seeds):
        (directory / f"corpus/seed-{number}").write_text(seed)
    with (directory / "log").open("w") as log:
        status = subprocess.call([*command, f"-max_total_time={seconds}", "-timeout=60",
                                  "-max_len=4096", "-rss_limit_mb=4096", "-dict=words", "corpus"],
                                 cwd=directory, env=environment, stdout=log, stderr=log)
    output = (directory / "log").read_text(errors="replace")
    done = re.search(r"^#(\d+)\s+DONE\s+cov: (\d+)", output, re.M)
    if status or not done:
        print(f"{output[-6000:]}\nFAIL {name}: see {directory}")
        return False
    print(f"ok   {name}: {done[1]} inputs, {done[2]} edges covered", flush=True)
    return True


sys.exit(not all([fuzz(Path(sys.argv[1]).resolve(), sys.argv[2], name) for name in sys.argv[3:]]))
