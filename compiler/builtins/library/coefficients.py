#!/usr/bin/env python3
"""Derives the constants and polynomials of the portable math. It needs mpmath.

python3 coefficients.py float >float_coefficients.h
python3 coefficients.py double >double_coefficients.h
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore

mp.mp.prec = 400
Number = Any


@dataclass
class Fit:
    """A function on an interval, and how many terms it takes for float and for double."""

    name: str
    meaning: str
    function: Callable[[Number], Number]
    low: Number
    high: Number
    terms: tuple[int, int]


def of_root(function: Callable[[Number], Number]) -> Callable[[Number], Number]:
    return lambda z: function(mp.sqrt(z))


def scaled_erfc(t: Number) -> Number:
    x = 3 * (1 + t) / (1 - t)
    return mp.erfc(x) * mp.exp(x * x) * (x + 3)


def stirling(w: Number) -> Number:
    x = 1 / mp.sqrt(w)
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


def fits(wide: bool) -> list[Fit]:
    eighth = (mp.pi / 4 * 1.01) ** 2
    ratio = mp.mpf(0.1716) ** 2
    # fmt: off
    return [
        Fit("exp", "exp(x) = 1 + x + x^2 P(x)",
            lambda x: (mp.expm1(x) - x) / x**2, -0.3472, 0.3473, (6, 11)),
        Fit("log", "log((1 + s) / (1 - s)) = 2 s + s^3 P(s^2)",
            of_root(lambda s: 2 * (mp.atanh(s) - s) / s**3), 0, ratio, (3, 7)),
        Fit("fine_log", "log((1 + s) / (1 - s)) = 2 s + 2 s^3 / 3 + s^5 P(s^2)",
            of_root(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5), 0, ratio, (3, 8)),
        Fit("sin", "sin(x) = x + x^3 P(x^2)",
            of_root(lambda x: (mp.sin(x) - x) / x**3), 0, eighth, (3, 6)),
        Fit("cos", "cos(x) = 1 - x^2 / 2 + x^4 P(x^2)",
            of_root(lambda x: (mp.cos(x) - 1 + x * x / 2) / x**4), 0, eighth, (3, 6)),
        Fit("asin", "asin(x) = x + x^3 P(x^2)",
            of_root(lambda x: (mp.asin(x) - x) / x**3), 0, 0.25, (6, 13)),
        Fit("atan", "atan(x) = x + x^3 P(x^2)",
            of_root(lambda x: (mp.atan(x) - x) / x**3), 0, 0.25, (6, 13)),
        Fit("erf", "erf(x) = x + x P(x^2)",
            of_root(lambda x: mp.erf(x) / x - 1), 0, 0.5625, (6, 11)),
        Fit("erfc", "erfc(x) = exp(-x^2) P((x - 3) / (x + 3)) / (x + 3)",
            scaled_erfc, -0.601, 0.81 if wide else 0.56, (9, 21)),
        Fit("gamma", "1 / gamma(1 + x) = 1 + x P(x)",
            lambda x: (mp.rgamma(1 + x) - 1) / x, -0.5001, 0.5002, (8, 16)),
        Fit("stirling", "lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x",
            stirling, 0, 1 / mp.mpf(72), (2, 6)),
    ]
    # fmt: on


def rounded(value: Number, digits: int) -> Number:
    with mp.workprec(digits):
        return +value


def literal(value: Number, wide: bool) -> str:
    fraction, exponent = float(rounded(value, 53 if wide else 24)).hex().split("p")
    return f"{fraction.rstrip('0').rstrip('.')}p{exponent}{'' if wide else 'f'}"


def print_parts(name: str, value: Number, digits: list[int], wide: bool) -> None:
    """Each part is what the parts before it left out, rounded to its number of binary digits."""
    for suffix, count in zip(["", "_2", "_3"], digits, strict=False):
        part = rounded(value, count)
        print(f"#define {name}{suffix} ({literal(part, wide)})")
        value -= part


def print_constants(wide: bool) -> None:
    full = 53 if wide else 24
    short = 41 if wide else 15
    print("/* NAME_2 and NAME_3 are what NAME leaves out. Multiples of a SHORT_ are exact. */")
    for name, value, digits in [
        ("SHORT_LN2", mp.log(2), [short, full]),
        ("SHORT_LG2", mp.log10(2), [short, full]),
        ("LN2", mp.log(2), [full, full]),
        ("LN10", mp.log(10), [full, full]),
        ("BY_LN2", 1 / mp.log(2), [full, full]),
        ("BY_LN10", 1 / mp.log(10), [full, full]),
        ("BY_LG2", 1 / mp.log10(2), [full]),
        ("HALF_PI", mp.pi / 2, [full, full, full]),
        ("BY_HALF_PI", 2 / mp.pi, [full]),
        ("THIRD", mp.mpf(1) / 3, [full, full]),
        ("SQRT_HALF", mp.sqrt(0.5), [full]),
        ("LN_SQRT_TWO_PI", mp.log(2 * mp.pi) / 2, [full, full]),
    ]:
        print_parts(name, value, digits, wide)


def print_turn_bits(wide: bool) -> None:
    count = 19 if wide else 5
    with mp.workprec(64 * count + 64):
        bits = int(mp.floor(2 / mp.pi * 2 ** (64 * count)))
    words = [f"0x{bits >> 64 * i & 2**64 - 1:016x}" for i in range(count, -1, -1)]
    print(f"\n/* pi / 4, times 2^64. */\n#define FIXED_QUARTER_PI 0x{int(mp.pi * 2**62):x}UL")
    print("\n/* 2 / pi: a word before the binary point, and then its fraction. */")
    print("static constant ulong quarter_turn_bits[] = {")
    row = 4 if wide else 3
    for first in range(0, len(words), row):
        print("    " + ", ".join(words[first : first + row]) + ",")
    print("};")


def print_polynomial(fit: Fit, wide: bool) -> None:
    """Interpolation at Chebyshev's nodes comes within a digit of the best polynomial."""
    terms, error = mp.chebyfit(fit.function, [fit.low, fit.high], fit.terms[wide], error=True)
    print(f"\n/* {fit.meaning}")
    low, high = mp.nstr(mp.mpf(fit.low), 4), mp.nstr(mp.mpf(fit.high), 4)
    print(f" * P is within 2^{int(mp.ceil(mp.log(error, 2)))} from {low} to {high}. */")
    print(f"HELPER real {fit.name}_polynomial(real x) {{")
    print(f"    real sum = {literal(terms[0], wide)};")
    for term in terms[1:-1]:
        print(f"    sum = mad(sum, x, {literal(term, wide)});")
    print(f"    return mad(sum, x, {literal(terms[-1], wide)});\n}}")


def main() -> None:
    wide = sys.argv[1] == "double"
    print("/* Written by coefficients.py. */\n")
    print_constants(wide)
    print_turn_bits(wide)
    for fit in fits(wide):
        fit.low = fit.low or mp.mpf(2) ** -40
        print_polynomial(fit, wide)


if __name__ == "__main__":
    main()
