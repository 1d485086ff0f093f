"""Settings that people type, and errors that name the key and the fix."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails

from arena.errors import ArenaError, suggest


class Settings(BaseModel):
    """A frozen table of settings in which an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _no_switch_for_a_number(cls, value: object, info: ValidationInfo) -> object:
        """Even a strict Literal takes True for 1. As text it is refused like any other wrong value."""
        is_literal = get_origin(cls.model_fields[info.field_name or ""].annotation) is Literal
        return str(value).lower() if is_literal and isinstance(value, bool) else value

    @classmethod
    def parse(cls, values: Mapping[str, Any], where: str = "", folder: Path | None = None) -> Self:
        """Raises ArenaError with a line for each mistake, prefixed with `where`.

        Validators get `folder` as their context, to find the files that values name.
        """
        try:
            return cls.model_validate(dict(values), context=folder)
        except ValidationError as error:
            prefix = f"{where}: " if where else ""
            raise ArenaError("\n".join(prefix + cls._explain(each) for each in error.errors())) from None

    @classmethod
    def _explain(cls, mistake: ErrorDetails) -> str:
        key = str(mistake["loc"][0]) if mistake["loc"] else ""
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        match mistake["type"]:
            case "extra_forbidden":
                return f"there is no key '{key}'. {suggest(key, fields)}"
            case "missing":
                return f"the key '{key}' is missing. Add {fields[key].description}."
            case "value_error":
                return f"'{key}' {mistake['ctx']['error']}" if key else str(mistake["ctx"]["error"])
            case "list_type" | "dict_type" | "model_type" | "too_short" | "too_long":
                return f"'{key}' should be {fields[key].description}."
            case _:
                rule = mistake["msg"].removeprefix("Input ").removeprefix("String ").removeprefix("List ")
                return f"'{key}' {rule}, not {mistake['input']!r}."


def read_toml(path: Path, kind: str, tables: str) -> dict[str, Any]:
    """Raises ArenaError with the line and the fix. `tables` says how this `kind` of file heads its tables."""
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise ArenaError(f"Cannot read the {kind} file {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ArenaError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
        hint = tables if line.lstrip().startswith("[") else _syntax_hint(line)
        raise ArenaError(f"{path} is not valid TOML: {error}\n    {line.strip()}\n{hint}") from None


def _syntax_hint(line: str) -> str:
    if "\N{NO-BREAK SPACE}" in line:
        return "This line has a no-break space, as pasted text often does. Type its spaces again."
    if "\\" in line:
        return "Write a path with forward slashes, or inside 'single quotes'."
    return 'Write key = value, each key once in its table, with text inside "straight quotes" and 0.5 for a half.'
