"""Prints the least seconds that `arviz.summary` takes in three runs, on a netCDF file in memory."""

import sys
import timeit

import arviz


def main(path: str) -> None:
    arviz.rcParams["data.load"] = "eager"
    data = arviz.from_netcdf(path)
    print(min(timeit.repeat(lambda: arviz.summary(data), number=1, repeat=3)))


if __name__ == "__main__":
    main(sys.argv[1])
