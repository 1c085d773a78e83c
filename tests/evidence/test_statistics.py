import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegen.evidence.statistics import mcnemar, nearest_rank, pass_power, wilson
from tests.helpers import case, project
from tests.reports import evidence_of


@pytest.mark.parametrize(
    ("passes", "total", "interval"), [(13, 16, (0.5699, 0.9341)), (3, 3, (0.4385, 1)), (0, 20, (0, 0.1611))]
)
def test_wilson_gives_the_published_values(passes, total, interval):
    assert wilson(passes, total) == pytest.approx(interval, abs=5e-5)


@pytest.mark.parametrize(
    ("helped", "hurt", "p"),
    [
        (6, 16, 0.052479),
        (5, 0, 0.0625),
        (6, 0, 0.03125),
        (3, 0, 0.25),
        (0, 0, 1),
        (134, 24, 9.956e-20),
        (36, 143, 2.699e-16),
    ],
)
def test_mcnemar_gives_the_published_values(helped, hurt, p):
    assert mcnemar(helped, hurt) == pytest.approx(p, rel=1e-4, abs=0)


@given(st.integers(0, 200), st.integers(0, 200))
def test_mcnemar_equals_the_sum_that_defines_it(helped, hurt):
    tosses = helped + hurt
    tail = Fraction(sum(math.comb(tosses, k) for k in range(min(helped, hurt) + 1)), 2**tosses)
    assert mcnemar(helped, hurt) == pytest.approx(float(min(1, 2 * tail)), rel=1e-9, abs=0)


def test_ten_thousand_changed_cases_do_not_overflow():
    assert mcnemar(10_000, 10_000) == 1
    assert mcnemar(5_100, 4_900) == pytest.approx(0.0466, abs=1e-4)
    assert mcnemar(10_000, 0) == 0


def test_pass_power_gives_the_published_values():
    assert pass_power([(9, 10)], 3) == pytest.approx(0.7)
    passes = [count for count, tasks in enumerate([14, 12, 10, 4, 10]) for _ in range(tasks)]
    cases = [case(f"c{n}", ["good"] * count + ["bad"] * (4 - count)) for n, count in enumerate(passes)]
    [(_, powers)] = evidence_of(project(*cases)).variants[0].powers
    assert [each.chance for each in powers] == pytest.approx([0.420, 0.273, 0.220, 0.200], abs=5e-4)


def test_nearest_rank():
    assert [nearest_rank(range(1, 21), percent) for percent in (50, 95)] == [10, 19]
    assert nearest_rank([7], 95) == 7
