"""Prints Lacuna's effective draws a second beside its peers'. Start it with benches/peers/run."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PEERS = HERE.parents[2] / "shared" / "peers"
sys.path.insert(0, str(PEERS))

# This pins the process, and all that it starts, to one core. NumPy must not be loaded before it.
import peers  # noqa: I001
import arviz
import cases
import engines
import numpy as np
import pandas as pd

import simulated
import stan_forms

Reference = dict[str, dict[str, float]]
Score = dict[str, Any]

BASELINE = json.loads((PEERS / "baseline.json").read_text())
# Peers near enough to the fastest that another processor could put them first.
RUNNERS_UP = {
    "milk": ["nutpie-low-rank"],
    "eight_schools": ["stan"],
    "chimpanzees": ["numpyro"],
    "logistic_missing": ["numpyro"],
}
WITH_STAN = sorted(path.parent.name for path in cases.CASES.glob("*/model.stan"))
OTHERS = [case for case in WITH_STAN if case not in BASELINE]
MOST_SEEDS, ENOUGH_SECONDS = 5, 10


def median(run: Callable[[int], Score]) -> Score:
    """Over five seeds, or as many as it takes to fill ten seconds."""
    scores: list[Score] = []
    while len(scores) < MOST_SEEDS and sum(each["seconds"] for each in scores) < ENOUGH_SECONDS:
        scores.append(run(len(scores) + 1))
    rate = statistics.median(each["ess_per_second"] for each in scores)
    return {"rate": rate, "worst_z": max(each["worst_z"] for each in scores)}


def lacuna(program: str, case: str, data: Path, reference: Reference, lanes: list[str]) -> Score:
    def run(seed: int) -> Score:
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder) / "draws.csv")
            seconds = float(subprocess.check_output([program, case, data, path, str(seed), *lanes]))
            frame = pd.read_csv(path, usecols=list(reference))
        draws = {name: frame[name].to_numpy(float).reshape(4, -1) for name in reference}
        return dict(peers.score(reference, draws, seconds))

    return median(run)


def fastest_peer(case: str) -> tuple[str, float, Reference]:
    reference = cases.reference(case)

    def rate(peer: str) -> float:
        def run(seed: int) -> Score:
            result = peers.run(case, peer, seed)
            return dict(peers.score(reference, result.draws, result.seconds))

        return float(median(run)["rate"])

    rates = {peer: rate(peer) for peer in [BASELINE[case]["fastest"], *RUNNERS_UP.get(case, [])]}
    return *max(rates.items(), key=lambda pair: pair[1]), reference


def stan(case: str, data: Path) -> tuple[str, float, Reference]:
    """A simulated model's reference is Stan's own last run."""
    table, is_simulated = pd.read_csv(data), case in simulated.MODELS
    program = (HERE if is_simulated else cases.CASES) / case / "model.stan"
    reference: Reference = {} if is_simulated else cases.reference(case)

    def run(seed: int) -> Score:
        result = engines.stan(program, stan_forms.data(case, table), seed, dense=False)
        draws = stan_forms.named(result.draws, table)
        for name, values in draws.items() if is_simulated else []:
            error = float(np.ravel(arviz.mcse(values))[0])
            reference[name] = {"mean": float(values.mean()), "mcse_mean": error}
        drawn = {name: figures for name, figures in reference.items() if name in draws}
        return dict(peers.score(drawn, draws, result.seconds))

    return "stan", median(run)["rate"], reference


def print_table(program: str, chosen: list[str], lanes: list[str], folder: Path) -> None:
    print("\n| Model | Peer | Its ESS/s | Lacuna's | Ratio | Target | Worst error |")
    print("| --- | --- |" + " ---: |" * 5, flush=True)
    ratios = []
    for case in chosen:
        data = cases.CASES / case / "data.csv"
        if case in simulated.MODELS:
            data = folder / f"{case}.csv"
            simulated.MODELS[case](np.random.default_rng(1)).to_csv(data, index=False, na_rep="NA")
        peer, theirs, reference = fastest_peer(case) if case in BASELINE else stan(case, data)
        ours, target = lacuna(program, case, data, reference, lanes), BASELINE.get(case, {})
        ratios.append(ours["rate"] / theirs)
        figures = f"{theirs:,.0f} | {ours['rate']:,.0f} | {ratios[-1]:.1f}"
        print(f"| {case} | {peer} | {figures} | {target.get('target', 5)} | {ours['worst_z']} |")
        sys.stdout.flush()
    print(f"| Geometric mean | | | | {statistics.geometric_mean(ratios):.1f} | | |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="benches/peers/main.rs, built")
    parser.add_argument("models", nargs="*", help="all, if none is named")
    parser.add_argument("--lanes", nargs=1, default=[], help="4 for AVX2; by default the widest")
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as folder:
        for group in [BASELINE, OTHERS, simulated.MODELS]:
            if chosen := [case for case in group if case in (options.models or group)]:
                print_table(options.program, chosen, options.lanes, Path(folder))


if __name__ == "__main__":
    main()
