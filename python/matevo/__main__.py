"""The `matevo` command. It runs in this process, so a plugin in Python gets this environment."""

import ctypes
import os
import signal
import sys


def main() -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    words = [b"matevo", *map(os.fsencode, sys.argv[1:])]
    command = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libcommand.so"))
    return int(command.main(len(words), (ctypes.c_char_p * (len(words) + 1))(*words)))


if __name__ == "__main__":
    sys.exit(main())
