import logging
import traceback
from typing import Any


class DiscreetFormatter(logging.Formatter):
    """Leaves out an exception's text, which can quote a patient's details. Its type and traceback stay."""

    def formatException(self, ei: Any) -> str:
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + kind.__name__
