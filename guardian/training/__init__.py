"""Training and scoring the steering network."""
