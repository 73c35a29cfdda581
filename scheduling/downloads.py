import io

import pandas as pd
from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from scheduling.files import writing


def download(table: pd.DataFrame, name: str, ending: str) -> HttpResponse:
    if ending not in writing.CONTENT_TYPES:
        raise Http404
    content = io.BytesIO()
    writing.write([table], content, ending)
    return attachment(content.getvalue(), name, ending)


def attachment(content: bytes, name: str, ending: str) -> HttpResponse:
    # Without the mark, Excel opens UTF-8 as Windows-1252 and garbles every accent.
    mark = b"\xef\xbb\xbf" if ending == "csv" else b""
    disposition = content_disposition_header(True, f"{name}.{ending}")
    return HttpResponse(mark + content, writing.CONTENT_TYPES[ending], headers={"Content-Disposition": disposition})
