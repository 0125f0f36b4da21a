"""Keeps secrets out of messages.

What is given as a key, a passphrase or a timestamp authority is never quoted, unless it names a file that exists. But
a secret can be put in the wrong place, or be in the wrong file, and messages do quote those. So every message also
goes through `without_secrets`.
"""

import os
import re

HIDDEN = "[secret-not-shown]"

_PIN = re.compile(r"(?i)(?<=\bpin[-_]value=)\S+|(?<=[:;?&]pin=)\S+")
_PASSWORD_IN_URL = re.compile(r"(?i)(?<![\w+.-])([a-z][\w+.-]*:/+[^\s:/]*:)\S+(?=@)")
_BASE64 = r"[A-Za-z0-9+/=_-]"
_LINE_END = r"(?:\s|\\[rn]|\\x0[ad])+"
_SHORTEST_KEY = 40
"""In characters. A bare P-256 key takes 43."""
_NEXT_LINE = f"{_LINE_END}(?={_BASE64}*[A-Z=]){_BASE64}+"
_BLOCK = re.compile(f"{_BASE64}{{{_SHORTEST_KEY},}}(?:{_NEXT_LINE})*")
_LONGER_THAN_A_DIGEST = re.compile("[A-Za-z0-9]{129}")
_JUMP = re.compile("[A-Za-z0-9][A-Z+]|[0-9][a-z]|[A-Za-z][0-9]")
_JUMPS_IN_A_KEY = 14
"""Random text has about 23 in 40 characters, and a name in camel case up to 10."""
_UNBROKEN = re.compile(f"[A-Za-z0-9+/]{{{_SHORTEST_KEY},}}")


def without_secrets(text: str) -> str:
    """The text, less any encoded key, PIN in a URI or password in a URL. The name of a file that exists is none."""
    if os.path.lexists(text):
        return text
    text = _PIN.sub(HIDDEN, text)
    text = _PASSWORD_IN_URL.sub(rf"\1{HIDDEN}", text)
    return _BLOCK.sub(_unless_encoded, text)


def _unless_encoded(block: re.Match[str]) -> str:
    text = block[0]
    is_encoded = _LONGER_THAN_A_DIGEST.search(text) or any(map(_has_random_stretch, _UNBROKEN.findall(text)))
    return HIDDEN if is_encoded and not os.path.lexists(text) else text


def _has_random_stretch(text: str) -> bool:
    """Base64 goes to a capital, or to or from a digit, far more often than any name or path does."""
    jumps = [_JUMP.match(text, place) is not None for place in range(len(text) - 1)]
    for start in range(len(text) - _SHORTEST_KEY + 1):
        stretch = text[start : start + _SHORTEST_KEY]
        has_both_cases = min(sum(map(str.isupper, stretch)), sum(map(str.islower, stretch))) >= 6
        if has_both_cases and sum(jumps[start : start + _SHORTEST_KEY - 1]) >= _JUMPS_IN_A_KEY:
            return True
    return False
