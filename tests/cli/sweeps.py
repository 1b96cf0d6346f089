"""Random sweeps, and their values by the documented rules in exact arithmetic."""

import itertools
import math
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction

from scipy.stats import qmc

WIDE = Context(prec=50)


def exact(number):
    """The decimal that a job file holds for this number."""
    return Fraction(str(number))


def decimal(fraction, context=WIDE):
    return context.divide(fraction.numerator, fraction.denominator)


def between(first, last, share, log):
    if log:
        return first * Fraction(WIDE.power(decimal(last / first), decimal(share)))
    return first + (last - first) * share


def to_15_digits(value):
    return float(decimal(value, Context(prec=15)))


def listed_values(form):
    """Of a list, or of a range with a step or a count. A range is of integers if it starts at one."""
    if isinstance(form, list):
        return form
    first, last = exact(form["from"]), exact(form["to"])
    if "step" in form:
        step = exact(form["step"])
        values = [first + i * step for i in range((last - first) // step + 1)]
    else:
        values = [between(first, last, Fraction(i, form["count"] - 1), form.get("log")) for i in range(form["count"])]
    return [round(value) if isinstance(form["from"], int) else to_15_digits(value) for value in values]


def value_at(form, share):
    """The value that lies this far along a name of a sobol sweep."""
    if isinstance(form, list) or "step" in form or "count" in form:
        values = listed_values(form)
        return values[math.floor(share * len(values))]
    if isinstance(form["from"], float):
        return to_15_digits(between(exact(form["from"]), exact(form["to"]), share, form.get("log")))
    low, high = sorted([exact(form["from"]), exact(form["to"])])
    if form["from"] > form["to"]:
        return math.ceil(round(between(high + 1, low, share, form.get("log")), 20)) - 1
    return math.floor(round(between(low, high + 1, share, form.get("log")), 20))  # a whole power may fall short


def points(sweep, mode, count=None):
    """For each point, the value of each name."""
    if mode == "sobol":
        shares = qmc.Sobol(len(sweep), scramble=False).random_base2(count.bit_length())[:count]
        rows = [map(value_at, sweep.values(), map(Fraction, row)) for row in shares]
    else:
        columns = [listed_values(form) for form in sweep.values()]
        rows = itertools.product(*columns) if mode == "grid" else zip(*columns, strict=True)
    return [dict(zip(sweep, row, strict=True)) for row in rows]


@dataclass
class Choices:
    options: list

    def draw(self, rng):
        return rng.choice(self.options)

    def form(self, rng, count):
        return [self.draw(rng) for _ in range(count)]

    def open_form(self, rng):
        return self.form(rng, rng.randint(1, 5))


@dataclass
class Numbers:
    """The multiples of 10^-decimals from `low` to `high` of them; integers if there are no decimals."""

    low: int
    high: int
    decimals: int = 0

    def scaled(self, ticks):
        return float(Decimal(ticks).scaleb(-self.decimals)) if self.decimals else ticks

    def draw(self, rng):
        return self.scaled(rng.randint(self.low, self.high))

    def ends(self, rng):
        span = {"from": self.draw(rng), "to": self.draw(rng)}
        return {**span, "log": True} if self.low > 0 and rng.random() < 0.5 else span

    def even_range(self, rng, count, by_step):
        step = rng.randint(1, (self.high - self.low + 1) // count)
        spare = rng.choice([0, step - 1, rng.randrange(step)]) if by_step else 0
        length = step * (count - 1) + spare
        first = rng.randint(self.low, self.high - length)
        if rng.random() < 0.5:
            first, length, step = first + length, -length, -step
        span = {"from": self.scaled(first), "to": self.scaled(first + length)}
        return {**span, "step": self.scaled(step)} if by_step else {**span, "count": count}

    def form(self, rng, count):
        """A list or a range of `count` values."""
        kind = rng.choice(["list", "step", "count", "ends"])
        if kind == "list" or count > self.high - self.low:
            return [self.draw(rng) for _ in range(count)]
        if kind == "ends" and self.decimals:
            return {**self.ends(rng), "count": count}
        if kind == "ends" and self.low <= 1 and 3**count <= self.high:
            first, last = rng.sample([1, rng.choice([2, 3]) ** (count - 1)], 2)
            return {"from": first, "to": last, "count": count, "log": True}
        return self.even_range(rng, count, by_step=kind == "step")

    def open_form(self, rng):
        """What a sobol sweep takes. Huge integers get no bare range, as a long double would round its shares."""
        return self.ends(rng) if self.high < 2**50 and rng.random() < 0.75 else self.form(rng, rng.randint(2, 6))


def random_sweep(rng, domains, mode):
    """Dotted names, of which those of one group stand together, as they must in a file."""
    names = rng.sample(sorted(domains), min(4, len(domains)) if mode == "grid" else len(domains))
    groups = [name.partition(".")[0] for name in names]
    names.sort(key=lambda name: groups.index(name.partition(".")[0]))
    if mode == "sobol":
        return {name: domains[name].open_form(rng) for name in names}
    shared = rng.randint(5, 20)
    return {name: domains[name].form(rng, shared if mode == "zip" else rng.randint(2, 3)) for name in names}
