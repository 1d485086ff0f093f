"""Settings that people type, and errors that name the key and the fix."""

from collections.abc import Mapping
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
    def parse(cls, values: Mapping[str, Any], where: str = "") -> Self:
        """Raises ArenaError with a line for each mistake, prefixed with `where`."""
        try:
            return cls.model_validate(dict(values))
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
            case "list_type" | "dict_type" | "model_type":
                return f"'{key}' should be {fields[key].description}."
            case _:
                rule = mistake["msg"].removeprefix("Input ").removeprefix("String ").removeprefix("List ")
                return f"'{key}' {rule}, not {mistake['input']!r}."
