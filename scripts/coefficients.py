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
    print("//! Polynomials, lowest power first, as `scripts/coefficients.py` prints them.\n")
    print(
        table(
            "EXP", "(exp(r) - 1 - r) / r² for |r| ≤ ln(2) / 2", exp_remainder, (-0.3466, 0.3466), 10
        )
    )
    print(
        table(
            "LN",
            "2 (atanh(s) / s - 1) / s² in s², for |s| ≤ 3 - 2√2",
            atanh_remainder,
            (1e-30, 0.02944),
            7,
        )
    )
    print(f"/// The k of [`NORMAL_TAIL`].\npub const TAIL_PIVOT: f64 = {TAIL_PIVOT}.0;\n")
    print(
        table(
            "NORMAL_TAIL",
            "(a + k) Φ(-a) exp(a² / 2) in (a - k) / (a + k), for a ≥ 0",
            normal_tail,
            (-1, 1 - 1e-9),
            24,
        ),
        end="",
    )


if __name__ == "__main__":
    main()
