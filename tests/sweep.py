#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 600
"""Sweeps: here, under GNU parallel, and as Slurm would start them."""

import json
import os
import shutil
import subprocess

from lib.files import ROCELAB, SCRATCH, has, rocelab, same, save, sets
from lib.runs import main
from lib.watching import HOSTILE, INCAST, PAUSING, nothing_ran, run, scenario

PARALLEL = os.path.join(os.path.dirname(ROCELAB), "unpacked/parallel/usr/bin/parallel")
GRID = ["--vary", "topology.rate=25G,100G", "--vary", "cc=dcqcn,none"]
ODD_DIRECTORY = "a b'$(touch pwned)\";{}"


def sweep(*words, status=(0,)):
    return json.loads(rocelab("sweep", *words, "--json", status=status).stdout)


def order(ranking):
    return [tuple(point["settings"].values()) for point in ranking["points"]]


def test_variants_are_not_run():
    cramped = {**INCAST, "variants": {"cramped": "switch.pool=1kb"}}
    same(sweep(scenario(cramped), "--vary", "cc=none")["points"][0]["runs"][0]["status"], 0)


def test_ranks_the_runs_that_a_user_would_make():
    ranking = sweep(scenario(INCAST), *GRID, "--seeds", "7-8", "--out", "grid")
    means = [point["mean"] for point in ranking["points"]]
    same((means, order(ranking)[0]), (sorted(means, reverse=True), ("100G", "none")))
    same(len(set(order(ranking))), 4)
    point = ranking["points"][1]
    alone = run(INCAST, *sets(*(f"{key}={value}" for key, value in point["settings"].items()), "seed=8"))
    same(point["runs"][1]["summary"], alone["summary"])

    same(order(sweep("--merge", "grid", "--minimize", "goodput_bps")), order(ranking)[::-1])
    has(rocelab("sweep", "--merge", "grid").stdout, "topology.rate", "Gb/s", "2 of 2")
    has(rocelab("sweep", "--merge", "grid", "--minimize", "drosp", status=(2,)).stderr, "drops")


def test_goes_on_from_stored_results_and_only_its_own():
    before = sweep("--merge", "grid")
    (SCRATCH / "grid/jobs/3.json").unlink()
    same(sweep("--merge", "grid", status=(3,))["missing"], 1)
    untouched = (SCRATCH / "grid/jobs/2.json").stat().st_ino
    same(sweep(scenario(INCAST), *GRID, "--seeds", "7-8", "--out", "grid"), before)
    same((SCRATCH / "grid/jobs/2.json").stat().st_ino, untouched)
    has(rocelab("sweep", scenario(INCAST), *GRID, "--out", "grid", status=(2,)).stderr, "another sweep")


def test_a_point_that_fails_comes_last():
    words = [scenario(INCAST), "--vary", "cc=none,dcqcn", "--assert"]
    ranking = sweep(*words, "cnp_sent > 0")
    same(order(ranking), [("dcqcn",), ("none",)])
    assert ranking["points"][1]["mean"] > ranking["points"][0]["mean"]
    sweep(*words, "drops > 0", status=(1,))


def test_varied_settings_win_over_imported_ones():
    table = ["--config", save("100000 5m 0 0 90000 -8\n", "table")]
    small = {**PAUSING, "switch": {"pool": "2mb"}}
    drops = {point["settings"]["switch.prio.3.headroom"]: point["runs"][0]["summary"]["drops"] > 0
             for point in sweep(scenario(small), *table, "--vary", "switch.prio.3.headroom=0,90000")["points"]}
    same(drops, {"0": True, "90000": False})
    result = run({**small, "variants": {"none": ["switch.prio.3.headroom=0"]}}, *table, status=(0, 1))
    same((result["summary"]["drops"], result["variants"][0]["summary"]["drops"] > 0), (0, True))


def test_quotes_keep_a_value_whole():
    rocelab("sweep", "incast", "--vary", 'switch.prio-pfc="3,4:on",3:on', "--vary", 'description="a[",b',
            "--out", "quoted", "--emit", "parallel")
    same([axis["values"] for axis in json.loads((SCRATCH / "quoted/sweep.json").read_text())["vary"]],
         [["3,4:on", "3:on"], ["a[", "b"]])


def test_emitted_jobs_give_the_same_ranking_and_run_no_name():
    words = [scenario(HOSTILE), "--vary", "description=$(touch pwned),`touch pwned`;'", "--seeds", 2]
    here = sweep(*words)
    jobs = rocelab("sweep", *words, "--out", ODD_DIRECTORY, "--emit", "parallel").stdout
    script = rocelab("sweep", *words, "--out", "slurm", "--emit", "slurm").stdout
    has(script, "#SBATCH --array=0-3")

    # Two machines, each with half of the jobs.
    subprocess.run([PARALLEL, "--will-cite"], input="".join(jobs.splitlines(True)[:2]), text=True,
                   cwd=SCRATCH, env={**os.environ, "HOME": str(SCRATCH)}, check=True)
    for task in "23":
        subprocess.run(["sh"], input=script, text=True, cwd=SCRATCH, check=True,
                       env={**os.environ, "SLURM_ARRAY_TASK_ID": task})
    same(sweep("--merge", "slurm", status=(3,))["missing"], 2)
    same(sweep("--merge", ODD_DIRECTORY, "slurm"), here)
    nothing_ran()

    has(rocelab("sweep", "--merge", "slurm", "grid", status=(2,)).stderr, "not the same sweep")
    shutil.copy(SCRATCH / "grid/jobs/0.json", SCRATCH / "slurm/jobs")
    has(rocelab("sweep", "--merge", "slurm", status=(2,)).stderr, "another sweep")


def test_a_bad_grid_is_refused_before_any_run():
    many = ",".join(map(str, range(1, 400)))
    for words, cause in ((["--vary", "cc=dcqcn,dcqnc"], "cc=dcqnc"), (["--vary", "pfc"], "KEY="),
                         (["--vary", "pfc=on", "--vary", "pfc=off"], "twice"),
                         (["--vary", "seed=1,2"], "--seeds"), (["--seeds", "5-3"], "--seeds"),
                         (["--seeds", "0"], "--seeds"), (["--jobs", "0"], "--jobs"),
                         (["--vary", f"tclass={many}", "--seeds", "400"], "limit"),
                         (["--emit", "pbs"], "parallel or slurm"), (["--merge"], "no settings")):
        has(rocelab("sweep", "incast", *words, "--out", "no", status=(2,)).stderr, cause)
    assert not (SCRATCH / "no").exists()
    has(rocelab("sweep", "grid", "--job", 8, status=(2,)).stderr, "0 to 7")


main(globals())
