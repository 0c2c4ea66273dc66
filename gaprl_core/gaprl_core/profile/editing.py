"""Changes one field of a profile's file, keeping its comments."""

import shutil
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq

from gaprl_core.errors import InputError
from gaprl_core.profile import load_profile


def set_field(path: Path, section: str, field: str, value: Any) -> None:
    """The file is replaced in one step, and only by one that loads with just that change."""
    before, yaml = load_profile(path), YAML()
    yaml.preserve_quotes, yaml.width = True, 200
    yaml.indent(sequence=4, offset=2)
    original = path.read_bytes()
    document = yaml.load(original.replace(b"\r\n", b"\n"))
    document[section][field] = _in_rows(value)
    # Beside the profile, where its relative paths start.
    with NamedTemporaryFile(dir=path.parent, prefix=".", suffix=".yaml") as file:
        yaml.dump(document, text := BytesIO())
        file.write(text.getvalue().replace(b"\n", b"\r\n" if b"\r\n" in original else b"\n"))
        file.flush()
        try:
            after = load_profile(Path(file.name))
        except InputError as error:
            cause = str(error).removeprefix(f"{file.name}: ")
            raise InputError(f"{path}: is unchanged, as with that value {cause}") from error
        if after != before.changed(**{section: {field: value}}):
            raise InputError(
                f"{path}: cannot be rewritten; type {section}.{field}: {value} into it"
            )
        target = path.resolve()
        draft = target.with_name(f".{target.name}.new")
        shutil.copyfile(file.name, draft)
        shutil.copymode(target, draft)
        draft.replace(target)


def _in_rows(value: Any) -> Any:
    """Lists of numbers stay on one line."""
    if not isinstance(value, list):
        return value
    row = CommentedSeq(map(_in_rows, value))
    if not isinstance(value[0], list):
        row.fa.set_flow_style()
    return row
