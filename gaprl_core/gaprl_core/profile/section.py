"""What every section of a profile has in common."""

from pydantic import BaseModel, ConfigDict

Vector = tuple[float, float, float]


class Section(BaseModel):
    """Immutable, and refuses unknown keys and numbers that are not finite."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )
