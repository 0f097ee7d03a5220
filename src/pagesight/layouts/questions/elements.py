"""Fields that are one element, such as a name, a picture or a button. Each element at a known path is asked about."""

from collections import Counter
from collections.abc import Iterable, Iterator

from pagesight.layouts.paths import Paths, wording
from pagesight.layouts.questions.prices import PRICES
from pagesight.layouts.rules import Rules
from pagesight.layouts.votes import NO, UNKNOWN, YES, Misfit, Verdict, Vote
from pagesight.models.protocol import ModelCard
from pagesight.page import Flow, RenderTree
from pagesight.ranking.candidates import Candidate
from pagesight.record.product import SHOP_FIELDS
from pagesight.values import FieldType, Reading, read_value
from pagesight.values.controls import is_enabled

_LONGEST_LABEL = 40  # characters
_MOST = 6  # elements of one path


def fields_by_element(card: ModelCard, *, is_product: bool) -> list[str]:
    """Of those that the model points at on such a page."""
    return [name for name in card.fields if (name not in PRICES if is_product else name in SHOP_FIELDS)]


def element_votes(
    tree: RenderTree, field: str, kind: FieldType, chosen: Candidate | None, places: Iterable[int]
) -> Iterator[Vote]:
    """Another copy of the chosen value gets no vote."""
    paths, node = Paths.of(tree), chosen.node if chosen else None
    options = _options(tree, field, kind, paths.at_any({*places, *([] if node is None else [paths[node]])}))
    meant = read_value(tree, kind, *chosen.place) if chosen and node is not None else None
    for option, question in options.items():
        reading = read_value(tree, kind, option)
        is_alike = reading and meant and reading.value == meant.value
        if chosen and option == node:
            yield Vote(field, question, YES if is_alike else UNKNOWN, chosen.score, place=paths[option])
        elif not is_alike:
            yield Vote(field, question, NO)


def recall_element(tree: RenderTree, field: str, kind: FieldType, rules: Rules) -> tuple[int, Verdict] | None:
    options = _options(tree, field, kind, Paths.of(tree).at_any(rules.places.get(field, ())))
    ask = rules.outcome if field in SHOP_FIELDS else rules.verdict  # a doubt about the cart is not worth the model
    verdicts = {node: ask(field, question) for node, question in options.items()}
    chosen = [(node, verdict) for node, verdict in verdicts.items() if verdict and verdict.answer == YES]
    if not chosen and None in verdicts.values():
        raise Misfit(f"another {field}")
    return max(chosen, key=lambda entry: entry[1].score, default=None)


def has_a_working_button(rules: Rules) -> bool:
    """Whether the layout's pages are known to have an add-to-cart button that is switched on."""
    settled = rules.verdicts.get("add_to_cart", {})
    return any(verdict[0] == YES and question.split()[2] == "1" for question, verdict in settled.items())


def question_of(tree: RenderTree, kind: FieldType, node: int, earlier: int) -> str:
    """`earlier` is the number of its like before it."""
    said = f"{Paths.of(tree)[node]:x} {earlier}"
    if kind == FieldType.ELEMENT:
        return f"{said} {is_enabled(tree, tree.element_of(node)):d} {label_of(tree, read_value(tree, kind, node))}"
    if kind == FieldType.TEXT:  # more on its line may belong to it
        text, (start, stop) = Flow.of(tree).text, Flow.of(tree).span(node)
        starts_a_line, ends_one = not start or text[start - 1] == "\n", text[stop : stop + 1] in ("", "\n")
        return f"{said} {starts_a_line:d}{ends_one:d}"
    return said


def label_of(tree: RenderTree, control: Reading | None) -> str:
    """Without the words of the page's title, since a button may name its product."""
    of_the_title = wording(tree.title).split()
    words = wording(str(control and control.value)).split()
    return " ".join(word for word in words if word not in of_the_title)[:_LONGEST_LABEL]


def _options(tree: RenderTree, field: str, kind: FieldType, nodes: Iterable[int]) -> dict[int, str]:
    """The questions of the displayed ones, by node."""
    paths, flow, earlier, found = Paths.of(tree), Flow.of(tree), Counter[int](), {}
    asked_as = FieldType.LINK if field in SHOP_FIELDS else kind  # what a cart says tells nothing of the product
    for node in nodes:
        is_empty = kind == FieldType.TEXT and flow.start[node] == flow.stop[node]
        if tree.displayed[node] and not is_empty and earlier[paths[node]] < _MOST:
            found[node] = question_of(tree, asked_as, node, earlier[paths[node]])
            earlier[paths[node]] += 1
    return found
