"""The installed `rfcontrol run`, as a process."""

import json
import multiprocessing
import os
import signal
import subprocess
import textwrap
from pathlib import Path

from rfcontrol import cli
from rfcontrol.client.connection import find_daemon
from tests.support.programs import RFCONTROL, wait_for


class DaemonProcess:
    """`yaml` is the configuration, to which `mqtt` is added for a `broker`.

    The page is off unless `yaml` has a `web` key. As a context manager it starts and is killed.
    """

    def __init__(self, folder, yaml, *, broker=None, env=None):
        self.folder, self.broker, self.env = Path(folder), broker, env
        self.folder.mkdir(parents=True, exist_ok=True)
        self.config = self.folder / "rfcontrol.yaml"
        self.state_dir = self.folder / "state"
        self._log = self.folder / "daemon.log"
        self.process = None
        self.write_config(yaml)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def write_config(self, yaml):
        text = textwrap.dedent(yaml).strip("\n") + "\n"
        if self.broker:
            text += f"mqtt: {{host: {self.broker.host}, port: {self.broker.port}}}\n"
        if "\nweb:" not in f"\n{text}":
            text += "web: false\n"
        self.config.write_text(text, encoding="utf-8")

    def spawn(self, *options):
        with self._log.open("a") as log:
            command = [RFCONTROL, "run", "-c", self.config, *options]
            self.process = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)

    def start(self, *options):
        """Returns once it answers on its socket; MQTT may connect a moment later."""
        self.spawn(*options)
        try:
            wait_for(self._answers, "the daemon to start", 60)
        except AssertionError:
            self.kill()
            raise
        return self

    def stop(self):
        """SIGTERM; returns the exit status."""
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def hang_up(self):
        self.process.send_signal(signal.SIGHUP)

    @property
    def log(self):
        return self._log.read_text()

    @property
    def api(self):
        """The command line's client, with `get`, `post` and `events`."""
        return find_daemon(self.state_dir)

    def state(self, device):
        return self.api.get(f"/api/devices/{device}")["state"]

    def command(self, *arguments):
        return [RFCONTROL, *map(str, arguments), "-c", str(self.config)]

    def cli(self, *arguments, check=True, input=None):
        command = self.command(*arguments)
        done = subprocess.run(
            command, env=self.env, input=input, capture_output=True, text=True, timeout=120
        )
        assert not (check and done.returncode), done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.cli(*arguments, "--json").stdout)

    def _answers(self):
        assert self.process.poll() is None, self.log
        return self.api and self.api.get("/api/status")["running"]


class ForkedDaemon(DaemonProcess):
    """Forked from a process that has done the imports, for a test that starts hundreds."""

    def spawn(self, *options):
        _forking.set_forkserver_preload(["rfcontrol.app", "rfcontrol.cli.run", __name__])
        self.process = _Fork(target=_run, args=(self._log, "-c", str(self.config), *options))
        self.process.start()


_forking = multiprocessing.get_context("forkserver")


class _Fork(_forking.Process):
    def poll(self):
        return self.exitcode

    def wait(self, timeout=None):
        self.join(timeout)
        return self.exitcode


def _run(log, *arguments):
    with log.open("a") as file:
        os.dup2(file.fileno(), 2)
    cli.main(["run", *arguments])
