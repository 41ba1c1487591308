"""The nodes of the graph that need to know where on Earth the car is."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

from guardian import devices
from guardian.plan import Plan
from guardian.spec import NodeSpec
from guardian_core.errors import InputError
from routing_node.fleet_link import FleetLink, http_client
from routing_node.node import RoutingNode
from routing_node.v2x.radio import RadioNode

NODE_NAMES = {"routing", "v2x", "radio", "fleet_link"}


def nodes(plan: Plan, lack: str | None) -> Iterator[NodeSpec]:
    """`lack` is why there is no global position."""
    routing, v2x = plan.config.routing, plan.config.v2x
    if lack and (routing.map or v2x.enabled):
        raise InputError(
            f"routing and v2x need the car's position, and there is {lack}; turn them off"
        )
    if routing.map:
        yield NodeSpec("routing", RoutingNode, "routing", routing, [plan.config.kerb_side])
    if (fleet := plan.config.fleet) and not plan.bags:
        if not routing.map:
            raise InputError("fleet: the car needs a route to each goal; set routing.map")
        yield NodeSpec("fleet_link", FleetLink, "fleet_link", fleet, [http_client(fleet)])
    if v2x.enabled:
        if not find_spec("pycrate_asn1dir"):
            raise InputError("V2X needs pycrate; install guardian's [v2x] extra")
        from routing_node.v2x.node import V2xNode

        yield NodeSpec("v2x", V2xNode, "v2x", v2x, [plan.config.vehicle.car.body])
        if plan.real_car:
            port = partial(devices.open_radio, v2x.host, v2x.port)
            yield NodeSpec("radio", RadioNode, "v2x", v2x, [plan.transmit], port)
