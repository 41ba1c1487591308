"""YAML files checked by pydantic, and the ones that ship with the package."""

import difflib
import json
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from guardian_core.errors import InputError

SHARE = Path(__file__).parent / "share"
CONFIG = SHARE / "config"
MAX_FILE_BYTES = 1_000_000
MOST_VALUES = 200_000  # once aliases are expanded


class Settings(BaseModel):
    """Immutable values in which an unknown key or a non-finite number is an error."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


_Settings = TypeVar("_Settings", bound=Settings)


def shipped(kind: str, suffix: str = ".yaml") -> dict[str, Path]:
    return {path.stem: path for path in (CONFIG / kind).glob(f"*{suffix}")}


def locate(kind: str, name: str, suffix: str = ".yaml") -> Path:
    """The shipped file `config/<kind>/<name><suffix>`, or else the file at the path `name`."""
    known = shipped(kind, suffix)
    if name in known:
        return known[name]
    if Path(name).is_file():
        return Path(name)
    raise InputError(f"{name}: no such file; give a path or one of {', '.join(sorted(known))}")


def anchored(reference: str, folder: Path, names: Container[str] = ()) -> str:
    """The absolute path of a file named from within `folder`; one of `names` stays as it is."""
    return reference if reference in names else str((folder / reference).resolve())


def load(model: type[_Settings], path: Path) -> _Settings:
    return validate(model, read(path), str(path))


def read(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: over {MAX_FILE_BYTES // 10**6} MB; is it really a YAML file?")
    try:
        values = YAML(typ="safe").load(path)
    except YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply; is it really a YAML file?") from None
    found = [values]
    for value in found:
        found += value.values() if isinstance(value, dict) else ()
        found += value if isinstance(value, list | tuple) else ()
        if len(found) > MOST_VALUES:
            raise InputError(f"{path}: over {MOST_VALUES:,} values; use fewer aliases")
    if not isinstance(values, dict | None):
        raise InputError(f"{path}: expected lines of the form `key: value`")
    return values or {}


def read_json(path: Path) -> Any:
    """A file past the limit is cut there, and so is a ValueError like any other damage."""
    with path.open("rb") as file:
        try:
            return json.loads(file.read(MAX_FILE_BYTES))
        except RecursionError:
            raise ValueError("nested too deeply") from None


def load_json(model: type[_Settings], path: Path, otherwise: str) -> _Settings:
    """`otherwise` is the message for a file that is missing or is not JSON."""
    try:
        return validate(model, read_json(path), str(path))
    except (OSError, ValueError):
        raise InputError(otherwise) from None


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` made at any depth."""
    result = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both else value
    return result


def save(settings: Settings, path: Path) -> None:
    YAML().dump(settings.model_dump(mode="json"), path)


def validate(model: type[_Settings], values: object, source: str) -> _Settings:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key is also a missing one; the misspelling is the cause.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise InputError(f"{source}: {_describe(first, model)}") from None


def _describe(problem: Mapping[str, Any], model: type[Settings]) -> str:
    key = ".".join(map(str, problem["loc"])) or "the file"
    if problem["type"] == "extra_forbidden":
        schema = model.model_json_schema()
        parts = [schema, *schema.get("$defs", {}).values()]
        known = {name for part in parts for name in part.get("properties", ())}
        misspelt = str(problem["loc"][-1])
        close = difflib.get_close_matches(misspelt.lower(), known - {misspelt}, n=1)
        return f"unknown key {key}; " + (f"did you mean {close[0]}?" if close else "remove it")
    if problem["type"] == "missing":
        return f"{key} is missing; add it"
    message = problem["msg"].removeprefix("Value error, ")
    value = problem["input"]
    return f"{key}: {message}" + ("" if isinstance(value, dict | list) else f" (found {value!r})")
