"""Small OpenStreetMap files, and the rules of any such file as a check on routes."""

from itertools import groupby, pairwise
from xml.sax.saxutils import quoteattr

import osmium

from guardian_core.geodesy import Place

CORNER = Place(48.0, 11.0)
BLOCK = 200.0  # m


def at(east, north):
    """So many blocks from the corner of the town."""
    return CORNER.moved(east * BLOCK, north * BLOCK)


def node(east, north):
    return 100 + 10 * east + north


def write_town(path, size=4, tags=None, rules=(), barriers=None, extra=()):
    """A grid of streets at 36 km/h. Each block's side is a way, named by `way` after its ends.

    `tags` changes ways by id. A rule is its tags, its from-way, its via node or list of ways, and
    its to-way. `extra` adds ways as lists of grid points, which may be outside the grid.
    """
    sides = [[(a, b), (a + 1, b)] for a in range(size - 1) for b in range(size)]
    lines = [*sides, *([it[::-1] for it in side] for side in sides), *extra]

    def tagged(values):
        return "".join(f"<tag k={quoteattr(k)} v={quoteattr(v)}/>" for k, v in values.items())

    text = ['<osm version="0.6">']
    for point in sorted({it for line in lines for it in line}):
        place, own = at(*point), tagged((barriers or {}).get(point, {}))
        text += [
            f'<node id="{node(*point)}" lat="{place[0]:.7f}" lon="{place[1]:.7f}">{own}</node>'
        ]
    for line in lines:
        number = way(line[0], line[-1])
        usual = {"highway": "residential", "maxspeed": "36", "name": f"Street {number}"}
        refs = "".join(f'<nd ref="{node(*it)}"/>' for it in line)
        text += [f'<way id="{number}">{refs}{tagged(usual | (tags or {}).get(number, {}))}</way>']
    for number, (values, start, via, end) in enumerate(rules, 1):
        vias = (
            [("way", it, "via") for it in via] if isinstance(via, list) else [("node", via, "via")]
        )
        members = [("way", start, "from"), *vias, ("way", end, "to")]
        listed = "".join('<member type="{}" ref="{}" role="{}"/>'.format(*it) for it in members)
        text += [
            f'<relation id="{number}">{listed}{tagged({"type": "restriction"} | values)}</relation>'
        ]
    path.write_text("\n".join([*text, "</osm>"]), "utf-8")
    return path


def way(one, other):
    return 1000 * node(*min(one, other)) + node(*max(one, other))


class Highway:
    """The highway code of a file for taxis, from its raw ways and relations alone."""

    def __init__(self, path):
        self.steps, self.rules, places = {}, [], {}
        source = osmium.FileProcessor(path).with_locations()
        source.with_filter(osmium.filter.EntityFilter(osmium.osm.WAY | osmium.osm.RELATION))
        for it in source.with_filter(osmium.filter.KeyFilter("highway", "restriction")):
            if it.is_way() and it.tags.get("highway") not in ("footway", "path", "steps"):
                nodes = [(each.ref, each.location) for each in it.nodes]
                roundabout = it.tags.get("junction") == "roundabout"
                oneway = it.tags.get("oneway", "yes" if roundabout else "no")
                oneway = it.tags.get("oneway:taxi", it.tags.get("oneway:psv", oneway))
                steps = list(pairwise(ref for ref, _ in nodes))
                forwards = steps if oneway != "-1" else []
                backwards = [step[::-1] for step in steps] if oneway not in ("yes", "1") else []
                self.steps[it.id] = {*forwards, *backwards}
                places[it.id] = {(at.lat, at.lon): ref for ref, at in nodes if at.valid()}
            elif (
                it.is_relation()
                and "restriction" in it.tags
                and not {"psv", "taxi"} & set(it.tags.get("except", "").split(";"))
            ):
                roles = {
                    role: [m for m in it.members if m.role == role]
                    for role in ("from", "via", "to")
                }
                if all(roles.values()):
                    ways = [m.ref for ms in roles.values() for m in ms if m.type == "w"]
                    via = next((m.ref for m in roles["via"] if m.type == "n"), None)
                    self.rules.append((it.tags["restriction"].startswith("only"), ways, via))
        self._places = places

    def offences(self, route):
        graph, driven = route.graph, []
        for edge in route.edges.tolist():
            number = int(graph.ways[edge])
            points = graph.places[graph.firsts[edge] : graph.firsts[edge + 1]].tolist()
            nodes = [self._places[number][tuple(it)] for it in points]
            nodes[0], nodes[-1] = graph.ends[edge].tolist()
            driven += [(number, *step) for step in pairwise(nodes)]
        found = [("gap", a, b) for a, b in pairwise(driven) if a[2] != b[1]]
        found += [("one-way", it) for it in driven if it[1:] not in self.steps[it[0]]]
        turns = {(a[0], a[2], b[0], a[1] == b[2]) for a, b in pairwise(driven)}
        ways = [number for number, _ in groupby(it[0] for it in driven)]
        return found + [
            it for it in self.rules if it[1][0] in ways and self._broken(*it, turns, ways)
        ]

    def _broken(self, only, named, via, turns, ways):
        if via is not None:
            taken = [(to, back) for *where, to, back in turns if where == [named[0], via]]
            if only:
                return any(to != named[1] for to, _ in taken)
            return any(to == named[1] and (back or to != named[0]) for to, back in taken)
        tails = [ways[i : i + len(named)] for i, it in enumerate(ways) if it == named[0]]
        if only:
            return any(it[:2] == named[:2] and it != named[: len(it)] for it in tails)
        return named in tails
