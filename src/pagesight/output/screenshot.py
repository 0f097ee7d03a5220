"""A page's picture with a labelled box around each field."""

import io
from itertools import cycle

from PIL import Image, ImageDraw, ImageFont

from pagesight.record.keys import Record

_COLOURS = ("#0b5fff", "#d1242f", "#8250df", "#1a7f37", "#bc4c00", "#0a7ea4", "#bf3989", "#57606a")
_PADDING = 4
_LABEL_HEIGHT = 20
_MIN_HEIGHT, _MARGIN = 900, 80

Corners = tuple[float, float, float, float]


def annotate(screenshot: bytes, record: Record) -> bytes:
    """The PNG ends a little below the lowest field."""
    names: dict[tuple[int, int, int, int], list[str]] = {}
    items = ((f"item {place}", item.fields["name"] or item.fields["url"]) for place, item in enumerate(record.items, 1))
    for name, field in (*record.fields.items(), *items, ("next_page", record.next_page)):
        if field and field.box and all(field.box[2:]):
            names.setdefault(field.box, []).append(f"{name} {field.confidence:.2f}")
    image = Image.open(io.BytesIO(screenshot)).convert("RGB")
    bottom = max([_MIN_HEIGHT, *(y + height + _MARGIN for _, y, _, height in names)])
    image = image.crop((0, 0, image.width, min(image.height, bottom)))

    draw, font = ImageDraw.Draw(image), ImageFont.load_default(14)
    outlines = [
        (x - _PADDING, y - _PADDING, x + width + _PADDING, y + height + _PADDING) for x, y, width, height in names
    ]
    taken: list[Corners] = list(outlines)
    for outline, labels, colour in zip(outlines, names.values(), cycle(_COLOURS)):
        text = ", ".join(labels)
        label = _place_label(outline, draw.textlength(text, font) + 2 * _PADDING, taken, image.width)
        taken.append(label)
        draw.rectangle(outline, outline=colour, width=2)
        draw.rectangle(label, fill=colour)
        draw.text((label[0] + _PADDING, label[1] + 2), text, fill="white", font=font)
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()


def _place_label(outline: Corners, width: float, taken: list[Corners], page_width: int) -> Corners:
    """Above, below or beside its box, wherever it covers the fewest others."""
    left, top, right, bottom = outline
    left = max(0, min(left, page_width - width))
    corners = ((left, top - _LABEL_HEIGHT), (left, bottom), (min(right, page_width - width), top))
    places = [(x, y, x + width, y + _LABEL_HEIGHT) for x, y in corners if y >= 0] or [
        (left, 0, left + width, _LABEL_HEIGHT)
    ]
    return min(places, key=lambda a: sum(a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] for b in taken))
