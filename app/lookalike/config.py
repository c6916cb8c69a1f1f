"""Settings from the environment."""

import ipaddress
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import quote

from pydantic import (
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from lookalike.errors import InvalidInput

# What a job page shows. Anything else, such as a contact or a note, stays hidden from browsers.
PUBLIC_FIELDS = (
    *("title", "text", "url", "company", "category", "skills", "images"),
    *("city", "cities", "region", "state", "country", "location", "lat", "lon", "remote"),
    *("price", "price_text", "currency", "salary", "salary_min", "salary_max", "salary_currency"),
    *("salary_period", "level", "employment_type", "posted_at", "expires_at", "facts"),
)


def split_on_commas(value: object) -> object:
    """An option that is a list also takes one string with commas."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


CommaList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(split_on_commas)]


class Config(BaseSettings):
    """Each field is the variable LOOKALIKE_<FIELD>; docs/operations.md explains them."""

    model_config = SettingsConfigDict(env_prefix="LOOKALIKE_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("lookalike-data")
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None
    read_key: SecretStr | None = None
    read_collections: CommaList = ("default",)
    read_fields: CommaList = PUBLIC_FIELDS
    cors_origins: CommaList = ()
    allow_open: bool = False
    allowed_hosts: CommaList = ()
    run_tasks: bool = True
    dask_scheduler: str | None = None
    encoder: str | None = None
    max_upload_mb: int = Field(1024, ge=1)
    log_level: Literal["debug", "info", "warning"] = "info"

    @field_validator("cors_origins", "allowed_hosts")
    @classmethod
    def _as_in_headers(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name.rstrip("/").lower() for name in names)

    @field_validator("cors_origins")
    @classmethod
    def _whole_origins(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        for origin in origins:
            if origin != "*" and origin.count("/") != 2:
                raise ValueError(f"{origin!r} is not an origin such as https://jobs.example.com")
        return origins

    @field_validator("admin_key", "read_key")
    @classmethod
    def _fit_for_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key is None:
            return None
        text = key.get_secret_value().strip()
        if not text or not text.isascii() or not text.isprintable():
            raise ValueError("must be printable ASCII, to travel in a header")
        return SecretStr(text)

    @model_validator(mode="after")
    def _distinct_keys(self) -> Self:
        if self.read_key is not None and self.read_key == self.admin_key:
            raise ValueError(
                "Browsers see LOOKALIKE_READ_KEY, so it must differ from LOOKALIKE_ADMIN_KEY"
            )
        return self

    @property
    def has_keys(self) -> bool:
        return self.admin_key is not None or self.read_key is not None

    @property
    def url(self) -> str:
        if self.database_url is not None:
            return self.database_url.get_secret_value()
        return sqlite_url(self.data_dir / "lookalike.db")


def sqlite_url(file: Path) -> str:
    """Quoted, or a folder named `what?` or `job%20ads` would be read as parts of an address."""
    return f"sqlite:///{quote(str(file.resolve()))}"


def load_config() -> Config:
    try:
        return Config()
    except ValidationError as error:
        problem = error.errors()[0]
        name = "".join(f"LOOKALIKE_{str(part).upper()}: " for part in problem["loc"][:1])
        raise InvalidInput(
            name + problem["msg"].removeprefix("Value error, "), "invalid_setting"
        ) from None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
