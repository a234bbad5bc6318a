"""The transmit pin: rpi-rf encodes its protocols, and lgpio's C thread times the pulses.

Every way out ends low, since a pin left high jams the band for the whole house.
"""

import asyncio
import atexit

import lgpio
from RPi import GPIO
from rpi_rf import RFDevice

from rfcontrol.core.messages import msg
from rfcontrol.radios.base import RadioError, SendUncertain
from rfcontrol.radios.gpio.system import claiming
from rfcontrol.signals import Code, Signal, Transmission, frame_pulses

_POLL_SECONDS = 0.002
# Counted, not timed, so that a pause of the whole process is not taken for a stuck wave.
_POLLS_UNTIL_STUCK = 1000
_NEXA, _NEXA_BITS = 6, 32


class Transmitter(RFDevice):  # type: ignore[misc]
    def __init__(self, chip: str, pin: int) -> None:
        super().__init__(pin, tx_repeat=1)
        self.stuck = False
        self._frame: list[int] = []
        with claiming(chip, pin):
            GPIO.setup(pin, GPIO.OUT, initial=GPIO.LOW)
        self.tx_enabled = True
        atexit.register(self.close)

    def tx_waveform(self, highpulses: int, lowpulses: int) -> bool:
        """Collect what rpi-rf would time with sleep()."""
        self._frame += (highpulses * self.tx_pulselength, -lowpulses * self.tx_pulselength)
        return True

    def frame(self, signal: Signal) -> list[int]:
        if not isinstance(signal, Code) or not isinstance(signal.protocol, int):
            return frame_pulses(signal)
        if signal.protocol == _NEXA and signal.length != _NEXA_BITS:  # rpi-rf knows no other
            return frame_pulses(signal)
        self._frame = []
        # All three every time: rpi-rf keeps the last pulse length, and guesses the bit length.
        self.tx_code(signal.code, signal.protocol, signal.pulselength, signal.length)
        return self._frame

    async def send(self, transmission: Transmission) -> None:
        try:
            lgpio.tx_wave(GPIO._chip, self.gpio, self._wave(transmission))
        except lgpio.error as error:
            raise RadioError(
                "lgpio cannot send on GPIO {gpio}: {error}", gpio=self.gpio, error=error
            ) from error
        try:
            # Asking earlier would take a lock that the timing thread needs for each edge.
            await asyncio.sleep(transmission.seconds)
            await self._finished()
        except BaseException:
            self._silence()
            raise

    def close(self) -> None:
        """Not rpi-rf's cleanup(), which leaves every pin of the process floating."""
        atexit.unregister(self.close)
        if self.tx_enabled:
            self._silence()
            self.tx_enabled = False
            lgpio.gpio_free(GPIO._chip, self.gpio)

    def _wave(self, transmission: Transmission) -> list[object]:
        """One wave for it all: lgpio sets no limit, and so there is no seam."""
        wave: list[object] = []
        for signal in transmission.signals:
            frame = [lgpio.pulse(int(micros > 0), 1, abs(micros)) for micros in self.frame(signal)]
            wave += frame * transmission.repeats
        return [*wave, lgpio.pulse(0, 1, 0)]

    async def _finished(self) -> None:
        for _ in range(_POLLS_UNTIL_STUCK):
            if not self.tx_enabled:
                raise SendUncertain("the radio was stopped while it was sending")
            if not lgpio.tx_busy(GPIO._chip, self.gpio, lgpio.TX_WAVE):
                return
            await asyncio.sleep(_POLL_SECONDS)
        self.stuck = True
        raise SendUncertain(
            "sending on GPIO {gpio} does not end: {remedy}",
            gpio=self.gpio,
            remedy=msg("restart rfcontrol"),
        )

    def _silence(self) -> None:
        """Only freeing the pin stops a wave, and that leaves it as it happens to be."""
        if not self.tx_enabled:
            return
        if lgpio.tx_busy(GPIO._chip, self.gpio, lgpio.TX_WAVE):
            lgpio.gpio_free(GPIO._chip, self.gpio)
            GPIO.setup(self.gpio, GPIO.OUT, initial=GPIO.LOW)
