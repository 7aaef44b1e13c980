"""The base of everything that users configure."""

from typing import Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic_core import InitErrorDetails, PydanticCustomError

from evoframe.errors import unknown


def _refuse_coercion(given: Any, taken: Any) -> None:
    """pydantic's strict mode would do this, but it also refuses a TOML list for a tuple or a name for an enum."""
    if isinstance(given, list | tuple) and isinstance(taken, list | tuple):
        for pair in zip(given, taken, strict=False):
            _refuse_coercion(*pair)
    elif isinstance(given, dict) and isinstance(taken, dict):
        _refuse_coercion(list(given.values()), list(taken.values()))
    elif isinstance(taken, bool):
        if not isinstance(given, bool):
            raise PydanticCustomError("bool_type", "Input should be true or false")
    elif isinstance(taken, int | float) and isinstance(given, bool | str):
        raise PydanticCustomError("number_type", "Input should be a number")


def complaint(message: str, kind: str = "complaint") -> PydanticCustomError:
    """A validation error that is shown as it is."""
    return PydanticCustomError(kind, "{message}", {"message": message})


class Options(BaseModel):
    """Frozen settings. Unknown keys, NaN, and `true` or `"3"` for a number are refused."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        protected_namespaces=(),
        defer_build=True,
    )

    @field_validator("*", mode="wrap")
    @classmethod
    def _keep_types(cls, given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        taken = validate(given)
        _refuse_coercion(given, taken)
        return taken

    @model_validator(mode="wrap")
    @classmethod
    def _list_known_keys(cls, given: Any, validate: ValidatorFunctionWrapHandler) -> Self:
        try:
            return validate(given)
        except ValidationError as error:
            faults = [
                InitErrorDetails(
                    type=complaint(cls._about_unknown(fault["loc"][0]))
                    if fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1
                    else complaint(fault["msg"], fault["type"]),
                    loc=fault["loc"],
                    input=fault["input"],
                )
                for fault in error.errors()
            ]
            raise ValidationError.from_exception_data(cls.__name__, faults) from None

    @classmethod
    def _about_unknown(cls, key: str | int) -> str:
        return unknown("option", key, cls.model_fields)
