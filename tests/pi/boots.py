"""Boot the emulated Zero many times, send, and look into each freeze.

    python -m tests.pi.boots [BOOTS] [--host-clock] [--control]

With --host-clock the Pi's timer follows the host's time, as in a plain qemu. With --control,
rfcontrol is stopped and an ordinary process takes short naps in place of the sends.
"""

import argparse
import contextlib
import re
import socket
import sys
import tempfile
from pathlib import Path

from tests.pi import house
from tests.pi.machine import COUNTED_CLOCK, PATIENCE, Machine

#: The BCM2835's system timer: its status, its counter, and four times to interrupt at.
SYSTEM_TIMER = 0x20003000
SEND = "mosquitto_pub -t rfcontrol/lamp/set -m TOGGLE; sleep 1"
NAP = "python3 -c 'import time\nfor _ in range(500): time.sleep(0.00035)'; sleep 1"
ROUNDS = 10
SILENCE, LOOK_EVERY = 600, 5


def timer_overdue_by(pi):
    """Seconds since the kernel's next tick was due; None if it is still to come, or was raised."""
    with socket.socket(socket.AF_UNIX) as monitor:
        monitor.connect(str(pi.folder / "monitor"))
        monitor.sendall(f"xp /7wx {SYSTEM_TIMER}\n".encode())
        answer = b""
        while len(words := re.findall(rb" 0x([0-9a-f]{8})", answer)) < 7:
            answer += monitor.recv(4096)
    raised, counter, *_, tick = (int(word, 16) for word in words)
    late = (counter - tick) % 2**32
    return late / 1e6 if late < 2**31 and not raised & 0b1000 else None


class WatchedMachine(Machine):
    def read_until(self, pattern, timeout=PATIENCE):
        """Gives up as soon as the timer has stopped, and otherwise after a long silence."""
        for _ in range(SILENCE // LOOK_EVERY):
            with contextlib.suppress(TimeoutError):
                return super().read_until(pattern, LOOK_EVERY)
            if (timer_overdue_by(self) or 0) > LOOK_EVERY:
                raise TimeoutError("a tick of qemu's timer was lost")
        raise TimeoutError("the timer runs, so the cause is another")


def try_boot(pi, control):
    pi.power_on()
    if control:
        pi.run("systemctl stop rfcontrol")
    else:
        house.wait_for_service(pi)
        house.start_trace(pi)
    for _ in range(ROUNDS):
        pi.run(NAP if control else SEND)
    return "no freeze" if control else f"no freeze in {len(house.read_trace(pi))} edges"


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("boots", type=int, nargs="?", default=20)
    parser.add_argument("--host-clock", action="store_true")
    parser.add_argument("--control", action="store_true")
    options = parser.parse_args()
    freezes = 0
    with tempfile.TemporaryDirectory() as folder:
        pi = WatchedMachine("zero", "fresh", Path(folder))
        try:
            pi.power_on()
            house.move_in(pi)
            pi.clock = [] if options.host_clock else COUNTED_CLOCK
            for number in range(1, options.boots + 1):
                pi.cut_power()
                try:
                    outcome = try_boot(pi, options.control)
                except TimeoutError as why:
                    freezes += 1
                    outcome = f"FROZE: {why}"
                print(f"boot {number}: {outcome}", flush=True)
        finally:
            pi.cut_power()
    sys.exit(f"{freezes} of {options.boots} boots froze" if freezes else 0)


if __name__ == "__main__":
    main()
