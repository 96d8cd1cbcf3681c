# SPDX-License-Identifier: GPL-2.0-only
"""Stands in for the adb server and a device, so that the real adb client can reach a guest."""

import contextlib
import shlex
import socket
import socketserver
import struct
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from typing import IO

from .ssh import Login

SERIAL = "board-1"
SERVER_VERSION = 41
PACKET = struct.Struct("<BI")
STDIN, STDOUT, STDERR, EXIT, CLOSE_STDIN = range(5)


class Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    login: Login


class Client(socketserver.StreamRequestHandler):
    server: Server

    def handle(self) -> None:
        while length := self.rfile.read(4):
            service = self.rfile.read(int(length, 16)).decode()
            if service.startswith("shell,v2,"):
                return self.shell(*service.split(":", 1))
            if "serial:" in service and SERIAL not in service.split(":"):
                return self.answer(b"FAIL", "device not found")
            if service.startswith("host:tport:"):
                self.wfile.write(b"OKAY" + struct.pack("<Q", 1))
            elif service == "host:version":
                return self.answer(b"OKAY", f"{SERVER_VERSION:04x}")
            elif service.endswith(":features"):
                return self.answer(b"OKAY", "shell_v2")
            else:
                return self.answer(b"FAIL", f"unknown service {service}")

    def answer(self, status: bytes, text: str) -> None:
        self.wfile.write(b"%b%04x%b" % (status, len(text), text.encode()))

    def send(self, kind: int, data: bytes) -> None:
        with self.sending, contextlib.suppress(OSError):
            self.wfile.write(PACKET.pack(kind, len(data)) + data)

    def copy_output(self, kind: int, stream: IO[bytes]) -> None:
        while data := stream.read(4096):
            self.send(kind, data)

    def copy_input(self, stream: IO[bytes]) -> None:
        with stream, contextlib.suppress(OSError, ValueError):
            while header := self.rfile.read(PACKET.size):
                kind, size = PACKET.unpack(header)
                data = self.rfile.read(size)
                if kind == CLOSE_STDIN:
                    return
                if kind == STDIN:
                    stream.write(data)

    def shell(self, options: str, command: str) -> None:
        if "raw" not in options.split(","):
            return self.answer(b"FAIL", "a terminal would change the bytes")
        self.wfile.write(b"OKAY")
        self.sending = threading.Lock()
        shell = subprocess.Popen([*shlex.split(self.server.login.command), "board", command],
                                 bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                 stderr=subprocess.PIPE)
        assert shell.stdout
        errors = threading.Thread(target=self.copy_output, args=(STDERR, shell.stderr))
        errors.start()
        threading.Thread(target=self.copy_input, args=(shell.stdin,), daemon=True).start()
        self.copy_output(STDOUT, shell.stdout)
        errors.join()
        self.send(EXIT, bytes([shell.wait() & 0xFF]))
        self.request.shutdown(socket.SHUT_RDWR)


@contextlib.contextmanager
def adb_server(login: Login) -> Iterator[dict[str, str]]:
    """Gives the environment that leads adb to it."""
    with tempfile.TemporaryDirectory() as folder, Server(f"{folder}/adb", Client) as server:
        server.login = login
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield {"ADB_SERVER_SOCKET": f"localfilesystem:{folder}/adb", "HOME": folder}
        finally:
            server.shutdown()
