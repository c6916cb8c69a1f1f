"""Without keys, the service answers the local machine alone.

A page on any site can make a browser call localhost, directly or under a name of its own.
"""

import ipaddress
import re
from functools import lru_cache

from lookalike.config import Config, is_loopback
from lookalike.errors import Forbidden

Headers = dict[bytes, bytes]

LOCAL_ORIGIN = re.compile(r"https?://(([a-z0-9-]+\.)*localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?")
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_HOST = re.compile(r"\[([0-9a-f:.]+)\](?::\d+)?|([^:]+)(?::\d+)?")
_POSTS_OF_THE_WIDGET = ("/similar", "/events")


class LocalOnly:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._is_own_host = lru_cache(64)(self._check_host)

    def check(self, method: str, path: str, headers: Headers) -> None:
        host = headers.get(b"host", b"localhost")
        if not self._is_own_host(host) and path not in ("/health", "/ready"):
            raise Forbidden(
                "Without keys, only requests addressed to localhost are answered; "
                "set LOOKALIKE_ADMIN_KEY, or list this name in LOOKALIKE_ALLOWED_HOSTS",
                "host_not_allowed",
            )
        if b"origin" in headers:
            origin = headers[b"origin"].decode("latin-1").lower()
            own = origin.partition("://")[2] == host.decode("latin-1").lower()
            allowed = own or LOCAL_ORIGIN.fullmatch(origin) or origin in self._config.cors_origins
            # Without CORS headers a page cannot read the reply, so reading is harmless.
            harmless = method in SAFE_METHODS or (
                "*" in self._config.cors_origins and path in _POSTS_OF_THE_WIDGET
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
