"""Which way to go: road maps, routes, tours, and what other vehicles and signals say."""
