"""Imports AutoGen, and for each connection to the socket argv[1] forks and runs the script that it names."""

import gc
import json
import os
import runpy
import signal
import socket
import sys

import proto_autogen.turn  # noqa: F401

server = socket.socket(socket.AF_UNIX)
server.bind(sys.argv[1])
server.listen()
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
gc.freeze()
print("ready", flush=True)

while True:
    connection, _ = server.accept()
    with connection:
        if os.fork() == 0:
            *_, script = json.loads(connection.makefile("rb", buffering=0).readline())
            os.dup2(connection.fileno(), 0)
            os.dup2(connection.fileno(), 1)
            runpy.run_path(script)
