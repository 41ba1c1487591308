import pytest

from guardian_core import messages as msg
from guardian_core.car import Body
from guardian_core.node import NoParameters
from guardian_core.stamps import header_at
from support import connected
from viz_node.node import SceneNode


@pytest.fixture
def node():
    node = connected(SceneNode(NoParameters(), Body()))
    mode = msg.SteeringMode(1.0, 0.02, 0.001, 0.01, 0.05, 0.0, 0.06)
    node.handle_belief(
        msg.SteeringBelief(header_at(node.now, ""), None, None, 0.02, [mode], 0.0, 1.0, 0.0, 99.0)
    )
    return node


def test_bounds_are_drawn_on_their_circles_until_they_are_stale(node):
    node.draw()
    node.now += 1
    node.draw()
    fresh, stale = ({it.ns: it for it in scene.markers} for scene in node.scene)
    end = fresh["steering bounds"].points[-2]
    assert end.x**2 + (end.y - 20) ** 2 == pytest.approx(20**2)
    assert list(stale) == ["car"]


def test_nothing_is_drawn_for_nobody(node):
    node.scene.wanted = False
    node.draw()
    assert node.scene == []
