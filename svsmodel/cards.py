"""The JSON files that describe a voice, a vocoder or a listening test, each with its format version."""

import json
from pathlib import Path

from pydantic import ValidationError

from svsprep.core.errors import InputError
from svsprep.core.files import read_text
from svsprep.core.settings import AnySettings, describe_faults


def read_card(path: Path, card_type: type[AnySettings]) -> AnySettings:
    """The newest format is the default of the card's `version`."""
    try:
        content = json.loads(read_text(path))
        version = content.get("version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > card_type.model_fields["version"].default:
            raise InputError(path, f"has format {version}, from a newer svsprep; upgrade to use it")
        return card_type.model_validate(content)
    except ValidationError as error:
        raise InputError(path, f"is damaged: {describe_faults(error)}") from None
    except json.JSONDecodeError as error:
        raise InputError(path, f"is damaged: {error.msg}", error.lineno) from None
