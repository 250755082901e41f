"""The data and the names of the Stan programs that ../shared/peers does not time itself."""

from typing import Any

import numpy as np
import pandas as pd

Draws = dict[str, np.ndarray]


def data(case: str, table: pd.DataFrame) -> dict[str, Any]:
    """More than any one program needs. Stan passes over what it does not declare."""
    lacks = table.isna().any(axis=1)
    gaps, seen = table.index[lacks].to_numpy() + 1, table.index[~lacks].to_numpy() + 1
    given: dict[str, Any] = {"n": len(table), "n_gap": len(gaps), "seen": seen}
    given |= {"gap": gaps, "gap_row": gaps, "slope_sd": 10 if case == "milk_complete" else 1}
    for name, column in table.items():
        if pd.api.types.is_numeric_dtype(column):
            filled = column.fillna(-1)
            given[name] = filled.astype(int) if (filled % 1 == 0).all() else filled
        else:
            labels, codes = np.unique(column, return_inverse=True)
            given |= {name: codes + 1, f"n_{name}": len(labels)}
    if case == "islands_gp":
        given["km1000"] = table.filter(regex=r"^d\d$").to_numpy()
    return given


def named(draws: Draws, table: pd.DataFrame) -> Draws:
    """Each scalar, and each element of a vector, under Lacuna's name for it."""
    index = next((table[name] for name in ["colour", "diet", "lab"] if name in table), None)
    flat: Draws = {}
    for name, values in draws.items():
        column = name.removesuffix("_gap")
        if values.ndim == 2:
            flat["rho[0,1]" if name == "rho" else name] = values
        elif values.ndim == 3:
            labels: list[Any] = list(range(values.shape[2]))
            if column != name:
                labels = list(np.flatnonzero(table[column].isna()))
            elif index is not None:
                labels = sorted(index.dropna().convert_dtypes().unique())
            flat |= {f"{column}[{label}]": values[..., at] for at, label in enumerate(labels)}
    return flat
