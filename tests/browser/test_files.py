"""How the explorer's files are served. These need no browser."""

import gzip

from tests.browser.pages import ADMIN_KEY, READ_KEY
from tests.support import ok, refusal


def test_the_files_are_public_with_a_strict_policy_and_revalidate(make_api):
    api = make_api(admin_key=ADMIN_KEY)
    for path in ("/", "/widget.js", "/web/index.html", "/web/vendor/echarts.js"):
        reply = api.get(path)
        policy = reply.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert reply.headers["content-encoding"] == "gzip"
        assert api.get(path, headers={"If-None-Match": reply.headers["etag"]}).status_code == 304
    assert len(gzip.compress(api.get("/widget.js").content)) < 5000
    refusal(api.get("/web/%2e%2e/config.py"), 404)


def test_the_role_of_a_key_is_told_without_a_refusal(make_api):
    api = make_api(admin_key=ADMIN_KEY, read_key=READ_KEY)
    for key, role in {ADMIN_KEY: "admin", READ_KEY: "read", "wrong": "public"}.items():
        told = ok(api.get("/web/role", headers={"Authorization": f"Bearer {key}"}))
        assert told["role"] == role
    assert ok(api.get("/web/role"))["actions"] == []
