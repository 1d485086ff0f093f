"""The programs that ours is compared with. They run in `.venv-peers`, which has no arena: see `measuring.peer`."""

import json
import os
import sys
from collections.abc import Callable


def answer(prepare: Callable[..., Callable[[], object]]) -> None:
    """Prepare a run from the JSON in the first argument, then print its result for each line of input."""
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)  # whatever the peer itself prints
        run = prepare(**json.loads(sys.argv[1]))
        print("null", file=answers, flush=True)
        for _ in sys.stdin:
            print(json.dumps(run()), file=answers, flush=True)
