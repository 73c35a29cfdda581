from scheduling.kinds.appointments import Appointments
from scheduling.kinds.kind import Kind
from scheduling.kinds.restrictions import DEATHS, INPATIENTS, OPT_OUTS

KINDS: dict[str, Kind] = {kind.name: kind for kind in (Appointments(), OPT_OUTS, DEATHS, INPATIENTS)}

__all__ = ["KINDS", "Kind"]
