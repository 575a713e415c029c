"""How a photograph reaches the page, and what happens when that goes wrong."""

import numpy as np
import pytest
from page_driver import decode, numbers
from PIL import Image
from selenium.webdriver import Keys


def assert_shows(page, photo, sent=None):
    """Checks that the page shows `photo`, aligned with the API's depth for the file `sent`."""
    shown, expected = page.canvas("#photo")[..., :3], decode(photo.read_bytes())
    assert shown.shape == expected.shape
    assert np.abs(shown - expected).mean() < 4
    preview = decode(page.api(sent or photo, "depth?format=preview"))
    assert np.abs(page.canvas("#map")[..., :3] - preview).mean() < 4


def test_shows_a_chosen_photograph(page, photo):
    assert page["#choose"].is_displayed()
    page.choose(photo)
    assert not page["#choose"].is_displayed()
    assert page["#file-name"].text == photo.name
    assert_shows(page, photo)


@pytest.mark.parametrize("event", ["drop", "paste"])
def test_shows_a_dropped_or_pasted_photograph(page, photo, event):
    page.deliver(event, "room.jpg", photo.read_bytes())
    page.settle()
    assert_shows(page, photo)


@pytest.mark.parametrize(
    ("suffix", "orientation", "degrees"), [("jpg", 6, 90), ("webp", 3, 180), ("png", 8, 270)]
)
def test_turns_a_photograph_upright(page, photo, tmp_path, suffix, orientation, degrees):
    exif = Image.Exif()
    exif[0x0112] = orientation
    turned = tmp_path / f"turned.{suffix}"
    Image.open(photo).rotate(degrees, expand=True).save(turned, exif=exif, quality=95)
    page.choose(turned)
    assert_shows(page, photo, turned)


def test_shows_a_format_that_the_browser_cannot_decode(page, photo, tmp_path):
    Image.open(photo).save(tmp_path / "room.tiff")
    page.choose(tmp_path / "room.tiff")
    assert_shows(page, photo, tmp_path / "room.tiff")


def test_gives_positions_in_pixels_of_a_large_photograph(page, photo, tmp_path):
    size = (2400, 1800)
    Image.open(photo).resize(size).save(tmp_path / "large.jpg")
    page.choose(tmp_path / "large.jpg")
    x, y = page.click_at(1900, 500, size=size)
    page.press("3", Keys.ENTER)
    page.settle()
    assert numbers(page["#evidence"].text) == [3, x, y]
    depth = page.api_array(tmp_path / "large.jpg", f"format=npy&point={x},{y},3")
    assert numbers(page["#readout-depth"].text) == pytest.approx([3], rel=0.02)
    x, y = page.point_at(200, 1600, size=size)
    assert numbers(page["#readout-depth"].text) == pytest.approx([depth[y, x]], rel=0.02)


def test_leaves_letterbox_bars_unpainted(page, photo, tmp_path):
    boxed = Image.new("RGB", (640, 640))
    boxed.paste(Image.open(photo), (0, 80))
    boxed.save(tmp_path / "boxed.png")
    page.choose(tmp_path / "boxed.png")
    painted = page.canvas("#map")[:, 320, 3] > 0
    assert not painted[:75].any() and painted[85:555].all() and not painted[565:].any()
    page.point_at(200, 30, size=(640, 640))
    assert not page["#readout"].is_displayed()


def test_keeps_a_file_name_as_text(page, photo):
    name = "<img src=x id=injected>'&amp;.jpg"
    page.deliver("drop", name, photo.read_bytes())
    page.settle()
    page["#request summary"].click()
    assert page["#file-name"].text == name
    assert "'@<img src=x id=injected>'\\''&amp;.jpg'" in page["#curl"].text
    assert page.run("return document.getElementById('injected')") is None


def test_ignores_a_late_reply_for_an_earlier_photograph(page, photo):
    # The first reply is held back, and arrives even though its request was cancelled.
    page.run("""
      const fetch = window.fetch;
      window.fetch = async (url, options) => {
        if (options.body?.name !== "first.jpg") return fetch(url, options);
        const response = await fetch(url, {...options, signal: null});
        const parts = await response.formData();
        await new Promise((resolve) => { window.release = resolve; });
        return {ok: true, formData: () => parts};
      };""")
    page.deliver("drop", "first.jpg", max(photo.parent.iterdir()).read_bytes())
    page.until(lambda: page.run("return 'release' in window"))
    page.choose(photo)
    page.driver.execute_async_script("release(); setTimeout(arguments[0], 300)")
    assert page["#file-name"].text == photo.name
    assert_shows(page, photo)


def test_explains_a_file_that_is_no_image_and_recovers(page, photo):
    page.deliver("drop", "notes.txt", b"These are words, and not a picture.")
    page.settle()
    assert "could not use this" in page["#problem"].text
    assert "JPEG" in page["#problem"].text
    assert page["#choose"].is_displayed()
    page.choose(photo)
    assert not page["#problem"].is_displayed()


def test_explains_a_file_that_is_too_large(page, serve, photo, tmp_path):
    page.load(serve("--max-request-mib", 1).url)
    Image.open(photo).resize((1600, 1200)).save(tmp_path / "large.bmp")
    page.choose(tmp_path / "large.bmp")
    assert "too large" in page["#problem"].text


def test_offers_another_try_when_the_server_is_busy(page, photo):
    page.run("""
      const fetch = window.fetch;
      window.fetch = async () => {
        window.fetch = fetch;
        return new Response("", {status: 429, headers: {"Retry-After": "3"}});
      };""")
    page.choose(photo)
    assert page["#problem-text"].text == "The server is busy. Try again in 3 seconds."
    page["#retry"].click()
    page.settle()
    assert_shows(page, photo)


def test_keeps_the_picture_when_the_server_stops(page, serve, photo):
    server = serve()
    page.load(server.url)
    page.choose(photo)
    server.close()
    page.give_lens(63)
    assert "could not be reached" in page["#problem"].text
    assert page["#scale-badge"].text == "relative"
    assert page["#map"].is_displayed()


def test_asks_for_a_token_and_stores_it_nowhere(page, serve, photo, tmp_path):
    (tmp_path / "token").write_text("correct-horse-battery-staple\n")
    page.load(serve("--token-file", tmp_path / "token").url)
    page.until(lambda: "needs a token" in page["#problem"].text)
    page.choose(photo)
    page["#token"].send_keys("wrong", Keys.ENTER)
    page.until(lambda: "refused that token" in page["#problem"].text)
    page["#token"].send_keys("correct-horse-battery-staple", Keys.ENTER)
    page.settle()
    assert page["#scale-badge"].text == "relative"
    assert page.run("return [localStorage.length, sessionStorage.length]") == [0, 0]
    assert page.driver.get_cookies() == []
    assert "horse" not in page.driver.page_source
