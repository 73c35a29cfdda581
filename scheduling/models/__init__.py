from scheduling.models.contacts import Contact, Restriction
from scheduling.models.records import Appointment, Patient, Presence, Revision, Status
from scheduling.models.uploads import Change, Profile, Upload, UploadChunk

__all__ = [
    "Appointment",
    "Change",
    "Contact",
    "Patient",
    "Presence",
    "Profile",
    "Restriction",
    "Revision",
    "Status",
    "Upload",
    "UploadChunk",
]
