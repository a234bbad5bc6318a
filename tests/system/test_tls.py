"""Whom the daemon trusts, against a real TLS server on loopback."""

import shutil
import socket
import ssl

import pytest

from rfcontrol.system.tls import client_context
from tests.support.phone_server import Service


@pytest.fixture
def service(tmp_path, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    with Service() as made:
        monkeypatch.setenv("SSL_CERT_DIR", made.use_tls(tmp_path / "own")["SSL_CERT_DIR"])
        made.listen()
        yield made


@pytest.fixture
def other(tmp_path):
    """A folder that vouches for another server of the same name."""
    with Service() as made:
        made.use_tls(tmp_path / "other")
    return tmp_path / "other"


def shake_hands(context, service):
    with socket.create_connection(service.server_address) as connection:
        context.wrap_socket(connection, server_hostname="127.0.0.1").close()


def test_only_the_authority_that_is_needed_is_loaded(service):
    context = client_context()
    assert context.cert_store_stats()["x509"] == 0
    shake_hands(context, service)
    assert context.cert_store_stats()["x509"] == 1


def test_a_server_that_the_folder_does_not_vouch_for_is_refused(service, other, monkeypatch):
    monkeypatch.setenv("SSL_CERT_DIR", str(other))
    with pytest.raises(ssl.SSLCertVerificationError):
        shake_hands(client_context(), service)


def test_a_ca_file_takes_the_place_of_the_systems_authorities(service, other):
    with pytest.raises(ssl.SSLCertVerificationError):
        shake_hands(client_context(other / "phone.crt"), service)


def test_a_bundle_that_the_environment_names_counts(service, other, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_DIR", str(other))
    monkeypatch.setenv("SSL_CERT_FILE", str(shutil.copy(tmp_path / "own/phone.crt", tmp_path)))
    context = client_context()
    assert context.cert_store_stats()["x509"] == 1
    shake_hands(context, service)
