"""Who may make a request: keys, and without keys, the local machine alone."""

import hmac
import ipaddress
import re
from functools import lru_cache
from typing import Literal

from lookalike.config import Config, is_loopback
from lookalike.errors import Forbidden, Unauthorized

Role = Literal["admin", "read", "public"]
Headers = dict[bytes, bytes]

LOCAL_ORIGIN = re.compile(r"https?://(([a-z0-9-]+\.)*localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?")
_PUBLIC = re.compile(
    r"/(health|ready|docs|docs/assets/[^/]+|openapi\.json|favicon\.ico|widget\.js|web/.*|)"
)
_READABLE = re.compile(r"/(similar/[^/]+|documents/[^/]+(/cluster|/terms)?|clusters(/[^/]+)?)")
_HOST = re.compile(r"\[([0-9a-f:.]+)\](?::\d+)?|([^:]+)(?::\d+)?")
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


def is_public(method: str, path: str) -> bool:
    return method in _SAFE_METHODS and _PUBLIC.fullmatch(path) is not None


class Access:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._has_keys = config.has_keys
        self._admin_key = config.admin_key.get_secret_value().encode() if config.admin_key else None
        self._read_key = config.read_key.get_secret_value().encode() if config.read_key else None
        self._is_own_host = lru_cache(64)(self._check_host)

    def role(self, method: str, path: str, headers: Headers) -> Role:
        """Raises unless the request may go on. `path` is still percent-encoded."""
        if not self._has_keys:
            self._require_local(method, path, headers)
            return "admin"
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        key = key.strip() if scheme.lower() == b"bearer" else b""
        if self._admin_key and hmac.compare_digest(key, self._admin_key):
            return "admin"
        if is_public(method, path):
            return "public"
        if not (self._read_key and hmac.compare_digest(key, self._read_key)):
            raise Unauthorized(
                "The key is wrong" if key else "Send a key, in the header Authorization: Bearer KEY"
            )
        if (method == "GET" and _READABLE.fullmatch(path)) or (method, path) == (
            "POST",
            "/similar",
        ):
            return "read"
        raise Forbidden(
            "The read key only reads similar ads, single documents and clusters; this needs the admin key"
        )

    def _require_local(self, method: str, path: str, headers: Headers) -> None:
        """A page on any site can make a browser call localhost, directly or under a name of its own."""
        host = headers.get(b"host", b"localhost")
        if not self._is_own_host(host) and path not in ("/health", "/ready"):
            raise Forbidden(
                "Without keys, only requests addressed to localhost are answered; set LOOKALIKE_ADMIN_KEY, "
                "or list this name in LOOKALIKE_ALLOWED_HOSTS",
                "host_not_allowed",
            )
        if b"origin" in headers:
            origin = headers[b"origin"].decode("latin-1").lower()
            own = origin.partition("://")[2] == host.decode("latin-1").lower()
            allowed = own or LOCAL_ORIGIN.fullmatch(origin) or origin in self._config.cors_origins
            # Without CORS headers a page cannot read the reply, so reading is harmless.
            harmless = method in _SAFE_METHODS or (
                "*" in self._config.cors_origins and path == "/similar"
            )
            if not allowed and not harmless:
                raise Forbidden(
                    f"Pages of {origin} may not write here; list it in LOOKALIKE_CORS_ORIGINS",
                    "origin_not_allowed",
                )

    def _check_host(self, header: bytes) -> bool:
        if not (match := _HOST.fullmatch(header.decode("latin-1").lower())):
            return False
        host = match[1] or match[2]
        if is_loopback(host) or host in self._config.allowed_hosts:
            return True
        try:  # a bare address cannot be another site's name
            return bool(self._config.allow_open and ipaddress.ip_address(host))
        except ValueError:
            return False
