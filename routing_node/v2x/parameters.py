"""The `v2x` section of the configuration."""

from pydantic import Field, model_validator

from guardian_core.settings import Settings


class V2xParameters(Settings):
    enabled: bool = False
    station: int = Field(0, ge=0, lt=2**32)
    """This car's identifier in what it sends. No other car may have it."""
    host: str = "127.0.0.1"
    """The address on which `drive` listens."""
    port: int = Field(47001, ge=1, le=65535)
    """The UDP port on which it does."""
    unit_host: str = "127.0.0.1"
    unit_port: int = Field(0, ge=0, le=65535)
    """Of the radio unit, to which `drive --transmit` sends this car's CAM. 0 sends nothing."""

    @model_validator(mode="after")
    def _have_a_name_to_send_under(self) -> "V2xParameters":
        if self.unit_port and not self.station:
            raise ValueError("a car that sends needs a `station` of its own")
        return self
