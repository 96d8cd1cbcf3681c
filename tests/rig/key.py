# SPDX-License-Identifier: GPL-2.0-only
"""The board's answer key."""

KEY_PATH = "/proc/simboard"


class Key(dict[str, int]):
    """Totals by name. `after - before` gives what happened between two keys."""

    @classmethod
    def parse(cls, text: str) -> "Key":
        pairs = (line.rsplit(" ", 1) for line in text.splitlines())
        return cls((name, int(value)) for name, value in pairs)

    def __sub__(self, before: "Key") -> "Key":
        change = Key((name, value - before.get(name, 0)) for name, value in self.items())
        change["tsc.khz"] = self["tsc.khz"]  # the one line that is not a total
        return change
