import numpy as np
import pytest

from models_engine.method.curves import Point, fit, nested_shares, spaced
from models_engine.text.records import Record
from models_engine.text.spans import Span

SIZES = [10_000 << doublings for doublings in range(5)]


def points(fs, sizes=SIZES, reach=0.01):
    return [Point(n, f, f - reach, f + reach) for n, f in zip(sizes, fs, strict=True)]


def power_law(characters):
    odds = 2 * (characters / 10_000) ** 0.3
    return odds / (1 + odds)


RISING = points(map(power_law, SIZES))


def test_a_power_law_is_carried_on_and_its_range_widens_with_distance():
    curve = fit(RISING)
    near, far = curve.at(320_000), curve.at(1_280_000)
    assert near.f == pytest.approx(power_law(320_000), abs=0.005)
    assert far.low < power_law(1_280_000) < far.high
    assert far.high - far.low > near.high - near.low


def test_the_need_is_where_the_forecast_and_its_range_meet_the_target():
    curve = fit(RISING)
    need = curve.need(0.83)
    assert need.fewest < need.likely < need.most
    reached = curve.at(need.fewest).high, curve.at(need.likely).f, curve.at(need.most).low
    assert reached == pytest.approx([0.83] * 3, abs=0.001)
    assert curve.need(0.999) == (None, None, None)


def test_a_curve_that_has_levelled_off_promises_little():
    curve = fit(points([0.70, 0.78, 0.80, 0.801, 0.801], reach=0.005))
    assert curve.at(320_000).f < 0.812
    assert curve.need(0.9).likely is None


def test_a_falling_curve_forecasts_no_further_fall():
    curve = fit(points([0.8, 0.75, 0.7, 0.65, 0.6]))
    assert curve.at(640_000).f == curve.at(160_000).f


def test_a_smaller_scored_set_gives_a_wider_range():
    fs = [point.f for point in RISING]
    sure, unsure = (fit(points(fs, reach=reach)).at(320_000) for reach in (0.01, 0.05))
    assert unsure.high - unsure.low > 2 * (sure.high - sure.low)


@pytest.mark.parametrize("sizes", [[], [1000, 8000], [1000, 1500, 2000]])
def test_few_or_close_points_give_no_forecast(sizes):
    assert fit(points([0.7] * len(sizes), sizes)) is None


@pytest.mark.parametrize("f", [0.0, 1.0])
def test_a_set_tagged_all_right_or_all_wrong_gives_a_finite_forecast(f):
    forecast = fit(points([f] * 5, reach=0)).at(320_000)
    assert np.isfinite(forecast).all()
    assert 0 < forecast.low < forecast.high < 1


def test_crowded_points_are_thinned_and_the_latest_stays():
    kept = spaced([(0, "none"), *((size, "old") for size in range(1000, 2001, 10)), (2000, "new")])
    assert len(kept) == 8
    assert kept[-1] == (2000, "new")


def test_shares_are_nested_and_take_a_part_of_an_imported_batch_from_all_over_it():
    records = [Record(f"第{n}句", [Span(0, 1, "PER")]) for n in range(200)]
    batches = [records[:100], records[100:]]
    assert nested_shares(batches)[0] == [records[:25]]
    shares = nested_shares(batches, imported=[0])
    assert [list(map(len, share)) for share in shares] == [[25], [50], [100], [100, 100]]
    rows = [{records.index(record) for record in share[0]} for share in shares]
    assert rows[0] < rows[1] < rows[2]
    assert min(rows[0]) < 25 < 75 < max(rows[0])
