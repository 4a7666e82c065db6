"""Running a parser in a process of its own.

A file can make a parser crash, loop or fill the memory, and PDFium cannot be used from two threads.
The child watches its own size, as only Linux would enforce a limit set from outside.
"""

import faulthandler
import json
import os
import subprocess
import sys
import threading
import time
from base64 import b64decode, b64encode
from typing import cast

from moot.core.documents import Document, Kind, digest_of
from moot.core.errors import Invalid
from moot.readers.documents import refusals

SECONDS = 180
MEGABYTES = 700

_OUT_OF_MEMORY = 86
_START = f"from {__name__} import main; main()"
# What Python needs in order to start. Keys stay behind.
_INHERITED = ("PATH", "PYTHON", "HOME", "SYSTEMROOT", "WINDIR", "LD_", "DYLD_", "LANG", "LC_")


def read(kind: Kind, data: bytes) -> tuple[Document, dict[str, bytes]]:
    environment = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-c", _START, kind, str(SECONDS), str(MEGABYTES)],
            input=data,
            stdout=subprocess.PIPE,
            env=environment | {"OPENBLAS_NUM_THREADS": "1"},
            timeout=SECONDS,
            start_new_session=True,  # or Ctrl-C on the server would look like a bad file
        )
    except subprocess.TimeoutExpired:
        raise refusals.too_large(f"reading it took more than {SECONDS} seconds") from None
    if child.returncode == _OUT_OF_MEMORY:
        raise refusals.too_large(f"reading it took more than {MEGABYTES} MB of memory")
    if child.returncode:
        raise Invalid("Reading it failed, so it may be corrupt. Save it again, or as another kind.")
    head, *encoded = child.stdout.split(b"\n")
    if isinstance(answer := json.loads(head), str):
        raise Invalid(answer)
    return Document.model_validate(answer), {digest_of(i): i for i in map(b64decode, encoded)}


def parse(kind: Kind, data: bytes) -> tuple[Document, list[bytes]]:
    """In this process, with no limit on time or memory. Text comes as UTF-8."""
    if kind == "pdf":
        from moot.readers.documents.pdf import read_pdf as reader
    elif kind == "html":
        from moot.readers.documents.html import read_html as reader
    elif kind == "csv":
        from moot.readers.documents.sheets import read_csv as reader
    else:
        from moot.readers.documents.office import read_office as reader
    return reader(data).finish()


def main() -> None:
    """Writes the document or the refusal as a line of JSON, and then a line for each image."""
    kind, seconds, megabytes = sys.argv[1:]
    # The parent times the child. This is for when the parent has been killed.
    faulthandler.dump_traceback_later(float(seconds) + 5, exit=True)
    threading.Thread(target=_watch_memory, args=[int(megabytes) * 10**6], daemon=True).start()
    try:
        document, images = parse(cast(Kind, kind), sys.stdin.buffer.read())
        lines = [document.model_dump_json().encode(), *map(b64encode, images)]
    except Invalid as refusal:
        lines = [json.dumps(str(refusal)).encode()]
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)
    sys.stdout.buffer.write(b"\n".join(lines))


def _watch_memory(most: int) -> None:
    import psutil

    process = psutil.Process()
    while process.memory_info().rss <= most:
        time.sleep(0.02)
    os._exit(_OUT_OF_MEMORY)
