"""Finds out why rfcontrol does not work, or soon will not. It switches no device."""
