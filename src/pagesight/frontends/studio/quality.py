"""Quality control as in the HEED paper's appendix A.2: qualification, a spam test, and consensus."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from pagesight.common.errors import PagesightError
from pagesight.frontends.studio.label import PERSON, REFERENCE, RULING, WORK, Label
from pagesight.record.schema import DECIMAL_TYPES
from pagesight.values import FieldType, plain

Item = tuple[str, str]  # a page and a field


@dataclass(frozen=True)
class Rules:
    enabled: bool = False
    known_pages: int = 10
    known_right: int = 7
    spam_items: int = 20  # the paper's set has 500
    spam_share: float = 0.7
    labellers: int = 5
    agreeing: int = 4  # the paper's "more than 3"

    def __post_init__(self) -> None:
        if not (0 <= self.known_right <= self.known_pages and self.spam_items >= 0 and 0 <= self.spam_share <= 1):
            raise PagesightError("A test cannot ask for more right answers than it has questions.")
        if not self.labellers / 2 < self.agreeing <= self.labellers:
            raise PagesightError("Those who must agree must be more than half of the labellers, and at most all.")

    def for_a_team_of(self, people: int) -> "Rules":
        """The same, unless a page would wait for more labellers than there are."""
        if not self.enabled or people >= self.labellers:
            return self
        return replace(self, labellers=max(1, people), agreeing=people // 2 + 1)


@dataclass(frozen=True)
class Verdict:
    """Where one field of one page stands."""

    final: Sequence[Label]  # the labels that agree on the answer; none while there is no answer
    camps: Sequence[Sequence[Label]]  # people's labels by answer, the largest first
    is_disputed: bool


def agree(kind: FieldType, first: Label, second: Label) -> bool:
    """On the value, or for a control, on the element or one that holds the other."""
    if first.is_list:
        return plain("".join(first.values)) == plain("".join(second.values))
    if first.values and second.values and kind != FieldType.ELEMENT:
        return any(_meaning(kind, one) == _meaning(kind, other) for one in first.values for other in second.values)
    if not (first.xpaths and second.xpaths):
        return not any((first.xpaths, second.xpaths, first.values, second.values))
    pairs = ((f"{one}/", f"{other}/") for one in first.xpaths for other in second.xpaths)
    return any(_holds(one, other) or _holds(other, one) for one, other in pairs)


def verdicts(
    labels: Iterable[Label], kinds: Mapping[str, FieldType], rules: Rules, qualified: Collection[str]
) -> dict[Item, Verdict]:
    """This alone decides which label counts: on the screen, in an export and in training."""
    by_item: dict[Item, list[Label]] = defaultdict(list)
    for label in labels:
        by_item[label.page, label.field].append(label)
    return {item: _verdict(item_labels, kinds[item[1]], rules, qualified) for item, item_labels in by_item.items()}


def awaited(by_field: Mapping[str, Verdict | None], rules: Rules) -> str:
    """What a page waits for, in words. One that is settled waits for nothing."""
    unsettled = {name: verdict for name, verdict in by_field.items() if not (verdict and verdict.final)}
    if disputed := [name for name, verdict in unsettled.items() if verdict and verdict.is_disputed]:
        return f"a ruling on {', '.join(disputed)}"
    if not (unsettled and rules.enabled):
        return f"a label of {', '.join(unsettled)}" * bool(unsettled)
    camps = [verdict.camps if verdict else () for verdict in unsettled.values()]
    more = max(
        min(rules.agreeing - max(map(len, one), default=0), rules.labellers - sum(map(len, one))) for one in camps
    )
    return f"{more} {'more ' * any(camps)}labeller{'s' * (more > 1)}"


def agreement_rate(found: Iterable[Verdict]) -> float | None:
    """The share of labels that agree with the commonest one, where at least two people have labelled."""
    camp_sizes = (list(map(len, verdict.camps)) for verdict in found)
    compared = [sizes for sizes in camp_sizes if sum(sizes) > 1]
    return sum(sizes[0] for sizes in compared) / sum(map(sum, compared)) if compared else None


def _verdict(labels: Sequence[Label], kind: FieldType, rules: Rules, qualified: Collection[str]) -> Verdict:
    work = [label for label in labels if label.purpose == WORK]
    people = [
        label
        for label in work
        if label.kind == PERSON and (label.imported or not rules.enabled or label.author in qualified)
    ]
    camps: list[list[Label]] = []
    for label in people:
        if camp := next((camp for camp in camps if agree(kind, camp[0], label)), None):
            camp.append(label)
        else:
            camps.append([label])
    camps.sort(key=len, reverse=True)

    # Without quality control the latest word holds. With it, a ruling outweighs any number of labels.
    decisive = [
        label for label in labels if label.purpose in (REFERENCE, RULING) or (label in people and not rules.enabled)
    ]
    if decisive:
        last = decisive[-1]
        agreeing = [label for label in people if label.author != last.author and agree(kind, label, last)]
        return Verdict([last, *agreeing], camps, False)
    if not people:
        return Verdict([label for label in work if label.kind != PERSON][-1:], camps, False)
    if len(camps[0]) >= rules.agreeing:
        return Verdict(camps[0], camps, False)
    return Verdict([], camps, len(people) >= rules.labellers)


def _meaning(kind: FieldType, value: str) -> object:
    if kind in DECIMAL_TYPES and value.lstrip("-").replace(".", "", 1).isdecimal():
        return Decimal(value)
    return plain(value) if kind == FieldType.TEXT else value


def _holds(outer: str, inner: str) -> bool:
    """Closely: a button holds its icon, but the whole page does not count as holding the button."""
    return inner.startswith(outer) and inner.count("/") - outer.count("/") <= 2
