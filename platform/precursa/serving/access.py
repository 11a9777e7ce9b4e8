"""Who may use the service: this machine alone, or whoever holds the bearer token."""

import hmac
import ipaddress
import os
import re
from functools import lru_cache

from precursa.errors import InputError

TOKEN_VARIABLE = "PRECURSA_TOKEN"


def token_from_environment() -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise InputError(f"{TOKEN_VARIABLE} must be ASCII without spaces, as it travels in a header")
    return token or None


@lru_cache(maxsize=64)
def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def check_binding(host: str | None, token: str | None) -> None:
    if token is None and not is_loopback(host):
        raise InputError(
            f"serving on {host or 'every interface'} lets other machines in, so it needs a bearer token: "
            f"set {TOKEN_VARIABLE}, or serve on 127.0.0.1"
        )


def holds_token(authorization: str, token: str) -> bool:
    scheme, _, offered = authorization.partition(" ")
    return scheme.lower() == "bearer" and hmac.compare_digest(offered.strip().encode(), token.encode())
