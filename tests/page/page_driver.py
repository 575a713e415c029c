"""Uses the page as a person would, and asks the API for the values that it should show."""

import base64
import io
import re
import urllib.request

import numpy as np
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

WATCH = """() => {
  const complaints = (window.complaints = []);
  addEventListener("error", (e) => complaints.push(e.message ?? e.target.outerHTML), true);
  addEventListener("unhandledrejection", (e) => complaints.push(String(e.reason)));
  addEventListener("securitypolicyviolation", (e) => complaints.push(e.violatedDirective));
  console.error = (...words) => complaints.push(words.join(" "));
}"""

# WebDriver cannot drag a file from the desktop or put one on the clipboard.
DELIVER = """
const [type, name, base64] = arguments;
const data = new DataTransfer();
data.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
const event = new Event(type, {bubbles: true, cancelable: true});
event[type === "drop" ? "dataTransfer" : "clipboardData"] = data;
document.body.dispatchEvent(event);
"""


def numbers(text):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]


class Page:
    def __init__(self, driver, url):
        self.driver = driver
        self.resize(1280, 800)
        self.load(url)

    @staticmethod
    def watch(driver):
        """Makes every later document collect its errors in `window.complaints`."""
        driver.script.pin(WATCH)

    def load(self, url):
        self.url = url
        self.driver.get(url + "/")

    def resize(self, width, height):
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport={"width": width, "height": height}
        )

    def __getitem__(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def until(self, condition):
        return WebDriverWait(self.driver, 30, poll_frequency=0.02).until(lambda _: condition())

    def settle(self):
        """Waits until no estimate is under way."""
        self.until(lambda: self["#workspace"].get_attribute("aria-busy") == "false")

    def choose(self, path):
        self["#file"].send_keys(str(path))
        self.until(lambda: self["#file"].get_attribute("value") == "")
        self.settle()

    def deliver(self, event, name, content):
        """Drops or pastes a file, without waiting for its estimate."""
        self.run(DELIVER, event, name, base64.b64encode(content).decode())

    def select(self, value):
        """Picks a view or a layer."""
        self[f"#toolbar [value={value}]"].click()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def give_lens(self, degrees):
        if not self["#fov"].is_displayed():
            self["#camera summary"].click()
        self["#fov"].send_keys(str(degrees), Keys.ENTER)
        self.settle()

    def point_at(self, x, y, size=(640, 480), pane=0, click=False):
        """Moves the mouse near a pixel of an image of `size`, and returns the pixel it reached."""
        box = self.run(
            "return document.querySelectorAll('.pane')[arguments[0]].getBoundingClientRect()", pane
        )
        zoom = np.array([box["width"], box["height"]]) / size
        corner = np.array([box["left"], box["top"]])
        screen = np.round(corner + zoom * [x + 0.5, y + 0.5]).astype(int)
        actions = ActionBuilder(self.driver, duration=0)
        actions.pointer_action.move_to_location(*screen.tolist())
        if click:
            actions.pointer_action.click()
        actions.perform()
        return tuple(int(value) for value in (screen - corner) / zoom)

    def click_at(self, x, y, **where):
        return self.point_at(x, y, click=True, **where)

    def drag(self, selector, right, down):
        actions = ActionChains(self.driver, duration=0)
        actions.drag_and_drop_by_offset(self[selector], right, down).perform()

    def canvas(self, selector):
        """Returns a canvas's RGBA pixels, once any pending frame is drawn."""
        url = self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame("
            "() => arguments[1](arguments[0].toDataURL())))",
            self[selector],
        )
        return decode(base64.b64decode(url.partition(",")[2]), "RGBA")

    def api(self, path, call):
        request = urllib.request.Request(f"{self.url}/v1/{call}", path.read_bytes())
        with urllib.request.urlopen(request) as reply:
            return reply.read()

    def api_array(self, path, query):
        return np.load(io.BytesIO(self.api(path, f"depth?{query}")))


def decode(content, mode="RGB"):
    return np.asarray(Image.open(io.BytesIO(content)).convert(mode), dtype=float)
