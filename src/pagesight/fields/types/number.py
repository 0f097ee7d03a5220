"""A number, with a currency or without. It is judged as money is."""

from dataclasses import replace

from pagesight.fields.parts import Parts
from pagesight.fields.types import money
from pagesight.values.amounts import amounts

TYPE = replace(money.TYPE, parts=lambda tree, _: Parts.of_values(amounts(tree)))
