"""The `git.exe` of the tests: it runs in Wine, and hands its call to the git of `git_server`."""

import os
import socket
import sys
import threading


def for_linux(data):
    return data.replace(b"Z:/", b"/")


def pass_input_on(connection):
    while data := os.read(0, 65536):
        connection.sendall(for_linux(data))
    connection.shutdown(socket.SHUT_WR)


def main():
    port, key, scratch = os.environ["GIT_BRIDGE"].split(" ", 2)
    result = f"{scratch}/git-{os.urandom(8).hex()}"
    call = "\0".join([key, result, *sys.argv[1:]]).encode()
    connection = socket.socket()
    connection.connect(("127.0.0.1", int(port)))
    connection.sendall(for_linux(call).hex().encode() + b"\n")
    threading.Thread(target=pass_input_on, args=[connection], daemon=True).start()
    while data := connection.recv(65536):
        if "cat-file" not in sys.argv:
            data = data.replace(scratch.encode(), f"Z:{scratch}".encode())
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    with open(f"Z:{result}", "rb") as file:
        status = int(file.readline())
        os.write(2, file.read())
    os._exit(status)


if __name__ == "__main__":
    main()
