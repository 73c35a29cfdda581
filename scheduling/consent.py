from dataclasses import dataclass


@dataclass(frozen=True)
class Consent:
    """What the user has agreed to beforehand."""

    to_import: bool = True
    to_mapping: bool = False  # without it, only a layout that is canonical or has a profile goes straight in
    to_find_profile: bool = False  # by the file's headers, where none is named
    to_skip_bad_rows: bool = False
    to_withdraw_missing: bool = False
    is_whole_file: bool = True  # a feed of single changes says nothing by leaving a record out, or by repeating one
