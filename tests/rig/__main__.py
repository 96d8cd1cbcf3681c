# SPDX-License-Identifier: GPL-2.0-only
"""The rig's command line: python3 -m rig."""

import argparse
import sys
from pathlib import Path

from . import Guest, RigError
from .kernel import debian_kernel
from .shell import interact


def _board_argument(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text!r} is not a folder")
    return Path(text)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m rig")
    actions = parser.add_subparsers(dest="action", required=True)
    shell = actions.add_parser("shell", help="open a root shell on the simulated board")
    shell.add_argument("--path", type=_folder, action="append", default=[], metavar="DIR",
                       help="put DIR first on PATH")
    shell.add_argument("--share", type=_folder, metavar="DIR",
                       help="the writable working folder (default: a temporary one)")
    shell.add_argument("--board", type=_board_argument, action="append", default=[],
                       metavar="NAME=VALUE", help="set a board parameter")
    shell.add_argument("--cpu", default="Skylake-Client", help="QEMU's CPU model, such as EPYC")
    shell.add_argument("--cpus", type=int, default=2)
    shell.add_argument("--series", help="a kernel series, such as 6.12")
    actions.add_parser("cflags", help="print the flags with which clang can parse a module")
    return parser.parse_args()


def main() -> None:
    options = _parse_arguments()
    if options.action == "cflags":
        print(*debian_kernel().clang_flags())
        return
    print("Booting the simulated board; the first boot fetches a kernel. Leave with exit.\n"
          "Try: powerprof -collect sleep -- sleep 2, or powerprof -live",
          file=sys.stderr)
    try:
        with Guest(board_args=dict(options.board), cpu=options.cpu, cpus=options.cpus,
                   share=options.share, series=options.series) as guest:
            # The share cannot hold a socket, so -command would not work there.
            interact(guest, options.path, guest.share if options.share else Path("/run/tmp"))
    except RigError as error:
        sys.exit(f"rig: {error}")


if __name__ == "__main__":
    main()
