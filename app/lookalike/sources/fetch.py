"""Fetching politely: robots.txt is obeyed, requests are paced, and a busy server gets time."""

import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from pathlib import Path
from typing import IO

import httpx
from protego import Protego

from lookalike.errors import TooLarge
from lookalike.sources.source import Source, check_expansion

AGENT = "Lookalike"
TIMEOUT_SECONDS = 30.0  # of silence
MAX_DOWNLOAD_SECONDS = 1800
MAX_WAIT_SECONDS = 120  # the longest Retry-After or Crawl-delay that is waited out
ATTEMPTS = 3
MAX_REDIRECTS = 5
_ROBOTS_BYTES = 2**20  # RFC 9309 lets the rest of a longer file be ignored
_BUSY = (429, 502, 503, 504)


class FetchFailed(Exception):
    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


class Fetcher:
    def __init__(
        self,
        delay: float,
        timeout: float = TIMEOUT_SECONDS,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        headers = {"User-Agent": f"{AGENT}/{version('lookalike')}", "Accept-Encoding": "gzip"}
        self._client = httpx.Client(headers=headers, timeout=timeout)
        self._delay = delay
        self._sleep = sleep
        self._robots: dict[str, Protego] = {}
        self._last_request: dict[str, float] = {}
        self._closed: dict[str, str] = {}  # sites that get no more requests, and why

    def close(self) -> None:
        self._client.close()

    def fetch(self, url: str, path: Path, most: int) -> Source:
        try:
            response = self._follow(httpx.URL(url), path, most)
        except (httpx.InvalidURL, UnicodeError) as error:
            raise FetchFailed(f"not a valid address ({error})") from None
        source = Source(path, url, str(response.url), response.charset_encoding)
        source.next_page = response.links.get("next", {}).get("url")
        total = response.headers.get("X-Total-Count") or response.headers.get("X-WP-Total", "")
        source.total = int(total[:12]) if total.isdecimal() else 0
        return source

    def _follow(self, url: httpx.URL, path: Path, most: int | None) -> httpx.Response:
        """Only robots.txt has no `most`: it is cut off instead of refused."""
        for _ in range(MAX_REDIRECTS + 1):
            if url.scheme not in ("http", "https") or not url.host:
                raise FetchFailed(f"{url} is not an http or https address")
            if most and not self._rules(url, path).can_fetch(str(url), AGENT):
                raise FetchFailed("robots.txt forbids it; ask the site for a feed or an export")
            response = self._request(url, path, most)
            if response.next_request is None:
                return response
            url = response.next_request.url
        raise FetchFailed(f"more than {MAX_REDIRECTS} redirects")

    def _rules(self, url: httpx.URL, scratch: Path) -> Protego:
        site = _site(url)
        if site not in self._robots and site not in self._closed:
            try:
                self._follow(url.join("/robots.txt"), scratch, None)
                self._robots[site] = Protego.parse(scratch.read_text("utf-8-sig", "replace"))
            except FetchFailed as error:
                # RFC 9309: a missing robots.txt allows everything, and an unreachable one nothing.
                if error.status and error.status < 500 and error.status != 429:
                    self._robots[site] = Protego.parse("")
                else:
                    self._closed[site] = f"the site's robots.txt could not be read: {error}"
        if site in self._closed:
            raise FetchFailed(self._closed[site])
        return self._robots[site]

    def _request(self, url: httpx.URL, path: Path, most: int | None) -> httpx.Response:
        site, wait = _site(url), 0.0
        for attempt in range(ATTEMPTS):
            self._pace(site, wait)
            wait = self._delay * 2 ** (attempt + 1)
            try:
                with self._client.stream("GET", url) as response, path.open("wb") as file:
                    if response.is_success:
                        _save(response, file, most)
            except httpx.HTTPError as error:
                timed_out = isinstance(error, httpx.TimeoutException)
                reason = str(error) or type(error).__name__
                failure = FetchFailed("timed out" if timed_out else reason)
                continue
            finally:
                self._last_request[site] = time.monotonic()
            if response.is_success or response.next_request is not None:
                return response
            status = response.status_code
            failure = FetchFailed(f"HTTP {status} {response.reason_phrase}", status)
            if status not in _BUSY:
                break
            wait = max(wait, _retry_after(response))
        if failure.status == 429 or (failure.status in _BUSY and "Retry-After" in response.headers):
            self._closed[site] = f"the site keeps asking for a pause ({failure}); try later"
        raise failure

    def _pace(self, site: str, wait: float) -> None:
        rules = self._robots.get(site)
        asked = max(wait, (rules.crawl_delay(AGENT) or 0) if rules else 0)
        if asked > max(MAX_WAIT_SECONDS, self._delay * 2**ATTEMPTS):
            self._closed[site] = f"the site asks for a pause of {asked:.0f} seconds; try later"
            raise FetchFailed(self._closed[site])
        if site in self._last_request:
            remaining = self._last_request[site] + max(asked, self._delay) - time.monotonic()
            if remaining > 0:
                self._sleep(remaining)


def _site(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _save(response: httpx.Response, file: IO[bytes], most: int | None) -> None:
    deadline = time.monotonic() + MAX_DOWNLOAD_SECONDS
    for chunk in response.iter_bytes():
        file.write(chunk)
        if most is None and file.tell() > _ROBOTS_BYTES:
            file.truncate(file.tell() - len(chunk.rpartition(b"\n")[2]))  # half a rule is another
            return
        try:
            check_expansion(response.num_bytes_downloaded, file.tell(), most or _ROBOTS_BYTES)
        except TooLarge as error:
            raise FetchFailed(error.detail) from None
        if time.monotonic() > deadline:
            raise FetchFailed(f"the download took more than {MAX_DOWNLOAD_SECONDS} seconds")


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value)
    with suppress(ValueError):
        return float(parsedate_to_datetime(value).timestamp()) - time.time()
    return 0
