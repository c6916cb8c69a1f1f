"""The main paths in Firefox. Playwright cannot drive a stock build, but Marionette can."""

import shutil

import pytest
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.browser.pages import ADMIN_KEY, READ_KEY
from tests.support import eventually, free_port

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = pytest.mark.skipif(FIREFOX is None, reason="there is no firefox on PATH")


@pytest.fixture
def firefox(tmp_path):
    browser = Marionette(
        bin=FIREFOX, port=free_port(), headless=True, workspace=tmp_path, gecko_log=str(tmp_path)
    )
    browser.start_session()
    browser.timeout.implicit = 90  # seconds to wait for an element
    yield browser
    browser.quit(in_app=False)
    browser.cleanup()


def test_the_explorer_and_the_widget_work(firefox, site):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def evaluate(expression):
        return firefox.execute_script(f"return {expression}")

    firefox.navigate(f"{site.url}/#/overview?layout=pca")
    find("[name=key]").send_keys(ADMIN_KEY + Keys.ENTER)
    find(".map canvas")
    find("nav [href='#/browse']").click()
    find("[type=search]").send_keys("nurse" + Keys.ENTER)
    eventually(lambda: evaluate("document.querySelectorAll('.ad').length") == 10)
    find(".ad .title").click()
    find("article [data-vote=like]").click()
    assert "Nurse" in find("[aria-label='For you'] .title").text
    assert not evaluate("document.querySelector('[role=alert]')")

    widget = f'<lookalike-similar document-id="0" read-key="{READ_KEY}" timeout="600">'
    firefox.navigate(site.publish(widget))
    hit = find("[state=ready]").shadow_root.find_element("css selector", "a")
    assert "Nurse" in hit.text
