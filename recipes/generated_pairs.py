"""Generated products as two shops would name them, and near misses: another size, pack, model, brand or kind."""

import random
from dataclasses import dataclass, replace

KINDS = {  # each with its makers, its ranges, and its sizes in the spellings that shops use
    "Candle": ("Halden,Wick & Field,Nørre", "Fig & Cedar,Sea Salt,Black Pepper,Amber Rose",
               "8 oz/8oz/227g/8 Ounce/220 g,16 oz/16oz/454g/1 lb,4 oz/113 g/4oz"),
    "Whisky": ("Glen Ardle,Kilmory,Tarvie", "12 Year Old/12yo/Aged 12 Years,18 Year Old/18yo,Sherry Cask,Port Finish",
               "70cl/700ml/0.7 L,5cl/50 ml,1L/100cl/1 Litre"),
    "Coffee Beans": ("Café Brisa,Oldmill", "Espresso Roast,House Blend,Decaf Colombia,Kenya AA",
                     "250g/250 g/0.25kg,1kg/1000g/2.2 lb,500g/500 Gram"),
    "Shampoo": ("Verdel,L'Aube", "Argan Repair,Tea Tree,Volume Boost,Colour Care/Color Care",
                "250ml/250 ml/8.4 fl oz,500ml/16.9 fl. oz,1 L/1000ml"),
    "SSD": ("Kestrel,Datamere", "KX-500/KX500,KX-500 Pro/KX500 PRO,KX-700/KX700,Nano II/Nano 2",
            "1TB/1 TB/1000GB,2TB/2 TB,500GB/500 GB"),
    "Frying Pan": ("Ferrum,Maison Roux", "Cast Iron,Non-Stick/Nonstick,Stainless Steel,Ceramic",
                   '28cm/28 cm/11",20cm/20 cm/8 inch,24cm/24 cm'),
    "Dog Food": ("Barkley,Tail & Co", "Adult Chicken,Puppy Chicken,Adult Salmon,Senior Lamb",
                 "2kg/2 kg/4.4 lbs,12kg/12 kg,6kg/6 Kg"),
    "Power Bank": ("Voltix,Amperly", "Slim Black,Slim White,Max Black,Mini Grey/Mini Gray",
                   "10000mAh/10000 mAh,20000mAh/20000 mAh,5000mAh"),
}  # fmt: skip
PACKS = ("Pack of {}", "{}-Pack", "{} pk", "x{}", "Set of {}", "{} x")
PATTERNS = (
    "{brand} {range} {kind} {size} {pack}",
    "{range} {kind} by {brand}, {size} {pack}",
    "{brand} - {kind} {range} ({size}) {pack}",
    "{pack} {size} {brand} {range} {kind}",
    "{range} {kind} | {size} {pack}",  # the brand is only in its field
)
PADDING = ("New", "Genuine", "Premium", "Free Delivery", "Gift", "Bestseller", "Fast Dispatch")
RELATIVES = ("Refill", "Sample", "Holder", "Gift Set", "Refurbished", "Travel")


@dataclass(frozen=True)
class Ware:
    kind: str
    brand: str
    range: str
    size: str
    pack: int = 1
    relative: str = ""


def named(ware, dice):
    """Its name in one shop, and its brand if that shop gives one."""
    pattern = dice.choice(PATTERNS)
    name = pattern.format(
        brand=ware.brand,
        kind=f"{ware.kind} {ware.relative}",
        range=dice.choice(ware.range.split("/")),
        size=dice.choice(ware.size.split("/")),
        pack=dice.choice(PACKS).format(ware.pack) if ware.pack > 1 else "",
    )
    name = name.replace("&", dice.choice(("&", "and"))) + f" {dice.choice(PADDING)}" * (dice.random() < 0.15)
    name = " ".join(dice.choice((str, str, str.upper, str.lower))(name).split())
    return name, ware.brand if "brand" not in pattern or dice.random() < 0.6 else None


def choices(kind):
    brands, ranges, sizes = KINDS[kind]
    return {"brand": brands.split(","), "range": ranges.split(","), "size": sizes.split(",")}


def near_miss(ware, dice):
    others = choices(ware.kind) | {"pack": [1, 2, 3, 6], "relative": RELATIVES}
    aspect = dice.choice(list(others))
    return replace(ware, **{aspect: dice.choice([other for other in others[aspect] if other != getattr(ware, aspect)])})


def generate(count, seed=0):
    """`count` true pairs and as many near misses, each as two names with their brands and whether they are one."""
    dice = random.Random(seed)
    for number in range(2 * count):
        kind, is_same = dice.choice(list(KINDS)), number % 2 == 0
        picked = {aspect: dice.choice(options) for aspect, options in choices(kind).items()}
        ware = Ware(kind, **picked, pack=dice.choice((1, 1, 1, 2, 6)))
        yield named(ware, dice), named(ware if is_same else near_miss(ware, dice), dice), is_same
