"""The installed daemon on the fake chip, with its page on a loopback port."""

import contextlib
import http.client
import json
import signal
from dataclasses import dataclass

from rfcontrol.config import learned, load_config
from rfcontrol.web.password import write_hash
from tests.end_to_end.pi import RX, Pi
from tests.support.daemon import DaemonProcess
from tests.support.programs import free_port

PASSWORD = "correct horse ёж"


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Served(Pi):
    """`web` is more keys of that section. With `radios` in `yaml`, it has only those."""

    def __init__(self, folder, yaml, *, password=None, web="", port=None):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        self.password_file = folder / "web-password"
        guarded = "password_file: web-password, " if password else ""
        super().__init__(folder, f"{yaml}\nweb: {{port: {self.port}, {guarded}{web}}}\n", TZ="UTC")
        if password:
            self.set_password(password)

    def write_config(self, yaml):
        (DaemonProcess if "radios:" in yaml else Pi).write_config(self, yaml)

    def set_password(self, password):
        write_hash(self.password_file, password)

    def restart(self):
        self.stop()
        self.start()

    def has_learned(self, section, **bodies):
        learned.save_all(load_config(self.config), {section: bodies})
        return self

    def learned(self, section, id):
        return learned.read_learned(load_config(self.config), section, id)

    @contextlib.contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    @contextlib.contextmanager
    def open(self, method, path, body=None, **headers):
        """Header names are written with _ for -."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        with contextlib.closing(connection):
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            yield connection.getresponse()

    def ask(self, method, path, body=None, **headers):
        with self.open(method, path, body, **headers) as response:
            return Reply(response.status, response.headers, response.read().decode())


def hear_thermometer(pi, radio_id, tenths):
    bits = f"{radio_id:08b}1000{tenths % 4096:012b}1111{50:08b}"
    frame = [micros for bit in bits for micros in (500, 2000 if bit == "1" else 1000)]
    pi.rig.play(RX, [500, 4000, *[*frame, 500, 4000] * 10])
