"""Fetching a table that is not ours to bundle."""

import hashlib
import http.client
import string
import time
import urllib.parse
import urllib.request

from earnkeep.errors import InputError

MAX_BYTES = 2**31


def download(url: str, destination: str, sha256: str | None, seconds: float) -> bytes:
    """The whole file, checked. `destination` only tells the user where to put it by hand."""

    def refusal(cause: object) -> InputError:
        return InputError(
            f"could not download {url}: {cause}. Save that file as {destination} and run again."
        )

    deadline, body = time.monotonic() + seconds, bytearray()
    try:
        with urllib.request.urlopen(_in_ascii(url), timeout=seconds) as response:
            while chunk := response.read1(2**20):
                body += chunk
                if time.monotonic() > deadline:
                    raise refusal(f"it took more than {seconds:g} seconds (`download_seconds`)")
                if len(body) > MAX_BYTES:
                    raise refusal("it is larger than 2 GiB")
            if response.length:
                raise refusal("the connection closed early")
            if not body:
                raise refusal("the reply is empty")
            if not sha256 and response.headers.get_content_type() == "text/html":
                raise refusal("a web page came back, not a table")
    except InputError:
        raise
    except (OSError, http.client.HTTPException, ValueError) as error:
        raise refusal(getattr(error, "reason", error)) from None
    if sha256 and (found := hashlib.sha256(body).hexdigest()) != sha256.lower():
        raise refusal(f"its checksum is {found}, not the configured `sha256`")
    return bytes(body)


def _in_ascii(url: str) -> str:
    """The address as a browser would send it."""
    parts = urllib.parse.urlsplit(url)
    url = parts._replace(netloc=parts.netloc.encode("idna").decode()).geturl()
    return urllib.parse.quote(url, safe=string.punctuation)
