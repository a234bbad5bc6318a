"""Whom a TLS client trusts."""

import os
import ssl
from pathlib import Path


def client_context(ca_file: Path | None = None) -> ssl.SSLContext:
    """Trusts `ca_file` alone, or without one the system's authorities.

    Where the system keeps those in a folder by their hashes, OpenSSL reads only the one that it
    needs. Loading the whole bundle takes over a megabyte.
    """
    paths = ssl.get_default_verify_paths()
    has_own_file = ca_file or paths.openssl_cafile_env in os.environ
    if not has_own_file and paths.capath and any(Path(paths.capath).glob("*.0")):
        return ssl.create_default_context(capath=paths.capath)
    return ssl.create_default_context(cafile=ca_file)
