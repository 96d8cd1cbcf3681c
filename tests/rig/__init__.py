# SPDX-License-Identifier: GPL-2.0-only
"""A QEMU guest with a simulated board. docs/test-board.md is the reference."""

from .guest import BOARD_PARAMETERS, Guest, GuestError
from .host import RigError
from .key import KEY_PATH, Key

__all__ = ["BOARD_PARAMETERS", "KEY_PATH", "Guest", "GuestError", "Key", "RigError"]
