"""`DOCKER IMAGE COMMAND...`: run the command in a container that sees only the current folder and ends with us."""

import os
import subprocess
import sys
from pathlib import Path

# Killing Docker's client leaves the container running, but closes its standard input. The container ends on that.
_GUARD = 'exec 3<&0 </dev/null; "$@" 3<&- & job=$!; (read _ <&3; kill -KILL $job) >/dev/null 2>&1 & wait $job'

if __name__ == "__main__":
    docker, image, *command = sys.argv[1:]
    options = ["--rm", "--interactive", "--network", "none", "--user", f"{os.getuid()}:{os.getgid()}"]
    folder = ["--volume", f"{Path.cwd()}:/dse:z", "--workdir", "/dse"]
    argv = [docker, "run", *options, *folder, image, "sh", "-c", _GUARD, "sh", *command]
    with subprocess.Popen(argv, stdin=subprocess.PIPE) as client:
        sys.exit(client.wait())
