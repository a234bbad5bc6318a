"""One file that holds the whole house, for the day that the SD card dies."""

from datetime import datetime

from rfcontrol.core.messages import Message, msg


def restored_line(made_at: datetime) -> Message:
    """For the history. It is translated, unlike what `restore` says on the terminal."""
    return msg("restored from a backup of {time}", time=f"{made_at:%Y-%m-%d %H:%M}")
