"""`DOCKER IMAGE COMMAND...`: run the command in a container that sees only the current folder and ends with us."""

import os
import subprocess
import sys
from pathlib import Path

# Killing Docker's client leaves the container running, but closes its standard input. The container ends on that.
_GUARD = 'exec 3<&0 </dev/null; "$@" 3<&- & job=$!; (read _ <&3; kill -KILL $job) >/dev/null 2>&1 & wait $job'


def _answer(*argv: str) -> str:
    return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False).stdout


def as_this_user(docker: str) -> list[str]:
    """The options with which the container can write to our folder, and leaves files that are ours.

    A rootless engine maps the container's root to us, and any other user to an ID that owns nothing here.
    """
    user = ["--user", f"{os.getuid()}:{os.getgid()}"]
    if "podman" in _answer(docker, "--version").lower():
        return ["--userns=keep-id", *user] if os.getuid() else user
    if "rootless" in _answer(docker, "info", "--format", "{{.SecurityOptions}}"):
        return ["--user", "0:0"]
    return user


if __name__ == "__main__":
    docker, image, *command = sys.argv[1:]
    options = ["--rm", "--interactive", "--network", "none", *as_this_user(docker)]
    folder = ["--volume", f"{Path.cwd()}:/dse:z", "--workdir", "/dse"]
    argv = [docker, "run", *options, *folder, image, "sh", "-c", _GUARD, "sh", *command]
    with subprocess.Popen(argv, stdin=subprocess.PIPE) as client:
        sys.exit(client.wait())
