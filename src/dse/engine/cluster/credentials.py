"""Temporary TLS credentials, without which nobody can join or use a scheduler that `dse` has started."""

import importlib.util
import os
import shlex
import tempfile
from contextlib import ExitStack
from pathlib import Path

from distributed.security import Security

from dse.errors import InputError


class _Credentials(Security):
    """In memory for the scheduler and the client. The workers get files, whose names go into the job script."""

    worker_files: dict[str, str]

    def get_tls_config_for_role(self, role: str) -> dict[str, str]:
        config: dict[str, str] = Security.get_tls_config_for_role(self, role)
        return self.worker_files if role == "worker" else config


def temporary_credentials(shared_folder: str, resources: ExitStack) -> Security:
    """Make credentials, with the workers' in a folder that only the user can read and that ends with `resources`."""
    if not importlib.util.find_spec("cryptography"):
        raise InputError("cluster: batch workers need `pip install cryptography`, which is in dse's extra `cluster`")
    parent = Path(os.path.expandvars(shared_folder)).expanduser().absolute()
    folder = Path(resources.enter_context(tempfile.TemporaryDirectory(prefix=".dse-credentials-", dir=parent)))
    credentials: _Credentials = _Credentials.temporary()  # type: ignore[no-untyped-call]
    credentials.worker_files = {}
    for name, text in Security.get_tls_config_for_role(credentials, "worker").items():
        if name != "ciphers":
            (folder / name).write_text(text)
            credentials.worker_files[name] = shlex.quote(str(folder / name))
    return credentials
