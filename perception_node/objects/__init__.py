"""Objects and signs in the front camera."""
