from guardian_core.watchdog import Watchdog


def test_it_forgives_one_lost_message_and_barks_within_three_periods():
    watchdog = Watchdog()
    for arrival, stamp in [
        (0.30, 0.0),
        (0.31, 0.1),
        (0.32, 0.2),
        (0.33, 0.3),
    ]:  # a burst at start-up
        watchdog.feed(arrival, stamp)
    assert watchdog.alive(0.33 + 0.21)
    assert watchdog.stopped(0.33 + 0.25)


def test_what_never_came_is_neither_alive_nor_stopped():
    assert not Watchdog().alive(0.0)
    assert not Watchdog().stopped(0.0)
