"""Suites of simulated cases, each run through the whole stack from sensors to CAN."""
