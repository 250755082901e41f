"""Prints the seconds that ArviZ's LOO takes on a netCDF file that is in memory, and its elpd."""

import json
import sys
import time

import arviz as az


def main() -> None:
    az.rcParams["data.load"] = "eager"
    data = az.from_netcdf(sys.argv[1])
    start = time.perf_counter()
    loo = az.loo(data, var_name="y", pointwise=True)
    print(json.dumps([time.perf_counter() - start, loo.elpd_loo]))


if __name__ == "__main__":
    main()
