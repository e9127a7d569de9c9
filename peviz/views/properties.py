"""The claims of tutorials as cards, each with its verdict and a picture of its evidence."""

from dataclasses import replace
from functools import partial

from peviz.analysis.properties.claims import finding, findings
from peviz.analysis.properties.finding import CLAIMS, OVERCLAIMS, Finding
from peviz.analysis.wavelengths import negative_offset_text
from peviz.document.encoding import Encoding
from peviz.document.state import State
from peviz.drawing.figure import Offer, Panel, Row
from peviz.support import work
from peviz.support.i18n import labelled, mark, sentences, tr
from peviz.views.evidence import picture
from peviz.views.options import HEAD
from peviz.views.several import comparable, everyone, own_summary
from peviz.views.sharing import shared
from peviz.views.view import NamedPanel, Sheet, View

_FOUR = ("unique", "evenly_spaced", "bounded", "deterministic")
_SHORT_NAMES = {
    "unique": mark("Unique"),
    "evenly_spaced": mark("Evenly spaced"),
    "bounded": mark("Bounded"),
    "deterministic": mark("Deterministic"),
    "offset_only": mark("Only the offset"),
    "monotonic": mark("Farther differs more"),
    "every_dimension": mark("Every dimension differs"),
    "no_repeats": mark("No value repeats"),
}


def _finding(encoding: Encoding, claim: str) -> Finding | None:
    """None while it is being tested."""
    return work.if_quick(lambda: finding(encoding, claim))


def _card(claim: str, state: State, aspect: float) -> Panel:
    found, name = _finding(state.encoding, claim), tr(CLAIMS[claim])
    pinned = [(each.name, _finding(each.encoding, claim)) for each in comparable(state) if not each.is_current]
    others = "; ".join(labelled(label, other.verdict if other else "…") for label, other in pinned)
    if found is None:
        card = Panel(
            picture(state, Finding(claim, None, "")), heading=f"… {name}", colour="muted", subheading=tr("Testing…")
        )
    elif found.holds is None:
        card = Panel(heading=f"{found.sign} {name}", colour="muted", subheading=sentences(found.detail, others))
    else:
        card = Panel(
            picture(state, found),
            heading=f"{found.sign} {name}",
            colour="good" if found.holds else "gold",
            subheading=sentences(found.objection, found.evidence, others),
            offer=_offer(state, found),
            footnote=found.scope,
        )
    is_draft = found is None or any(other is None for _, other in pinned)
    return replace(card, card=True, draft=is_draft, headline=_headline(state))


def _offer(state: State, found: Finding) -> Offer | None:
    if len(VIEW.shown(state)) > 1:
        return Offer(tr("Show me"), partial(_show, found))
    return None if VIEW.is_on_a_sheet(state) else Offer(tr("Show all"), VIEW.back_to_its_sheet)


def _show(found: Finding, state: State) -> State:
    """The card alone, with A and B on its witness."""
    places = [place for place in found.positions if place < state.length]
    if found.claim != "deterministic" and len(places) > 1:
        state = state.revealing(places[0], places[-1])
    if state.encoding.nature == "bias" and places:
        state = HEAD.set(state, found.column)
    return VIEW.choosing(state, [_panel_name(found.claim)])


@shared
def _headline(state: State) -> str:
    claims = [name.replace("-", "_") for name in VIEW.shown(state)]
    found = [_finding(state.encoding, claim) for claim in claims]
    if None in found:
        return tr("Testing…")
    verdicts = [each.holds for each in found if each and each.holds is not None]
    if len(claims) == 1 or not verdicts:
        text = ""
    elif set(claims) <= OVERCLAIMS.keys() and len(verdicts) == len(claims) and not any(verdicts):
        text = tr("Often said, but none of these is strictly true.")
    elif set(claims) <= OVERCLAIMS.keys():
        text = tr(
            "Often said, but {count} of these {total} are not strictly true.",
            count=verdicts.count(False),
            total=len(verdicts),
        )
    elif len(verdicts) < len(claims):
        text = tr(
            "{tested} of these {total} properties can be tested here, and this encoding has {count}.",
            tested=len(verdicts),
            total=len(claims),
            count=sum(verdicts),
        )
    elif all(verdicts):
        text = tr("This encoding has all {total} properties.", total=len(verdicts))
    else:
        text = tr(
            "This encoding has {count} of these {total} properties. A good model need not have them.",
            count=sum(verdicts),
            total=len(verdicts),
        )
    return labelled(everyone(state)[state.current].name, text)


def _panel_name(claim: str) -> str:
    return claim.replace("_", "-")


def _exported(state: State) -> list[Row]:
    rows = [Row(found.name, found.verdict, found.detail) for found in findings(state.encoding)]
    if waves := state.encoding.waves:
        detail = sentences(negative_offset_text(waves), tr("This is no limit on the context: models work far past it."))
        rows.append(Row(tr("First negative offset"), "", detail))
    return rows


def _applies(claim: str, state: State) -> bool:
    return state.encoding.has_vectors or claim not in ("evenly_spaced", "every_dimension", "no_repeats")


VIEW: View = View(
    "properties",
    mark("Properties"),
    tuple(
        NamedPanel(_panel_name(claim), label, partial(_card, claim), partial(_applies, claim))
        for claim, label in _SHORT_NAMES.items()
    ),
    sheets=lambda state: (
        Sheet(mark("Four properties"), tuple(map(_panel_name, _FOUR))),
        Sheet(mark("Only the offset"), ("offset-only",)),
        Sheet(mark("Overclaims"), tuple(map(_panel_name, OVERCLAIMS))),
    ),
    with_comparison=lambda state: len(VIEW.shown(state)) == 1,
    subject=own_summary,
    numbers=_exported,
)
