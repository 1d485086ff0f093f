"""The worker process: takes pickled jobs on standard input and answers on standard output. Both ends are ours."""

import mmap
import os
import pickle
import signal
import struct
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO

from arena.errors import ArenaError

LENGTH = struct.Struct("<Q")  # comes before each pickle
PULSE = struct.Struct("<qqq")  # in a file that the parent reads: a count of changes, the call, and the seat


def framed(value: object) -> bytes:
    data = pickle.dumps(value)
    return LENGTH.pack(len(data)) + data


def main(pulse_file: Path) -> None:
    jobs, answers = _take_standard_streams()
    with pulse_file.open("r+b") as file:
        pulse = mmap.mmap(file.fileno(), PULSE.size)
    changes = 0

    def watch(call: int, seat: int) -> None:
        nonlocal changes
        changes += 1
        pulse[:] = PULSE.pack(changes, call, seat)

    queue: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=(jobs, queue, pulse_file), daemon=True).start()
    while True:
        try:
            answer = pickle.loads(queue.get()).run(watch)
        except ArenaError as error:
            answer = error
        except Exception:
            answer = RuntimeError(f"A worker failed:\n{traceback.format_exc()}")
        with suppress(BrokenPipeError):  # the parent has gone, and the other thread is about to exit
            answers.write(framed(answer))
            answers.flush()


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """What an agent prints then goes to standard error, and it reads nothing."""
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return jobs, answers


def _receive(jobs: BinaryIO, queue: SimpleQueue[bytes], pulse_file: Path) -> None:
    while header := jobs.read(LENGTH.size):
        queue.put(jobs.read(*LENGTH.unpack(header)))
    # The parent has gone, and a replay finished now could replace one that its successor has recorded.
    with suppress(OSError):
        pulse_file.unlink()
        pulse_file.parent.rmdir()
    if os.name == "posix":
        os.killpg(os.getpid(), signal.SIGKILL)  # with whatever an agent has started
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
