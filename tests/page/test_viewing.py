"""Views, layers and downloads, by mouse, by keyboard and on a phone."""

import numpy as np
import pytest
from page_driver import decode, numbers
from PIL import Image
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select


def tab_to(page, selector):
    for _ in range(30):
        if page.run("return document.activeElement.matches(arguments[0])", selector):
            return
        page.press(Keys.TAB)
    pytest.fail(f"The Tab key never reaches {selector}")


def save(page, path):
    """Returns the bytes of the download that `path` names."""
    page["#download"].click()
    # Firefox makes an empty file first, and writes to a .part file beside it.
    page.until(lambda: path.exists() and path.stat().st_size and not [*path.parent.glob("*.part")])
    return path.read_bytes()


def test_the_slider_uncovers_the_photograph(page, photo):
    page.choose(photo)
    top_canvas = """
      const box = document.getElementById("picture").getBoundingClientRect();
      const hits = document.elementsFromPoint(box.left + 0.6 * box.width, box.top + 20);
      return hits.find((hit) => hit.matches("canvas")).id"""
    assert page.run(top_canvas) == "map"
    page.drag("#divider", page["#picture"].size["width"] // 4, 0)
    assert page["#divider"].get_attribute("aria-valuenow") == "75"
    assert page.run(top_canvas) == "photo"
    assert not page["#distance"].is_displayed()


def test_the_legend_labels_its_colours_truly(page, photo):
    page.choose(photo)
    page.give_lens(63)
    depth = page.api_array(photo, "format=npy&fov=63")
    colours, ramp = page.canvas("#map"), page.canvas("#legend-ramp")[0]
    ticks = page.run(
        "return [...arguments[0].children].map((tick) => [tick.textContent, tick.style.left])",
        page["#legend-ticks"],
    )
    assert len(ticks) >= 3
    for label, left in ticks:
        nearest = np.unravel_index(np.abs(depth - numbers(label)[0]).argmin(), depth.shape)
        assert colours[nearest] == pytest.approx(ramp[round(2.55 * numbers(left)[0])], abs=12)


def test_the_uncertainty_layer_is_brighter_where_depth_is_less_sure(page, photo):
    page.choose(photo)
    page.give_lens(63)
    page.select("uncertainty")
    uncertainty = page.api_array(photo, "format=uncertainty&fov=63")
    brightness = page.canvas("#map").sum(axis=2)
    assert np.corrcoef(np.log(uncertainty).ravel(), brightness.ravel())[0, 1] > 0.9


def test_the_changes_layer_marks_what_was_added_to_a_recorded_room(page, photo, rooms, tmp_path):
    page.choose(photo)
    page.select("changes")
    assert "no recording of this place" in page["#legend-title"].text
    room = Image.open(min((rooms / "train/rgb").iterdir()))
    room.paste(Image.open(photo).resize((150, 150)), (250, 250))
    room.save(tmp_path / "changed.png")
    page.choose(tmp_path / "changed.png")
    mask = decode(page.api(tmp_path / "changed.png", "depth?format=changed"), "L") > 0
    layer = page.canvas("#map")
    assert mask[250:400, 250:400].mean() > 0.3
    assert np.array_equal(layer[..., 0] > layer[..., 1] + 50, mask)
    assert "differs from the recording" in page["#legend-title"].text


def test_the_3d_view_turns_and_returns(page, photo):
    page.choose(photo)
    page.select("cloud")
    home = page.canvas("#cloud")
    assert 0.2 < (home[..., 3] > 0).mean() < 0.95
    page.drag("#cloud", -200, 0)
    assert (page.canvas("#cloud") != home).any(axis=2).mean() > 0.2
    page.press(Keys.HOME)
    assert np.array_equal(page.canvas("#cloud"), home)
    page.press(Keys.ARROW_LEFT)
    assert not np.array_equal(page.canvas("#cloud"), home)


def test_points_seen_from_the_camera_make_the_photograph(page, photo):
    page.choose(photo)
    error = page.driver.execute_async_script(
        """
        const [base, done] = arguments;
        const modules = ["estimate", "point-cloud", "photo"].map((m) => import(`${base}/${m}.js`));
        Promise.all(modules).then(async ([{requestEstimate}, {PointCloud}, {resample}]) => {
          const canvas = document.getElementById("photo");
          const file = await new Promise((resolve) => canvas.toBlob(resolve));
          const cloud = new PointCloud(await requestEstimate({file, flags: {}, evidence: []}));
          const [photo, view] = [resample(canvas, canvas), new ImageData(640, 480)];
          cloud.render(photo, {yaw: 0, pitch: 0, distance: 1}, view);
          const errors = view.data.map((value, i) => Math.abs(value - photo.data[i]));
          done(errors.reduce((sum, error) => sum + error) / errors.length);
        });""",
        page.url + "/page",
    )
    assert error < 5


def test_every_download_holds_the_bytes_that_the_api_gives(page, photo, downloads):
    page.choose(photo)
    x, y = page.click_at(200, 150)
    page.press("3", Keys.ENTER)
    page.settle()
    formats = {"npy": "npy", "exr": "exr", "ply": "ply", "json": "json", "mm.png": "png16"}
    formats |= {f"{name}.png": name for name in ("preview", "grey8", "grey16", "changed")}
    formats |= {"uncertainty.npy": "uncertainty", "cm.png": "png16&depth-scale=100"}
    calls = {suffix: f"depth?point={x},{y},3&format={name}" for suffix, name in formats.items()}
    for layout in ("sbs", "half-sbs", "tb", "half-tb", "anaglyph", "rgbd"):
        calls[f"{layout}.jpg"] = f"stereo?layout={layout}&format=jpg"
    menu = Select(page["#format"])
    assert {option.get_attribute("value") for option in menu.options} == set(calls)
    for suffix, call in calls.items():
        menu.select_by_value(suffix)
        assert save(page, downloads / f"{photo.stem}.{suffix}") == page.api(photo, call), suffix


def test_offers_the_models_methods(page, photo):
    page.choose(photo)
    page["#request summary"].click()
    menu = Select(page["#method"])
    assert {option.text for option in menu.options} == {"best", "transfer", "stack", "fast"}
    menu.select_by_visible_text("stack")
    page.settle()
    assert "stack" in page["#summary"].text
    assert "method=stack" in page["#curl"].text


def test_works_by_keyboard_alone(page, photo):
    tab_to(page, "#choose")
    page.run("arguments[0].onclick = () => { window.asked = true; return false; }", page["#file"])
    page.press(Keys.ENTER)
    assert page.run("return window.asked")
    page.choose(photo)
    tab_to(page, "#picture")
    page.press(Keys.ARROW_LEFT, Keys.ARROW_UP, Keys.ENTER, "2.5", Keys.ENTER)
    page.settle()
    assert page["#scale-badge"].text == "metric"
    assert numbers(page["#evidence"].text) == [2.5, 307, 227]
    page.press(Keys.ENTER, 10 * Keys.ARROW_RIGHT, Keys.ENTER)
    assert page["#measurement"].text.endswith(" m")
    page.press(Keys.ESCAPE)
    assert page["#measurement"].text == ""
    tab_to(page, "#divider")
    page.press(Keys.ARROW_RIGHT)
    assert page["#divider"].get_attribute("aria-valuenow") == "55"
    tab_to(page, "#download")
    page["#toolbar [value=slider]"].send_keys(2 * Keys.ARROW_RIGHT)
    assert page["#cloud"].is_displayed()


def test_fits_a_phone(page, photo):
    overflow = "const root = document.documentElement; return root.scrollWidth - root.clientWidth"
    page.resize(320, 640)
    assert page.run(overflow) == 0
    page.deliver("drop", 20 * "long-name" + ".jpg", photo.read_bytes())
    page.settle()
    page.click_at(620, 100)
    page.press("3", Keys.ENTER)
    page.settle()
    assert page["#scale-badge"].text == "metric"
    page.run("for (const details of document.querySelectorAll('details')) details.open = true")
    page["#divider"].send_keys(Keys.END)
    for view in ("slider", "beside", "cloud"):
        page.select(view)
        assert page.run(overflow) == 0, view
        assert page["#cloud" if view == "cloud" else "#map"].size["width"] > 270
