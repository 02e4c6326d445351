"""Puts a function that answers lines behind a loopback port or a pseudo-terminal."""

import os
import select
import socket
import threading
import tty


class Relay:
    """`answer(line)` gives the reply or None. As with a serial instrument behind a network adapter,
    a reply goes to whoever is connected when it is ready."""

    def __init__(self, answer, serial=False):
        self.answer, self.closing = answer, False
        self.listener = self.client = None
        if serial:
            master, slave = os.openpty()
            tty.setraw(slave)
            self.client, self.slave = open(master, "r+b", buffering=0), open(slave)
            self.address = os.ttyname(slave)
        else:
            self.listener = socket.create_server(("127.0.0.1", 0))
            self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.thread = threading.Thread(target=self.serve, daemon=True)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *exception):
        self.closing = True
        self.thread.join()

    def accept_waiting(self):
        while self.listener and select.select([self.listener], [], [], 0)[0]:
            self.client = self.listener.accept()[0]
            self.client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def receive(self):
        self.accept_waiting()
        waiting = select.select([end for end in (self.client, self.listener) if end], [], [], 0.02)
        if self.client not in waiting[0]:
            return b""
        data = os.read(self.client.fileno(), 65536)
        if not data:
            self.client = None
        return data

    def serve(self):
        pending = b""
        while not self.closing:
            try:
                *lines, pending = (pending + self.receive()).split(b"\n")
                for line in lines:
                    reply = self.answer(line.decode())
                    self.accept_waiting()
                    if reply is not None:
                        os.write(self.client.fileno(), reply.encode() + b"\r\n")
            except ConnectionError:
                self.client = None


def forward_to(address):
    """An `answer` that asks the instrument at `address`, over one lasting connection."""
    host, port = address.split(":")
    connection = socket.create_connection((host, int(port)))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    replies = connection.makefile()

    def answer(line):
        connection.sendall(line.encode() + b"\n")
        return replies.readline().strip() if "?" in line else None

    return answer
