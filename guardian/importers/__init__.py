"""Other recording formats, turned into bags that replay with no further settings."""
