"""Prints tests/suite/distributions.csv: SciPy's log density and log tails for each distribution.

SciPy takes the logarithm of a tail after it has underflowed, so the table stops at 1e-290.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats

Family = tuple[Callable[..., Any], list[tuple[float, ...]]]

FAMILIES: dict[str, Family] = {
    "Normal": (stats.norm, [(1, 2)]),
    "LogNormal": (lambda m, s: stats.lognorm(s, scale=np.exp(m)), [(0.5, 0.8)]),
    "StudentT": (stats.t, [(3, 1, 2), (0.7, 0, 1), (150, -2, 0.5)]),
    "Cauchy": (stats.cauchy, [(1, 2)]),
    "Laplace": (stats.laplace, [(1, 2)]),
    "Logistic": (stats.logistic, [(1, 2)]),
    "HalfNormal": (lambda s: stats.halfnorm(scale=s), [(2,)]),
    "HalfCauchy": (lambda s: stats.halfcauchy(scale=s), [(2,)]),
    "Exponential": (lambda r: stats.expon(scale=1 / r), [(3,)]),
    "Gamma": (lambda a, r: stats.gamma(a, scale=1 / r), [(2, 3), (0.3, 1), (1e4, 50)]),
    "InverseGamma": (lambda a, s: stats.invgamma(a, scale=s), [(3, 2)]),
    "Weibull": (lambda k, s: stats.weibull_min(k, scale=s), [(1.5, 2), (0.6, 1)]),
    "Pareto": (lambda low, k: stats.pareto(k, scale=low), [(2, 3)]),
    "Beta": (stats.beta, [(2, 5), (0.5, 4), (300, 900)]),
    "Uniform": (lambda low, high: stats.uniform(low, high - low), [(-1, 3)]),
    "Bernoulli": (stats.bernoulli, [(0.3,)]),
    "Binomial": (stats.binom, [(10, 0.3), (2000, 0.4)]),
    "BetaBinomial": (stats.betabinom, [(12, 2, 0.7), (40, 3, 4)]),
    "Poisson": (stats.poisson, [(3.5,), (800,)]),
    "NegativeBinomial": (lambda m, k: stats.nbinom(k, k / (k + m)), [(4, 0.6), (300, 25)]),
}


def points(law: Any) -> list[float]:
    """The body, and as far into each tail as is still inside the support."""
    low, high = law.support()
    body = law.ppf([0.02, 0.3, 0.55, 0.9, 0.999])
    if hasattr(law.dist, "pmf"):
        far = [low, high, np.floor(body[0] / 2), 2 * body[-1], 4 * body[-1]]
        return sorted({x for x in [*body, *far] if low <= x <= high and np.isfinite(x)})
    far = [quantile(p) for quantile in (law.ppf, law.isf) for p in (1e-9, 1e-40, 1e-200)]
    rounded = {float(f"{x:.4g}") for x in [*body, *far]}
    return sorted(x for x in rounded if low < x < high and 1e-100 < abs(x) < 1e100)


def ln_tails(lower: float, upper: float) -> tuple[float, float]:
    """The larger tail comes from the smaller, which has the digits."""
    if lower < upper:
        return np.log(lower), np.log1p(-lower)
    return np.log1p(-upper), np.log(upper)


def main() -> None:
    print("name,arguments,x,log_density,ln_at_most,ln_at_least")
    for name, (family, settings) in FAMILIES.items():
        for arguments in settings:
            law = family(*arguments)
            step = 1 if hasattr(law.dist, "pmf") else 0
            for x in points(law):
                at_most = ln_tails(law.cdf(x), law.sf(x))[0]
                at_least = ln_tails(law.cdf(x - step), law.sf(x - step))[1]
                figures = [law.logpmf(x) if step else law.logpdf(x), at_most, at_least]
                if min(figures) > np.log(1e-290):
                    given = " ".join(str(argument) for argument in arguments)
                    print(name, given, x, *(f"{figure:.12g}" for figure in figures), sep=",")


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main()
