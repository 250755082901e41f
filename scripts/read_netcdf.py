"""Prints, as JSON, what ArviZ finds in a file that `write_netcdf` made, and computes from it."""

import json
import math
import sys
from typing import Any

import arviz


def is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def described(array: Any) -> dict[str, Any]:
    values = array.values.ravel().tolist()
    return {
        "dims": array.dims,
        "coords": {name: array[name].values.tolist() for name in array.dims},
        "values": [None if is_nan(value) else value for value in values],
        "labels": list(array.attrs.get("labels", [])),
    }


def main(path: str) -> None:
    data = arviz.from_netcdf(path)
    found: dict[str, Any] = {
        group: {name: described(array) for name, array in data[group].items()}
        for group in data.groups()
    }
    found["attributes"] = data.posterior.attrs
    found["means"] = arviz.summary(data, kind="stats", round_to="none")["mean"].to_dict()
    found["elpd"] = {
        name: arviz.waic(data, var_name=name).elpd_waic for name in found.get("log_likelihood", {})
    }
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
