"""Fits the trial, detection-limit and occupancy examples in Stan. Start it with benches/trials/run."""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[2] / "shared" / "peers"))

# This pins the process, and all that it starts, to one core. NumPy must not be loaded before it.
import peers  # noqa: I001
import arviz
import engines
import numpy as np
import pandas as pd

Draws = dict[str, np.ndarray]

VISITS = [1, 2, 3, 4]
# Each has whether dropouts jump to the reference, and their shift.
ANALYSES = {"MAR": (0, 0.0), "jump": (1, 0.0), "shift 4": (0, 4.0), "shift 8": (0, 8.0)}
STAN_SEEDS, LACUNA_SEEDS = {200: 3, 2000: 1}, 5


def ask(program: str, *arguments: object) -> Any:
    return json.loads(subprocess.check_output([program, *map(str, arguments)]))


def starts(keys: pd.Series) -> list[int]:
    """Where each run of equal keys begins, counting from 1, and then the end."""
    return [*(np.flatnonzero(keys != keys.shift()) + 1).tolist(), len(keys) + 1]


def trial(table: pd.DataFrame, analyses: list[str]) -> dict[str, Any]:
    wide = table.pivot(index="patient", columns="visit", values="change")
    patients = table.groupby("patient").first().join(wide)
    patients["pattern"] = wide.isna() @ np.array([1, 2, 4, 8])
    patients = patients.sort_values("pattern")
    lacks = patients.drop_duplicates("pattern")[VISITS].isna().to_numpy()
    return {
        "n": len(patients),
        "n_pattern": len(lacks),
        "first": starts(patients["pattern"]),
        "attended": (~lacks).sum(axis=1),
        "visits": np.argsort(lacks, axis=1, kind="stable") + 1,
        "change": patients[VISITS].fillna(0).to_numpy().T,
        "drug": patients["drug"].astype(int),
        "baseline": patients["baseline"],
        "last_visit": patients["last_visit"],
        "n_analysis": len(analyses),
        "jump": [ANALYSES[name][0] for name in analyses],
        "delta": [ANALYSES[name][1] for name in analyses],
    }


def detection_limit(table: pd.DataFrame) -> dict[str, Any]:
    below: np.ndarray = np.flatnonzero(table["below"]) + 1
    sizes = {"n": len(table), "n_below": len(below), "limit": table["limit"][0]}
    return {name: table[name] for name in ["score", "lead", "age"]} | sizes | {"below": below}


def occupancy(table: pd.DataFrame) -> dict[str, Any]:
    forest = table.groupby("site")["forest"].first()
    sites = {"n_site": len(forest), "forest": forest, "first": starts(table["site"])}
    return sites | {"n": len(table), "seen": table["seen"].astype(int), "date": table["date"]}


def stan(example: str, data: dict[str, Any], seed: int) -> tuple[Draws, float]:
    """The draws under Lacuna's names, and the seconds that they took."""
    run, named = engines.stan(HERE / example / "model.stan", data, seed, dense=False), {}
    for name, values in run.draws.items():
        if values.ndim == 2:
            named[name] = values
        elif name == "rho":
            named |= {
                f"rho[{i},{j}]": values[..., i - 1, j - 1] for j in VISITS for i in range(1, j)
            }
        elif name not in ["L", "hidden"]:
            labels = ANALYSES if name == "effect" else VISITS
            each = zip(labels, np.moveaxis(values, 2, 0), strict=False)
            named |= {f"{name}[{label}]": own for label, own in each}
    return named, run.seconds


def figures(draws: np.ndarray) -> dict[str, float]:
    mean, sd = float(draws.mean()), float(draws.std(ddof=1))
    errors = [float(np.ravel(arviz.mcse(each))[0]) for each in [draws, (draws - mean) ** 2]]
    return {"mean": mean, "sd": sd, "mcse_mean": errors[0], "mcse_sd": errors[1] / (2 * sd)}


def print_references(program: str) -> None:
    def table(example: str, size: int) -> pd.DataFrame:
        return pd.DataFrame(ask(program, "data", example, size))

    examples = {
        "trial": trial(table("trial", 600), list(ANALYSES)),
        "detection_limit": detection_limit(table("detection_limit", 1000)),
        "occupancy": occupancy(table("occupancy", 300)),
    }
    rows = [
        {"example": example, "unknown": name} | figures(draws)
        for example, data in examples.items()
        for name, draws in stan(example, data, seed=1)[0].items()
    ]
    pd.DataFrame(rows).to_csv(sys.stdout, index=False, float_format="%.6g")


def print_speed(program: str) -> None:
    print("| Patients | Stan's ESS/s | Lacuna's | Ratio | Worst error |\n|" + " ---: |" * 5)
    for patients, seeds in STAN_SEEDS.items():
        data = trial(pd.DataFrame(ask(program, "data", "trial", patients)), ["MAR"])
        runs = [stan("trial", data, seed + 1) for seed in range(seeds)]
        reference = {name: figures(draws) for name, draws in runs[0][0].items()}
        theirs, ours = [peers.score(reference, *run) for run in runs], []
        for seed in range(LACUNA_SEEDS):
            run = ask(program, "time", patients, seed + 1)
            draws: Draws = {
                name: np.reshape(values, (4, -1)) for name, values in run["draws"].items()
            }
            ours.append(peers.score(reference, draws, run["seconds"]))
        peer, own = (
            statistics.median(each["ess_per_second"] for each in scores)
            for scores in [theirs, ours]
        )
        worst = max(each["worst_z"] for each in ours)
        print(
            f"| {patients:,} | {peer:,.0f} | {own:,.0f} | {own / peer:.1f} | {worst} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="benches/trials/main.rs, built")
    parser.add_argument("--references", action="store_true", help="print tests/trials/stan.csv")
    options = parser.parse_args()
    (print_references if options.references else print_speed)(options.program)


if __name__ == "__main__":
    main()
