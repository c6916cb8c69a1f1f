from playwright.sync_api import expect

from tests.browser.pages import ADMIN_KEY, press


def try_it_out(page, method, path, **parameters):
    """The status and body that Swagger shows for the route's own example."""
    route = page.locator(f".opblock-{method}").filter(has=page.locator(f'[data-path="{path}"]'))
    route.locator(".opblock-summary-control").click()
    press(route, "Try it out")
    for name, value in parameters.items():
        route.locator(f"[data-param-name={name}] input").fill(value)
    press(route, "Execute")
    reply = route.locator(".live-responses-table tbody")
    return reply.locator(".response-col_status"), reply.locator(".highlight-code")


def test_the_examples_run_once_the_key_is_entered_under_authorize(page, locked):
    page.goto(f"{locked.url}/docs")
    press(page, "Authorize")
    dialog = page.locator(".modal-ux")
    dialog.get_by_role("textbox").fill(ADMIN_KEY)
    dialog.locator("button.authorize").click()
    dialog.locator("button.btn-done").click()

    status, _ = try_it_out(page, "post", "/documents", collection="tried")
    expect(status).to_have_text("201")
    status, body = try_it_out(page, "get", "/similar/{id}", collection="tried")
    expect(status).to_have_text("200")
    expect(body).to_contain_text("Python engineer")
