"""Keep material from closing the tags that fence it in a prompt, and read it back from a reply."""

import re

_LOOKS_ESCAPED = re.compile("&(?=(?:amp;)*lt;)")
_ESCAPED = re.compile("&lt;|&amp;(?=(?:amp;)*lt;)")


def escape(value: object) -> str:
    return _LOOKS_ESCAPED.sub("&amp;", str(value)).replace("<", "&lt;")


def unescape(reply: str) -> str:
    """The exact inverse, since a model that is told to copy `p&lt;0.05` does so."""
    return _ESCAPED.sub(lambda found: "<" if found[0] == "&lt;" else "&", reply)
