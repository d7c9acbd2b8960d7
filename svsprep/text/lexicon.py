"""Users' lexicons and phone tables."""

from pathlib import Path

from svsprep.core.errors import InputError, SvsprepError
from svsprep.core.files import write_text
from svsprep.core.ipa import ipa_features
from svsprep.core.phones import PhoneSet
from svsprep.text.tables import read_rows


def read_phone_set(path: Path) -> PhoneSet:
    ipa = {}
    for line, cells in read_rows(path):
        try:
            ipa_features(cells[1])
        except SvsprepError as error:
            raise InputError(path, str(error), line) from error
        ipa[cells[0]] = cells[1]
    return PhoneSet(ipa)


def write_phone_set(path: Path, phone_set: PhoneSet) -> None:
    write_text(path, "".join(f"{label}\t{ipa}\n" for label, ipa in phone_set.ipa.items()))
