"""What the page says in place of a sentence that was written for a terminal."""

from rfcontrol.core.messages import msg

_AS_SERVICE = msg("run rfcontrol as the service that the installer sets up")
_NEEDS_BROKER = msg("this needs an MQTT broker, which can be set only in the configuration file")
_OTHER_TYPE = msg("this is for another type: leave it empty, or change the type")
_BOTH_FIELDS = msg("fill in both fields of each line")

#: By the template that it replaces, whose arguments it is filled in with.
INSTEAD_OF = {
    "{name} has only a toggle code and its state is unknown, so this might leave it on. "
    "Say what it is first: rfcontrol switch {name} on|off --no-send": msg(
        "{name} has only a toggle code and its state is unknown, so this might leave it on. "
        "Open it, and say whether it is on or off"
    ),
    "{name} would bring the load to {load:g} W; max_watts is {max_watts:g}": msg(
        "{name} would bring the load to {load:g} W, and the limit is {max_watts:g} W"
    ),
    ". If its battery was changed, run `rfcontrol pair {id}`": msg(
        ". If its battery was changed, pair it again"
    ),
    "check its battery and range with `rfcontrol sniff`, or its topic or wires": msg(
        "check its battery and range, or its topic or wires"
    ),
    "change the battery, then run `rfcontrol pair {subject}` if it falls silent": msg(
        "change the battery, then pair it again if it falls silent"
    ),
    "see to the cause, then reset the alarm: `rfcontrol reset {subject}`": msg(
        "see to the cause, then reset the alarm"
    ),
    "check the detector, then reset it: `rfcontrol reset {subject}`": msg(
        "check the detector, then reset it"
    ),
    "change the battery, then reset it: `rfcontrol reset {subject}`": msg(
        "change the battery, then reset it"
    ),
    "check its battery, and its range with `rfcontrol sniff`": msg("check its battery and range"),
    "check the internet link and the address, then run `rfcontrol notify --test`": msg(
        "check the internet link and the address, then send a test message from Setup"
    ),
    "check the internet link and the token, then run `rfcontrol notify --test`": msg(
        "check the internet link and the token, then send a test message from Setup"
    ),
    "check that `rfcontrol node --name {node}` runs there, with this broker and base_topic": msg(
        "check that the node {node} is running, with this broker and base topic"
    ),
    "two nodes have this name: give each its own with --name": msg(
        "two nodes have this name: give each its own"
    ),
    "run `rfcontrol doctor`": msg("check its cable and its power"),
    "see what sends so much with `rfcontrol history`": msg("see in History what sends so much"),
    "correct the file, then run `rfcontrol reload`": msg(
        "correct the file, then have it read again"
    ),
    "the id must be the whole number that `rfcontrol sniff` shows": msg(
        "the id must be the whole number that the Air tab shows"
    ),
    "the installed one has no such model: copy its name from `rfcontrol sniff`": msg(
        "the installed one has no such model: copy its name from the Air tab"
    ),
    "a backup would hold passwords or tokens, and this page has no password: set one, or run "
    "`rfcontrol backup FILE`": msg(
        "a backup would hold passwords or tokens, and this page has no password: set one first"
    ),
    "it holds the same code as the file before. For a toggle or a push button, give one file, "
    "with --toggle or --type button": msg(
        "it holds the same code as the one before: learn it as a toggle or as a button"
    ),
    "it looks like a weather sensor or a rolling code. If it is a button with a fixed code, learn "
    "it live, or paste what `rfcontrol decode` prints into the configuration": msg(
        "it looks like a weather sensor or a rolling code. If it is a button with a fixed code, "
        "learn it by pressing it"
    ),
    "This is a KeeLoq fob, whose rolling code cannot be replayed. It can still switch things "
    "here: learn it as a remote, or add it to a device as one more fob. To work its own gate, "
    "wire a relay across a spare fob's button, and add that under `devices` as "
    "`gate: {type: button, pin: 22, pulse: 500ms}`.": msg(
        "This is a KeeLoq fob, whose rolling code cannot be replayed. It can still switch things "
        "here: learn it as a remote, or add it to a device as one more fob. To work its own gate, "
        "wire a relay across a spare fob's button, and add that in Setup as a button with a pin."
    ),
    "This remote sends a new code at every press. That is a rolling code, which cannot be "
    "replayed: wire a relay across a spare remote's button instead, and add it under `devices` "
    "as `gate: {type: button, pin: 22, pulse: 500ms}`.": msg(
        "This remote sends a new code at every press. That is a rolling code, which cannot be "
        "replayed: wire a relay across a spare remote's button instead, and add it in Setup as a "
        "button with a pin."
    ),
    "it is not a Sonoff RF Bridge: give it `type: tasmota`": msg(
        "it is not a Sonoff RF Bridge: change its type to Tasmota"
    ),
    "it is a Sonoff RF Bridge: give it `type: sonoff_rf_bridge`": msg(
        "it is a Sonoff RF Bridge: change its type to that"
    ),
    "use a radio of `type: mock` or `type: serial` here, or try `rfcontrol demo`": msg(
        "use another type of radio here, such as an Arduino"
    ),
    # Of the hardware.
    "run install.sh, or {command}": msg("run the installer again on the Pi"),
    "run install.sh, which gives it to the group gpio": msg("run the installer again on the Pi"),
    "gpiod is version 1, which is too old: {pip} --upgrade 'gpiod>=2.1'": msg(
        "a GPIO library is too old: run the installer again on the Pi"
    ),
    "run `{command}`, then log in again or restart the daemon": _AS_SERVICE,
    "run as the service, or raise `ulimit -r` to {level}": _AS_SERVICE,
    "stop the other program (`sudo systemctl stop rfcontrol` if it is the service), "
    "remove the overlay that uses it from /boot/firmware/config.txt, or choose another "
    "pin": msg("stop whatever else uses it on the Pi, or choose another pin"),
    "set RPI_LGPIO_CHIP to the number that `gpiodetect` shows for pinctrl; a container "
    "needs the device passed in": msg(
        "check that rfcontrol runs on the Pi itself, or that its container is given the chip"
    ),
    "run `sudo apt install rtl-433`": msg("install the package rtl-433 on the Pi"),
    "1-Wire is off: run `sudo ./install.sh --one-wire`, and restart the Pi": msg(
        "1-Wire is off: turn it on in the Pi's own settings, and restart the Pi"
    ),
    "flash firmware/rfcontrol_modem from this version of rfcontrol (see docs/arduino.md)": msg(
        "flash it with the firmware of this version of rfcontrol"
    ),
    "plug the Arduino in, or see /dev/serial/by-id/": msg(
        "plug the Arduino in, or correct its port"
    ),
    "cut the heater's power if it still runs. If this is normal, give the sensor a higher max": msg(
        "cut the heater's power if it still runs. If this is normal, raise the limit in "
        "the thermometer's settings"
    ),
    "no radio has a receiver: add one, or learn from recordings": msg(
        "no radio has a receiver: add one, or paste its codes from another tool"
    ),
    # Of the forms.
    "is read from a broker: add an `mqtt` section": _NEEDS_BROKER,
    "{type} is reached through a broker: add an `mqtt` section": _NEEDS_BROKER,
    "radio {name} needs a broker: add an `mqtt` section": _NEEDS_BROKER,
    "there is no radio: add one, as in `{example}`": msg(
        "the house needs a radio: add another first"
    ),
    "there is nowhere to send to: add an address under `notify`, and reload": msg(
        "there is nowhere to send to: add an address, and save"
    ),
    "takes a chat's number, not its name: write to the bot, and see the history": msg(
        "this takes a chat's number, not its name: write to the bot, and your chat shows below"
    ),
    "is empty: write it like {device: yard_light, set: on}": msg("say what it is to do"),
    "with `set: off` it only pauses a thermostat: remove it": msg(
        "only a thermostat can be off for a time: leave this empty"
    ),
    "{plain} has no thermostat: add one, or use set": msg(
        "{plain} has no thermostat: add one, or switch it on or off"
    ),
    "is more than max_watts ({limit:g}), so it could never be on": msg(
        "it draws more than the limit of {limit:g} W, so it could never be on"
    ),
    "is not counted towards max_watts ({limit:g}): add its `watts`": msg(
        "fill in its power, or it is not counted towards the limit of {limit:g} W"
    ),
    "must be above min ({min:g} °C)": msg("this must be above the lower limit, {min:g} °C"),
    "is for `type: {type}`: remove it, or change the type": _OTHER_TYPE,
    "is for `type: button`: use code_on and code_off, or code_toggle": _OTHER_TYPE,
    "only a heater has one: add `type: heater`": _OTHER_TYPE,
    "belongs to a detector: add a type such as `type: smoke`": _OTHER_TYPE,
    "a heater must go off when nothing controls it: use `safe: off`": msg(
        "a heater must go off when nothing controls it"
    ),
    "has no buttons: add `buttons: {a: 5393}`": msg("it needs at least one button"),
    "takes each code under its name, as in {low: 5393, high: 5394}": _BOTH_FIELDS,
    "takes keys with their values, as in {id: 4021}": _BOTH_FIELDS,
    'takes times with their prices, as in {"07:00": 6.0, "23:00": 2.5}': _BOTH_FIELDS,
    'leaves some days without a price: add one such as "00:00": 6.0': msg(
        "some days have no price: add one from 00:00"
    ),
    "the Broadlink sends this {count} times: add `repeats: {count}`": msg(
        "the Broadlink sends this {count} times: set `repeats` to that"
    ),
    "protocol 6 is rpi-rf's, which is Nexa's and has 32 bits. If this code is from "
    "rc-switch, ESPHome or Tasmota, their 6 is `protocol: ht6p20b`": msg(
        "protocol 6 is Nexa's here. If this code is from rc-switch, ESPHome or Tasmota, "
        "their 6 is called ht6p20b"
    ),
    "unknown protocol {number}: tools disagree on the numbers above 5. rc-switch's 7 is "
    "`hs2303`, and its 11 and 12, like Tasmota's 8, are `holtek`. `rfcontrol decode` "
    "turns a line of the other tool's log into a signal": msg(
        "unknown protocol {number}: tools disagree on the numbers above 5. Paste a line "
        "of the other tool's log on the Learn tab"
    ),
    "give one file for each of: {buttons}": msg("give a code for each of: {buttons}"),
    "{name} has `safe: on`, so it goes on whenever the daemon stops": msg(
        "{name} is set to go on whenever the daemon stops"
    ),
    "{name} is not a day: write [mon, fri], mon-fri, weekdays or weekends": msg(
        "say on which days, such as mon-fri or weekends"
    ),
    "{what} at {place}": msg("{what}"),
    "{key} is missing: add, for example, `{key}: {example}`": msg("fill in “{key}”"),
    "needs one of {keys}": msg("fill in the field that is empty"),
    "has no value: give one, or remove the key": msg("fill this in"),
    "depends on the sun: add `location` with latitude and longitude": msg(
        "this goes by the sun, so it needs the house's location"
    ),
    "is empty: say what it does, as in {yard_light: off}": msg("add at least one device or group"),
    "is empty: list its devices, as in [yard_light, porch_light]": msg(
        "choose at least one device"
    ),
    "say what to do: add `set: on`, `set: off`, target or mode": msg("say what it is to do"),
    "{value!r:.40} is not a duration: write 90s, 10m, 1h30m or hh:mm:ss": msg(
        "{value!r:.40} is not a duration: write a number, and choose its unit"
    ),
    "{given} is not a time: write 07:00, 22:30, sunrise or sunset-15m": msg(
        "{given} is not a time"
    ),
    "{given} is not a time: write 07:00, mon-fri 07:00 or weekends. Between "
    "braces a comma ends the value, so write 2.5": msg(
        "{given} is not a time: write 07:00, mon-fri 07:00 or weekends"
    ),
    "does nothing, as this raises no alarm: set `alarm_when`": msg(
        "this needs an alarm: say when it raises one"
    ),
    "limits a lock-out: add `lock_off`, or remove this": msg(
        "this limits a lock-out: choose what to lock off, or leave it empty"
    ),
    "toggles, so every second trigger switches off: add `set: on`": msg(
        "this toggles, so every second trigger switches off: choose to switch on"
    ),
    "no chat is listed yet: write to the bot, and see the history": msg(
        "no chat is allowed yet: write to the bot, and your chat shows below"
    ),
    "{id} exists already: choose another name, learn it anew (--replace), or add a fob "
    "to it (--add-fob)": msg(
        "there is one with that name already: choose another, or open it to learn it again"
    ),
}
