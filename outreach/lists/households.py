"""Patients who share a phone are rung together, and stay together in a trial."""

from collections import Counter

from hospital.models import Pepper
from scheduling.phone_numbers import phones_in

# A number that more patients than this share is a care home's switchboard or a placeholder.
LARGEST_HOUSEHOLD = 8


def usable_numbers(phone: str, country: str) -> list[str]:
    return [found.text for found in phones_in(phone, country) if found.is_usable]


def shareable(numbers: dict[int, list[str]]) -> dict[int, list[str]]:
    """Each patient's numbers as digests, without those that too many share."""
    holders = Counter(number for own in numbers.values() for number in own)
    digest = Pepper.digester()
    return {
        patient: [digest(number) for number in own if holders[number] <= LARGEST_HOUSEHOLD]
        for patient, own in numbers.items()
    }


def households(numbers: dict[int, list[str]]) -> dict[int, str]:
    """Each patient's household, named after the least of the numbers that link its members."""
    lesser: dict[str, str] = {}

    def least(number: str) -> str:
        while number in lesser:
            number = lesser[number]
        return number

    for own in numbers.values():
        if linked := sorted({least(number) for number in own}):
            lesser |= dict.fromkeys(linked[1:], linked[0])
    return {patient: least(own[0]) if own else "" for patient, own in numbers.items()}
