"""One headless Firefox, which every test of the page shares."""

import os
import sys
from pathlib import Path

import pytest
from page_driver import Page
from selenium import webdriver


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session")
def browser(downloads):
    prefix = Path(sys.prefix)
    options = webdriver.FirefoxOptions()
    options.binary_location = str(prefix / "bin/FirefoxApp/firefox")
    options.enable_bidi = True
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    # With animations off, a picture is final as soon as it is drawn.
    options.set_preference("ui.prefersReducedMotion", 1)
    # conda-forge's Firefox does not look for GTK in its own environment.
    libraries = filter(None, [str(prefix / "lib"), os.environ.get("LD_LIBRARY_PATH")])
    # Naming the driver keeps Selenium from downloading one.
    service = webdriver.FirefoxService(
        str(prefix / "bin/geckodriver"), env={**os.environ, "LD_LIBRARY_PATH": ":".join(libraries)}
    )
    with webdriver.Firefox(options, service) as driver:
        Page.watch(driver)
        yield driver


@pytest.fixture
def page(browser, server):
    """The page, newly loaded. Any script error or foreign request fails the test."""
    opened = Page(browser, server.url)
    yield opened
    assert opened.run("return window.complaints") == []
    requested = opened.run("return performance.getEntriesByType('resource').map(e => e.name)")
    assert [url for url in requested if not url.startswith(opened.url + "/")] == []
