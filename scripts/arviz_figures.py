"""Prints ArviZ's figures for each unknown in a CSV file of draws, as `write_csv` makes them."""

import csv
import sys

import arviz
import numpy as np


def main(path: str) -> None:
    with open(path, newline="") as file:
        header, *rows = csv.reader(file)
    table = np.array([[float(cell) for cell in row] for row in rows])
    chains = len(np.unique(table[:, 0]))
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["name", "rhat", "ess_bulk", "ess_tail", "mcse_mean", "mean", "sd", "q5.5"])
    for name, column in zip(header[2:], table.T[2:], strict=True):
        draws = column.reshape(chains, -1)
        figures = [
            arviz.rhat(draws, method="rank"),
            arviz.ess(draws, method="bulk"),
            arviz.ess(draws, method="tail"),
            arviz.mcse(draws, method="mean"),
            draws.mean(),
            draws.std(ddof=1),
            np.quantile(draws, 0.055),
        ]
        out.writerow([name, *(f"{np.ravel(figure)[0]:.12g}" for figure in figures)])


if __name__ == "__main__":
    main(sys.argv[1])
