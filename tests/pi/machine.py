"""A Raspberry Pi in qemu, with no network, driven through the shell on its serial port."""

import base64
import os
import re
import select
import subprocess
import time
from pathlib import Path

CACHE = Path(os.environ.get("PI_CACHE", "/var/cache/rfcontrol-pi"))
BOARDS = {
    "zero": ["qemu-system-arm", "-machine", "raspi0"],
    "pi3": ["qemu-system-aarch64", "-machine", "raspi3b"],
}
#: The clock counts instructions, 2 ns each, and skips idle time: a busy host changes no figure.
COUNTED_CLOCK = ["-icount", "shift=1,sleep=off"]
#: qemu has no power domains, and their driver would crash the kernel.
KERNEL_OPTIONS = "console=ttyAMA0 quiet initcall_blacklist=bcm2835_pm_driver_init"
#: In the host's seconds. An installation on a busy host is the slowest step.
PATIENCE = 3600


class Machine:
    """Boots a copy of a card that build.sh made. The copy and the console's log are in `folder`."""

    def __init__(self, board, card, folder):
        self.board, self.folder, self.clock = board, folder, COUNTED_CLOCK
        self._qemu = None
        self._unread = b""
        original = CACHE / board / f"{card}.img"
        # Not a qcow2 overlay: a power cut would lose its tables, which no card does.
        subprocess.run(["cp", "--sparse=always", original, folder / "card"], check=True)

    def power_on(self, timeout=PATIENCE):
        boot = CACHE / self.board / "boot"
        command = [
            *BOARDS[self.board],
            *self.clock,
            *("-kernel", boot / "kernel", "-initrd", boot / "initrd", "-dtb", boot / "tree.dtb"),
            *("-append", KERNEL_OPTIONS),
            *("-drive", f"file={self.folder / 'card'},if=sd,format=raw"),
            *("-nic", "none", "-display", "none", "-serial", "stdio"),
            *("-monitor", f"unix:{self.folder / 'monitor'},server,nowait"),
        ]
        self._qemu = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._unread = b""
        self.read_until(rb"@@ready", timeout)

    def cut_power(self):
        if self._qemu:
            with self._qemu as qemu:
                qemu.kill()
            self._qemu = None

    def run(self, script, *, status=0, timeout=PATIENCE):
        """What a `bash -e` script prints. It must end with `status`."""
        self._qemu.stdin.write(base64.b64encode(script.encode()) + b"\n")
        self._qemu.stdin.flush()
        output, ended_with = self.read_until(rb"(?s)\A(.*?)@@exit (\d+)\.\s", timeout).groups()
        text = output.decode(errors="replace").replace("\r", "").strip()
        assert int(ended_with) == status, f"{script}\nended with {int(ended_with)}:\n{text}"
        return text

    def wait_until(self, condition, seconds=180):
        """Wait for a shell condition, for at most so many of the Pi's seconds."""
        self.run(f"until {condition}; do ((SECONDS < {seconds})) || exit 1; sleep 1; done")

    def read_until(self, pattern, timeout=PATIENCE):
        deadline = time.monotonic() + timeout
        while not (match := re.search(pattern, self._unread)):
            left = max(0, deadline - time.monotonic())
            if not select.select([self._qemu.stdout], [], [], left)[0]:
                raise TimeoutError(f"the Pi is silent after {self._unread[-2000:]!r}")
            data = os.read(self._qemu.stdout.fileno(), 65536)
            assert data, f"qemu ended after {self._unread[-2000:]!r}"
            with (self.folder / "console.log").open("ab") as log:
                log.write(data)
            self._unread += data
        self._unread = self._unread[match.end() :]
        return match
