"""Fetch a text from an address that a search gave: in bounded size and time, and never from a private network."""

import asyncio
import ipaddress
import socket
from collections.abc import Collection
from typing import NamedTuple

import aiohttp
from yarl import URL

from pipeline.literature.search.audit import Outcome

MAX_BYTES, SECONDS, REDIRECTS = 50 * 2**20, 90, 5

_AGENT = {"User-Agent": "Kaoju (fetches open texts for a literature review)"}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Downloaded(NamedTuple):
    outcome: Outcome
    content: bytes = b""
    ending: str = ""


class _PrivateError(Exception):
    pass


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        inner = ipaddress.IPv4Address(int(ip) % 2**32) if ip in _NAT64 else None
        ip = inner or ip.ipv4_mapped or ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast


def _public_socket(info: aiohttp.AddrInfoType) -> socket.socket:
    """Called with the very address that is connected to, so a name cannot change its answer meanwhile."""
    family, kind, protocol, _, address = info
    if not is_public(str(address[0])):
        raise _PrivateError
    return socket.socket(family, kind, protocol)


async def download(address: str, trusted: Collection[str]) -> Downloaded:
    """`trusted` are the addresses that the person set themselves, whose servers may be private."""
    try:
        async with asyncio.timeout(SECONDS):
            return await _follow(URL(address), {URL(one).origin() for one in trusted})
    except _PrivateError:
        return Downloaded("refused")
    except (aiohttp.ClientError, TimeoutError, ValueError):
        return Downloaded("dead")


async def _follow(url: URL, trusted: set[URL]) -> Downloaded:
    cookies = aiohttp.CookieJar()  # some publishers set one and redirect
    for _ in range(REDIRECTS + 1):
        if url.scheme not in ("http", "https"):
            return Downloaded("refused")
        guard = None if url.origin() in trusted else _public_socket
        connector = aiohttp.TCPConnector(socket_factory=guard, happy_eyeballs_delay=None)
        async with (
            aiohttp.ClientSession(
                connector=connector, headers=_AGENT, cookie_jar=cookies
            ) as session,
            session.get(url, allow_redirects=False) as response,
        ):
            if response.status not in (301, 302, 303, 307, 308):
                return await _body(response)
            url = url.join(URL(response.headers.get("Location", "")))
    return Downloaded("dead")


async def _body(response: aiohttp.ClientResponse) -> Downloaded:
    if response.status != 200:
        return Downloaded("web_page" if response.status in (401, 402, 403) else "dead")
    content = bytearray()
    async for chunk in response.content.iter_chunked(2**16):
        content += chunk
        if max(len(content), response.content_length or 0) > MAX_BYTES:
            return Downloaded("too_large")
    # By what it holds, since a login page is often served as a PDF.
    opening = content[:1024].lower()
    if b"%pdf-" in opening:
        return Downloaded("ok", bytes(content), ".pdf")
    if b"<html" in opening or b"<!doctype html" in opening or response.content_type == "text/html":
        return Downloaded("web_page")
    if b"<article" in opening:
        return Downloaded("ok", bytes(content), ".xml")
    ending = {"text/plain": ".txt", "text/markdown": ".md"}.get(response.content_type)
    return Downloaded("ok", bytes(content), ending) if ending else Downloaded("unreadable")
