"""Measures one command's wall-clock time and peak memory.

Linux counts a parent's peak memory into its child's. So the command is started by a fresh
interpreter that runs this file, and no peak below that one's, about 10 MB, can be seen.
"""

import json
import resource
import subprocess
import sys
import time


def watch(output: str, first: str, last: str, command: list[str]) -> None:
    """Prints seconds and megabytes as JSON. The command's standard output goes to a file.

    Unless they are empty, the clock runs from the line of standard error that has `first` to the
    one that has `last`, and the command is ended there.
    """
    said, end = [], None
    with open(output, "wb") as file:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=file, stderr=subprocess.PIPE, text=True
        )
        for line in process.stderr or []:
            said.append(line)
            if first and first in line:
                start = time.perf_counter()
            if last and last in line:
                end = time.perf_counter()
                process.kill()
                break
        status = process.wait()
    if end is None and (status != 0 or last):
        lacking = f" before it said `{last}`" if last else ""
        sys.exit(f"{' '.join(command)} ended with status {status}{lacking}\n{''.join(said)}")
    kibibytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(json.dumps([(end or time.perf_counter()) - start, kibibytes * 1024 / 1e6]))


if __name__ == "__main__":
    watch(sys.argv[1], sys.argv[2], sys.argv[3], sys.argv[4:])
