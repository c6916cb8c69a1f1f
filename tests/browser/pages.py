"""Ways to find and do things on the explorer's pages."""

from playwright.sync_api import expect

from tests.support import eventually

ADMIN_KEY, READ_KEY = "admin-key-for-tests", "read-key-for-tests"
NOTE_PROGRESS = """() => {
    window.bars = new Set();
    const note = () => document.querySelectorAll("progress").forEach((b) => bars.add(b.ariaLabel));
    new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
}"""


def visit(page, server, place=""):
    page.goto(f"{server.url}/#/{place}")


def card(page, name):
    return page.get_by_role("region", name=name, exact=True)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def titles(scope):
    return scope.locator(".ad .title")


def settled(page):
    expect(page.locator("h1").first).to_be_visible()
    expect(page.locator(".spinner, progress, [aria-busy=true]")).to_have_count(0)


def press_and_see_progress(page, name, title):
    """A bar may be gone before a poll finds it, so the page notes each one that it shows."""
    page.evaluate(NOTE_PROGRESS)
    press(page, name)
    page.wait_for_function("title => window.bars.has(title)", arg=title)


def enter_key(page, key):
    page.locator("[name=key]").fill(key)
    press(page, "Continue")


def add_filter(page, field, value, comparison="is"):
    page.get_by_label("Field", exact=True).fill(field)
    page.get_by_label("Comparison").select_option(comparison)
    page.get_by_label("Value", exact=True).fill(value)
    press(page, "Filter")


def hold(page, pattern):
    """Requests that match wait in the returned list, until each is told to `continue_()`."""
    held = []
    page.route(pattern, lambda route: held.append(route))
    return held


def until(page, check):
    """Like `eventually`, but the browser's events go on arriving."""
    return eventually(lambda: page.wait_for_timeout(0) or check())


def second_click(page, box):
    """The second half of a double click, on whatever is now in the middle of this box."""
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def expect_refusal(errors, status):
    """Chromium logs every refusal, even one that the page handles."""
    assert len(errors) == 1 and f"status of {status}" in errors.pop()


def drawn(scope):
    """The chart in `scope`, once it has a picture."""
    expect(scope.locator("lookalike-chart canvas").first).to_be_visible()
    return scope.locator("lookalike-chart")


def series(chart):
    return chart.evaluate("chart => chart.echarts.getOption().series")


def position(chart, x, y):
    """Where a point is drawn, within the chart."""
    left, top = chart.evaluate(
        "(chart, point) => chart.echarts.convertToPixel('grid', point)", [x, y]
    )
    return {"x": left, "y": top}
