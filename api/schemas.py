import datetime
from typing import Annotated, Any, Generic, Literal, TypeVar
from uuid import UUID

from ninja import Field, Schema
from pydantic import AwareDatetime, ConfigDict, StringConstraints

from outreach.models import Outcome

MOST_RECORDS, LARGEST_PAGE = 10_000, 1_000
# Databases store neither NUL nor half a surrogate pair, and a pattern rules out both.
Text = Annotated[str, StringConstraints(max_length=300, pattern=r"^[^\x00]*$")]
Day = Annotated[datetime.date, Field(ge=datetime.date(1900, 1, 1), lt=datetime.date(2100, 1, 1))]
Item = TypeVar("Item")


class Message(Schema):
    detail: Any


def errors(*statuses: int) -> dict[int, type[Message]]:
    return dict.fromkeys((400, 401, 403, 422, 429, *statuses), Message)


class Paging(Schema):
    limit: int = Field(200, ge=1, le=LARGEST_PAGE)
    offset: int = Field(0, ge=0, le=10**8)

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class Page(Schema, Generic[Item]):
    count: int = Field(description="Ask for pages until `offset` reaches this. A page can be short, or empty.")
    items: list[Item]


class AppointmentIn(Schema):
    """The canonical columns. Values are read exactly as in a file."""

    model_config = ConfigDict(extra="forbid")

    patient_id: Text
    date: Text = Field(examples=["2026-09-24"])
    appointment_id: Text | None = None
    time: Text | None = Field(None, examples=["08:30"])
    status: Literal["booked", "attended", "no_show", "cancelled"] | None = None
    booked_at: Text | None = None
    specialty: Text | None = None
    provider: Text | None = None
    visit_type: Text | None = None
    duration_minutes: float | None = None
    arrived_at: Text | None = None
    name: Text | None = None
    phone: Text | None = None
    email: Text | None = None
    birth_date: Text | None = None
    age: float | None = None
    sex: Text | None = None
    area: Text | None = None
    insurance: Text | None = None


class AppointmentsIn(Schema):
    appointments: list[AppointmentIn] = Field(min_length=1, max_length=MOST_RECORDS)
    skip_bad_rows: bool = False


class Problem(Schema):
    row: int = Field(description="As in a spreadsheet: the first record is row 2.")
    column: str
    cause: str
    effect: str


class UploadOut(Schema):
    id: int
    kind: str
    state: Literal["working", "imported", "refused", "undone"]
    cause: str
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    withdrawn: int = 0
    problem_count: int = 0
    problems: list[Problem] = Field([], description="The first twenty.")


class Listed(Schema):
    specialty: str
    rank: int
    appointment_id: str
    patient_id: str
    name: str
    phone: str
    date: datetime.date
    time: str
    risk: float | None
    reasons: str
    state: str
    model_version: int | None


class Predicted(Schema):
    appointment_id: str
    date: datetime.date
    risk: float
    flagged: bool
    model_version: int


class CallIn(Schema):
    appointment_id: Text
    date: Day | None = Field(None, description="As it was listed, in case the appointment has since moved.")
    outcome: Outcome
    call_id: UUID | None = Field(
        None, description="Yours. A call that is sent again with the same one is recorded once."
    )
    number: Annotated[Text, Field(max_length=60)] = ""
    note: Annotated[Text, Field(max_length=2_000)] = ""
    call_back_at: AwareDatetime | None = None


class CallOut(Schema):
    call_id: UUID
