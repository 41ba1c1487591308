"""Messages between vehicles and the roadside."""
