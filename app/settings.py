"""The service's settings. Each is also a VITRAIL_* variable."""

from typing import Annotated, Literal

from pydantic import DirectoryPath, Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="VITRAIL_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    models: DirectoryPath | None = None
    memories: DirectoryPath | None = None
    libretranslate_memory: str | None = None
    downloads: DirectoryPath | None = None  # by default a temporary folder, which the workers share
    default_model: str = "en-fr"
    device: Literal["cpu", "cuda"] = "cpu"
    workers: int = Field(1, ge=1)
    root_path: str = ""
    api_key: SecretStr | None = None
    cors_origins: Annotated[list[str], NoDecode] = []

    @field_validator("root_path")
    @classmethod
    def _one_leading_slash(cls, path: str) -> str:
        return f"/{path.strip('/')}".removesuffix("/")

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _comma_list(cls, origins: str | list[str]) -> list[str]:
        return [o.strip().rstrip("/") for o in origins.split(",") if o.strip()] if isinstance(origins, str) else origins
