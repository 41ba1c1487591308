import subprocess
import sys

# Signals at every phase of a wait. A handler that takes the wait's lock hangs within a few.
STORM = """
import signal
from guardian.live.interruption import Interruption

for microseconds in range(1, 3000):
    with Interruption() as interrupted:
        signal.signal(signal.SIGALRM, signal.getsignal(signal.SIGINT))
        signal.setitimer(signal.ITIMER_REAL, (1 + microseconds % 100) / 1e6)
        while not interrupted.wait(0):
            pass
"""


def test_ctrl_c_is_heard_whenever_it_comes():
    subprocess.run([sys.executable, "-c", STORM], check=True, timeout=60)
