"""Data for the models in further.rs."""

from collections.abc import Callable

import numpy as np
import pandas as pd

Rng = np.random.Generator


def with_gaps(values: np.ndarray, share: float, rng: Rng) -> pd.Series:
    """The first two cells are kept, since a series is conditioned on them."""
    missing = rng.random(len(values)) < share
    missing[:2] = False
    return pd.Series(values).convert_dtypes().mask(missing)


def inv_logit(x: np.ndarray) -> np.ndarray:
    share: np.ndarray = 1 / (1 + np.exp(-x))
    return share


def bounded_gaps(rng: Rng) -> pd.DataFrame:
    rain = rng.normal(size=200)
    share = inv_logit(0.6 * rain - 0.3)
    cover = rng.beta(8 * share, 8 * (1 - share), size=200)
    crop = rng.gamma(6, np.exp(0.5 + cover + 0.3 * rain) / 6)
    return pd.DataFrame({"crop": crop, "cover": with_gaps(cover, 0.2, rng), "rain": rain})


def category_gaps(rng: Rng) -> pd.DataFrame:
    age, diet = rng.normal(size=300), rng.choice(3, size=300, p=[0.5, 0.3, 0.2])
    ill = rng.binomial(1, inv_logit(np.array([-1, 0, 1])[diet] + 0.7 * age))
    return pd.DataFrame({"ill": ill, "diet": with_gaps(diet + 1, 0.25, rng), "age": age})


def robust_groups(rng: Rng) -> pd.DataFrame:
    x, lab = rng.normal(size=400), rng.integers(20, size=400)
    y = rng.normal(1, 0.7, size=20)[lab] + 0.5 * x + 0.8 * rng.standard_t(3, size=400)
    return pd.DataFrame({"y": y, "x": x, "lab": lab + 1})


def truncated_assay(rng: Rng) -> pd.DataFrame:
    dose = rng.normal(size=150)
    tries = rng.normal(1 + 0.8 * dose, 1, size=(1000, 150))
    level = tries[(tries > 0).argmax(axis=0), np.arange(150)]
    return pd.DataFrame({"level": level, "dose": with_gaps(dose, 0.2, rng)})


def gappy_series(rng: Rng) -> pd.DataFrame:
    y = 0.5 * rng.standard_t(5, size=300)
    for t in range(2, 300):
        y[t] += 0.2 + 0.6 * y[t - 1] - 0.3 * y[t - 2]
    return pd.DataFrame({"t": np.arange(300), "y": with_gaps(y, 0.15, rng)})


MODELS: dict[str, Callable[[Rng], pd.DataFrame]] = {
    make.__name__: make
    for make in [bounded_gaps, category_gaps, robust_groups, truncated_assay, gappy_series]
}
