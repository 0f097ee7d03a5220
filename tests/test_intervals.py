from pagesight.papers.experiments.outcomes import Bootstrap, interval


def pages(shops, right):
    return [{"shop": shop, "exact": {"name": right(n)}} for n, shop in enumerate(shops)]


def test_whole_shops_are_resampled():
    apart, together = [str(n) for n in range(400)], [str(n % 4) for n in range(400)]
    narrow, wide = (
        interval(Bootstrap(shops).means(pages(shops, lambda n: n % 2 == 0), "exact", ["name"])["mean"])
        for shops in (apart, together)
    )
    assert narrow["value"] == wide["value"] == 0.5
    assert 0.44 < narrow["low"] < 0.46 and 0.54 < narrow["high"] < 0.56  # 1.96 * sqrt(0.25 / 400) = 0.049
    assert (wide["low"], wide["high"]) == (0, 1)


def test_differences_are_paired():
    shops = [str(n) for n in range(50)]
    first, second = (
        Bootstrap(shops).means(pages(shops, lambda n: n % 3 == 0), "exact", ["name"])["mean"] for _ in range(2)
    )
    assert interval(first - second) == {"value": 0, "low": 0, "high": 0}
