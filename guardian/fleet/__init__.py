"""Taxis and buses on a real map: dispatch, its HTTP API, and the pages that show it."""
