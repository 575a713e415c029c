"""The page's numbers, against the API's and against the rendered truth."""

import re
from pathlib import Path

import numpy as np
import pytest
from page_driver import numbers
from PIL import Image
from selenium.webdriver import Keys

ROOT = Path(__file__).resolve().parents[2]

# The page rounds to three digits.
ROUNDING = 0.006


def length(depth, start, end):
    focal = 320 / np.tan(np.radians(63 / 2))
    a, b = (
        depth[y, x] * np.array([(x - 319.5) / focal, (y - 239.5) / focal, 1])
        for x, y in (start, end)
    )
    return np.linalg.norm(a - b)


def test_gives_no_metres_while_the_scale_is_relative(page, photo):
    page.choose(photo)
    assert page["#scale-badge"].text == "relative"
    assert "lens is unknown" in page["#scale-reason"].text
    assert "click a point and type its distance" in page["#scale-advice"].text
    x, y = page.point_at(150, 200)
    depth = page.api_array(photo, "format=npy")
    ratio = depth[y, x] / np.percentile(depth, 1)
    assert numbers(page["#readout-depth"].text) == pytest.approx([ratio], rel=0.02)
    page.click_at(100, 100)
    page.click_at(500, 300)
    page.point_at(150, 200)
    assert not re.search(r"\d m\b", page["body"].text)


def test_reads_the_depth_and_interval_under_the_pointer(page, photo):
    page.choose(photo)
    page.give_lens(63)
    assert page["#scale-badge"].text == "metric"
    depth = page.api_array(photo, "format=npy&fov=63")
    uncertainty = page.api_array(photo, "format=uncertainty&fov=63")
    for view, pane in [("slider", 0), ("beside", 0), ("beside", 1)]:
        page.select(view)
        for target in [(30, 40), (600, 450)]:
            x, y = page.point_at(*target, pane=pane)
            expected = depth[y, x] * np.exp(uncertainty[y, x] * np.array([0, -1, 1]))
            assert numbers(page["#readout"].text)[:3] == pytest.approx(expected, rel=ROUNDING)


def test_a_typed_distance_makes_the_map_metric_until_it_is_removed(page, photo):
    page.choose(photo)
    x, y = page.click_at(200, 150)
    page.press("3,5", Keys.ENTER)
    page.settle()
    assert page["#scale-badge"].text == "metric"
    depth = page.api_array(photo, f"format=npy&point={x},{y},3.5")
    x, y = page.point_at(500, 400)
    assert numbers(page["#readout-depth"].text) == pytest.approx([depth[y, x]], rel=ROUNDING)
    page.click_at(100, 300)
    page.click_at(500, 300)
    assert "assumes 63°" in page["#measure-help"].text
    page["#evidence button"].click()
    page.settle()
    assert page["#scale-badge"].text == "relative"


def test_measures_a_recorded_room(page, rooms):
    photo = min((rooms / "train/rgb").iterdir())
    truth = np.asarray(Image.open(rooms / f"train/depth/{photo.stem}.png")) / 1000
    page.choose(photo)
    page.give_lens(63)
    ends = page.click_at(90, 120), page.click_at(560, 400)
    (measured,) = numbers(page["#measurement"].text)
    depth = page.api_array(photo, "format=npy&fov=63")
    assert measured == pytest.approx(length(depth, *ends), rel=ROUNDING)
    assert measured == pytest.approx(length(truth, *ends), rel=0.05)
    assert "assumes" not in page["#measure-help"].text


def test_a_typed_length_asks_for_the_lens_and_then_holds(page, photo):
    page.choose(photo)
    page.click_at(100, 100)
    page.click_at(500, 120)
    page.press("2.5", Keys.ENTER)
    page.settle()
    assert "only through a known lens" in page["#scale-reason"].text
    page.give_lens(63)
    page.click_at(100, 100)
    page.click_at(500, 120)
    assert numbers(page["#measurement"].text) == pytest.approx([2.5], rel=0.05)


def test_refuses_a_word_and_explains_a_wrong_unit(page, photo):
    page.choose(photo)
    page.click_at(200, 150)
    page.press("far", Keys.ENTER)
    assert "in metres" in page["#distance"].get_attribute("validationMessage")
    page["#distance"].send_keys(3 * Keys.BACKSPACE, "3500", Keys.ENTER)
    page.settle()
    assert page["#scale-badge"].text == "relative"
    assert "do not fit" in page["#scale-reason"].text
    assert "left out" in page["#evidence-note"].text


def test_a_new_photograph_forgets_the_measurements(page, photo):
    page.choose(photo)
    page.give_lens(63)
    page.click_at(200, 150)
    page.press("3", Keys.ENTER)
    page.choose(max(photo.parent.iterdir()))
    assert page["#scale-badge"].text == "relative"
    assert page["#evidence"].text == page["#fov"].get_attribute("value") == ""


def test_every_scale_reason_has_the_pages_own_words():
    proto = (ROOT / "proto/fathom/v1/depth.proto").read_text()
    script = (ROOT / "server/http/page/scale-card.js").read_text()
    codes = re.findall(r"SCALE_REASON_(\w+) = [1-9]", proto)
    assert codes
    assert [code for code in codes if f"  {code.lower()}: [" not in script] == []
