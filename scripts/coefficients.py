"""Prints runtime/src/math/coefficients.rs: Chebyshev fits, made in 60-digit arithmetic."""

from collections.abc import Callable

import mpmath as mp

mp.mp.dps = 60
TAIL_PIVOT = 4


def exp_remainder(r: mp.mpf) -> mp.mpf:
    return (mp.expm1(r) - r) / r**2 if abs(r) > 1e-20 else mp.mpf(1) / 2


def atanh_remainder(z: mp.mpf) -> mp.mpf:
    s = mp.sqrt(z)
    return 2 * (mp.atanh(s) / s - 1) / z


def normal_tail(t: mp.mpf) -> mp.mpf:
    a = TAIL_PIVOT * (1 + t) / (1 - t)
    return (a + TAIL_PIVOT) * mp.ncdf(-a) * mp.exp(a * a / 2)


def stirling_error(t: mp.mpf) -> mp.mpf:
    x = 4 / (t + 1) - 1
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


def stirling_slope(t: mp.mpf) -> mp.mpf:
    x = 4 / (t + 1) - 1
    return x * x * (mp.digamma(x) - mp.log(x) + 1 / (2 * x))


def table(
    name: str,
    meaning: str,
    function: Callable[[mp.mpf], mp.mpf],
    interval: tuple[float, float],
    terms: int,
) -> str:
    highest_first, error = mp.chebyfit(function, interval, terms, error=True)
    rows = "".join(f"    {float(c)!r},\n" for c in reversed(highest_first))
    return (
        f"/// {meaning}, within {mp.nstr(error, 1)}.\n"
        f"pub const {name}: [f64; {terms}] = [\n{rows}];\n"
    )


def main() -> None:
    tail = "(a + k) Φ(-a) exp(a² / 2) in (a - k) / (a + k), for a ≥ 0"
    stirling = "in 4 / (x + 1) - 1, for x ≥ 1"
    parts = [
        "//! Polynomials, lowest power first, as `scripts/coefficients.py` prints them.\n",
        table(
            "EXP", "(exp(r) - 1 - r) / r² for |r| ≤ ln(2) / 2", exp_remainder, (-0.3466, 0.3466), 10
        ),
        table(
            "LN",
            "2 (atanh(s) / s - 1) / s² in s², for |s| ≤ 3 - 2√2",
            atanh_remainder,
            (1e-30, 0.02944),
            7,
        ),
        f"/// The k of [`NORMAL_TAIL`].\npub const TAIL_PIVOT: f64 = {TAIL_PIVOT}.0;\n",
        table("NORMAL_TAIL", tail, normal_tail, (-1, 1 - 1e-9), 24),
        table(
            "STIRLING_ERROR",
            f"x times Stirling's error, {stirling}",
            stirling_error,
            (-1 + 1e-9, 1),
            18,
        ),
        table(
            "STIRLING_SLOPE", f"x² times its slope, {stirling}", stirling_slope, (-1 + 1e-9, 1), 18
        ),
    ]
    print("\n".join(parts), end="")


if __name__ == "__main__":
    main()
