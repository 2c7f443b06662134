"""How one server is set up: from `CPGDASH_*` environment variables, then `config.toml` in the workspace."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, IPvAnyNetwork, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from cpgdash.errors import InputError
from cpgdash.intake import Limits

CONFIG_FILE = "config.toml"
_commas = BeforeValidator(lambda value: value.replace(",", " ").split() if isinstance(value, str) else value)


class Config(Limits, BaseSettings):
    """A server's settings, including the limits of an import. docs/hosting.md describes each one."""

    model_config = SettingsConfigDict(env_prefix="CPGDASH_", env_ignore_empty=True, extra="forbid", frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("cpgdash", appauthor=False))
    host: str = "127.0.0.1"
    port: int = Field(8050, ge=0, le=65535)
    prefix: str = Field("/", pattern=r"^[\w/.~-]*$")
    allowed_hosts: Annotated[tuple[str, ...], NoDecode, _commas] = ()
    trusted_proxies: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, _commas] = ()
    user_header: str | None = None
    admins: Annotated[tuple[str, ...], NoDecode, _commas] = ()
    import_folder: Path | None = None
    slots: int = Field(2, ge=1)
    queue_length: int = Field(50, ge=1)
    threads: int | None = Field(None, ge=1)
    memory_gb: float | None = Field(None, gt=0)
    permutation_seconds: float = Field(6, ge=0)
    upload_gb: float = Field(50, gt=0)
    reserve_mb: float = Field(100, ge=0)
    redis: str | None = Field(None, pattern=r"^rediss?://")
    warm_up: bool = True
    log_error_text: bool = False

    @field_validator("home", "import_folder")
    @classmethod
    def _absolute(cls, folder: Path | None) -> Path | None:
        return folder and folder.expanduser().resolve()

    @field_validator("prefix")
    @classmethod
    def _between_slashes(cls, prefix: str) -> str:
        return f"/{prefix.strip('/')}/".replace("//", "/")

    @model_validator(mode="after")
    def _safe_together(self) -> "Config":
        if self.user_header and not self.trusted_proxies:
            raise ValueError("user_header would let anyone claim any name: name your proxy in trusted_proxies")
        folder = self.import_folder
        if folder and (self.home.is_relative_to(folder) or folder.is_relative_to(self.home)):
            raise ValueError("import_folder and home overlap, so anyone could import anyone's files: keep them apart")
        return self


def load_config(**flags: Any) -> Config:
    """Load the settings. Flags that are not None override the environment, which overrides the file."""
    given = EnvSettingsSource(Config)() | {name: value for name, value in flags.items() if value is not None}
    home = Path(given.get("home") or user_data_path("cpgdash", appauthor=False)).expanduser()
    named = os.environ.get("CPGDASH_CONFIG")
    file = Path(named) if named else home / CONFIG_FILE
    try:
        written = tomllib.loads(file.read_text("utf-8")) if named or file.exists() else {}
        return Config(**written | given)
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{file} cannot be read as a TOML file of server settings: {error}") from error
    except ValidationError as error:
        faults = "; ".join(" ".join([*map(str, fault["loc"][:1]), f"({fault['msg']})"]) for fault in error.errors())
        raise InputError(f"A server setting is wrong: {faults}. Mend it in {file} or its CPGDASH_ variable.") from error
