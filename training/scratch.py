"""Hand objects from one step of a run to the next through the database, so that workers share no folder."""

import hmac
import pickle
from typing import Any

import pyarrow as pa
from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from hospital.errors import UserError
from training.models import Scratch

CHUNK_BYTES = 8 * 2**20


def pack(value: Any) -> bytes:
    """Signed, so that writing to the database is not enough to make a worker run code."""
    buffer = pa.BufferOutputStream()
    with pa.CompressedOutputStream(buffer, "zstd") as stream:
        pickle.dump(value, stream, protocol=5)
    data: bytes = buffer.getvalue().to_pybytes()
    return _signature(data) + data


@transaction.atomic
def put(run_id: int, name: str, packed: bytes) -> None:
    Scratch.objects.filter(run_id=run_id, name=name).delete()
    for start in range(0, len(packed), CHUNK_BYTES):
        Scratch.objects.create(run_id=run_id, name=name, data=packed[start : start + CHUNK_BYTES])


def get(run_id: int, name: str) -> Any:
    packed = b"".join(Scratch.objects.filter(run_id=run_id, name=name).order_by("pk").values_list("data", flat=True))
    signature, data = packed[:32], memoryview(packed)[32:]
    if not hmac.compare_digest(signature, _signature(data)):
        raise UserError(_("The run's working data could not be read. Do all workers have the same secret key?"))
    return pickle.load(pa.CompressedInputStream(pa.BufferReader(data), "zstd"))


def _signature(data: bytes | memoryview) -> bytes:
    return hmac.digest(b"training scratch " + settings.SECRET_KEY.encode(), data, "sha256")
