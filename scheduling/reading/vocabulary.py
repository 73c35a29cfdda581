"""Look words up in the table of synonyms."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

from hospital.text import fold

SYNONYMS = tomllib.loads(Path(__file__).with_name("synonyms.toml").read_text(encoding="utf-8"))
JOINING_WORDS = set(SYNONYMS["joining_words"].split(", "))
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def words(text: str) -> list[str]:
    return fold(CAMEL_HUMP.sub(" ", text)).split()


def key(text: str) -> str:
    every = words(text)
    return "".join([word for word in every if word not in JOINING_WORDS] or every)


def meanings(table: str, text: str) -> list[str]:
    return _index(table).get(key(text), [])


def meaning(table: str, text: str) -> str | None:
    found = meanings(table, text)
    return found[0] if len(found) == 1 else None


def has_word(group: str, text: str) -> bool:
    spaced = " " + " ".join(words(text))
    return any(f" {start}" in spaced for start in _listed(SYNONYMS["word_starts"][group]))


def has_whole_word(group: str, text: str) -> bool:
    return not set(words(text)).isdisjoint(_listed(SYNONYMS["whole_words"][group]))


def has_part(group: str, text: str) -> bool:
    return any(part in fold(text) for part in _listed(SYNONYMS["word_parts"][group]))


@cache
def _listed(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",")]


@cache
def _index(table: str) -> dict[str, list[str]]:
    index = defaultdict(list)
    for name, synonyms in SYNONYMS[table].items():
        for synonym in {key(entry) for entry in (name, *_listed(synonyms))}:
            index[synonym].append(name)
    return dict(index)
