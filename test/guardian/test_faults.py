"""A sample of `guardian scenarios faults`: one of each kind of breakage."""

from dataclasses import replace

import pytest

from guardian.suites.faults import fault_cases, run_fault_case

CASES = {case.name: case for case in fault_cases(seed=0)}


@pytest.mark.parametrize(
    "name",
    [
        "camera frozen, computer",
        "camera lost, parallel",
        "lidar NaN, parallel, during an emergency stop",
        "imu late, computer",
        "gnss frozen, parallel",
        "shared_control node hung, computer",
        "vehicle node killed, computer",
        "wheel speeds repeated, computer",
        "all frames corrupt, parallel",
        "bus off, computer",
        "another sender, parallel",
        "clock jumps back, computer",
        "disk full, computer",
        "lidar lost, manual",
    ],
)
def test_the_fallback_is_in_time_and_ends_safely(name):
    assert run_fault_case(CASES[name]).failures == []


def test_a_case_fails_when_nothing_falls_back():
    case = CASES["lidar lost, parallel"]
    harmless = replace(case, breakage=replace(case.breakage, inject=lambda bench: None))
    assert "the fallback began too late" in run_fault_case(harmless).failures
