"""Which edge may follow which."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from routing_node.roads.osm import Restriction

LONGEST_VIA = 30  # edges


class Stretch(NamedTuple):
    way: int
    piece: int
    """The same for both directions."""
    start: int
    end: int


Edges = tuple[int, ...]


def allowed_turns(
    edges: Sequence[Stretch], restrictions: Sequence[Restriction], barriers: Set[int]
) -> tuple[list[int], list[tuple[int, int]]]:
    """Each state's edge, and the turns between states.

    A state remembers as many of the last edges as could be the start of a forbidden sequence.
    """
    leaving, of_way = defaultdict(list), defaultdict(list)
    for number, it in enumerate(edges):
        leaving[it.start].append(number)
        of_way[it.way].append(number)

    def onward(edge: int) -> list[int]:
        """A vehicle turns round only where it can do nothing else."""
        piece, end = edges[edge].piece, edges[edge].end
        back = [it for it in leaving[end] if edges[it].piece == piece and it != edge]
        return back if end in barriers else [it for it in leaving[end] if it not in back] or back

    forbidden: set[Edges] = set()
    for rule in restrictions:
        for sequence in _matches(rule, edges, of_way[rule.ways[0]], leaving):
            steps = range(1, len(sequence)) if rule.only else ()
            strays = {
                (*sequence[:i], it)
                for i in steps
                for it in onward(sequence[i - 1])
                if it != sequence[i]
            }
            # A way that passes through the junction gives two ways on, and either obeys the rule.
            forbidden |= (
                {it for it in strays if edges[it[-1]].way != edges[sequence[len(it) - 1]].way}
                if rule.only
                else {sequence}
            )

    begun = sorted({it[:i] for it in forbidden for i in range(2, len(it))})
    histories = [(edge,) for edge in range(len(edges))] + begun
    state_of = {history: len(edges) + i for i, history in enumerate(begun)}
    turns = []
    for state, history in enumerate(histories):
        for edge in onward(history[-1]):
            tails = [(*history[i:], edge) for i in range(len(history))]
            if forbidden.isdisjoint(tails):
                turns.append((state, next((state_of[it] for it in tails if it in state_of), edge)))
    return [history[-1] for history in histories], turns


def _matches(
    rule: Restriction, edges: Sequence[Stretch], firsts: list[int], leaving: dict[int, list[int]]
) -> Iterator[Edges]:
    """The sequences of edges that a restriction is about."""
    vias, last = set(rule.ways[1:-1]), rule.ways[-1]
    unfinished: list[Edges] = [(it,) for it in firsts if vias or edges[it].end == rule.via_node]
    while unfinished:
        sequence = unfinished.pop()
        previous = edges[sequence[-1]]
        for edge in leaving[previous.end]:
            back = edges[edge].piece == previous.piece
            # From a way to itself is a U-turn, and never straight on along it.
            wanted = back == (previous.way == last) or rule.only
            if edges[edge].way == last and wanted and vias <= {edges[it].way for it in sequence}:
                yield *sequence, edge
            elif edges[edge].way in vias and not back and len(sequence) < LONGEST_VIA:
                unfinished.append((*sequence, edge))
