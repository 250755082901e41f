"""Prints ArviZ's LOO, WAIC, stacking weights and power-scaling for the fits in a JSON file.

Each fit has `mu` and `log_prior` by chain and draw, and `log_likelihood` by cell, chain and draw.
"""

import json
import sys
from pathlib import Path
from typing import Any

import arviz as az
import numpy as np


def inference_data(fit: dict[str, Any]) -> Any:
    data = az.from_dict(
        posterior={"mu": np.array(fit["mu"])},
        log_likelihood={"y": np.moveaxis(np.array(fit["log_likelihood"]), 0, -1)},
    )
    data.add_groups(log_prior={"mu": np.array(fit["log_prior"])})
    return data


def scores(data: Any, compared: Any) -> dict[str, Any]:
    loo, waic = az.loo(data, pointwise=True), az.waic(data)
    return {
        "elpd": loo.elpd_loo,
        "se": loo.se,
        "p": loo.p_loo,
        "pareto_k": loo.pareto_k.values.tolist(),
        "waic": waic.elpd_waic,
        "p_waic": waic.p_waic,
        "difference_se": compared["dse"],
        "weight": compared["weight"],
        "prior": float(az.psens(data, component="prior")["mu"]),
        "likelihood": float(az.psens(data, component="likelihood")["mu"]),
    }


def main() -> None:
    fits = json.loads(Path(sys.argv[1]).read_text())
    named = {str(index): inference_data(fit) for index, fit in enumerate(fits)}
    table = az.compare(named)
    print(json.dumps([scores(data, table.loc[name]) for name, data in named.items()]))


if __name__ == "__main__":
    main()
