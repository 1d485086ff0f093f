"""What each of a league's pages is filled with."""

from functools import partial

from arena.errors import ArenaError
from arena.web import heatmap as matrix
from arena.web.documents import HOME, Document, MissingError
from arena.web.form import forms_by_seat
from arena.web.history import chart
from arena.web.visit import Visit

_LEADERS = 10  # in the front page's heatmap
_LINES = 8  # in its chart
_LATEST = 10  # matches, where a page shows a few


def standings(league: Visit) -> Document:
    snapshot = league.snapshot
    return league.render(
        "standings.html",
        HOME,
        medals=[rank for rank in (1, 2, 3) if sum(row.rank == rank for row in snapshot.rows.values()) <= rank],
        leaders=snapshot.in_play[:_LEADERS],
        cells=partial(matrix.cells, snapshot),
        chart=chart(snapshot.history, snapshot.in_play[:_LINES]),
        latest=league.results((), 1, _LATEST),
    )


def heatmap(league: Visit, row: int, column: int) -> Document:
    """Of one block against another, each counted from 1."""
    blocks, path = matrix.blocks(league.snapshot), f"heatmap/{row}-{column}.html"
    if not (1 <= row <= len(blocks) and 1 <= column <= len(blocks)):
        raise MissingError("The heatmap has no such part.")
    cells = partial(matrix.cells, league.snapshot)
    return league.render("heatmap.html", path, blocks=blocks, row=row, column=column, cells=cells)


def heatmap_overview(league: Visit) -> Document:
    return Document(matrix.overview(league.snapshot))


def brackets(league: Visit) -> Document:
    return league.render("brackets.html", "brackets.html")


def watch(league: Visit) -> Document:
    played = (each for each in league.results((), 1).records if sum(each.forfeits) < each.games and not each.void)
    records = list(filter(league.can_watch, played))
    return league.render("watch.html", "watch.html", records=records[:_LATEST])


def entrant(league: Visit, entrant: int) -> Document:
    snapshot, form = league.snapshot, league.form(entrant)
    name = snapshot.entrants[entrant].entrant.name
    return league.render(
        "entrant.html",
        f"entrants/{entrant}.html",
        id=entrant,
        form=form,
        versions=sorted(
            (each for each in snapshot.entrants if each.entrant.name == name), key=lambda each: -each.joined
        ),
        opponents=snapshot.opponents(entrant),
        chart=chart(snapshot.history, [entrant]) if form.games else None,
        latest=league.results([entrant], 1, _LATEST),
    )


def results(league: Visit, *numbers: int) -> Document:
    *ids, page = numbers
    selection, found = "-".join(map(str, ids)) or "all", league.results(ids, page)
    path = f"results/{selection}/{page}.html"
    return league.render("results.html", path, ids=ids, selection=selection, page=page, results=found)


def match(league: Visit, number: int) -> Document:
    record, games, particulars = league.match(number)
    forms = forms_by_seat(games, particulars)
    try:
        recorded, excuse = league.folder.screening(number).replay.games, ""
    except ArenaError as error:
        recorded, excuse = 0, str(error)
    if recorded and not league.can_watch(record):
        recorded, excuse = 0, "Only later matches can be watched in this copy of the site."
    values = {"record": record, "games": games, "forms": forms, "recorded": recorded, "excuse": excuse}
    return league.render("match.html", f"matches/{number}.html", **values)
