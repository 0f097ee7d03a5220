"""Output formats, and runs that are killed and resumed."""

import csv
import json
import resource
import subprocess
from decimal import Decimal

import pytest
from pyarrow import parquet
from support import COMMAND, DEMO, read_lines, run, shop, wait_until
from zyte_common_items import Product

QUICK = ["--no-browser", "--jobs=1", "--host-rate=0", "--retries=0"]


def rows(path):
    if path.suffix == ".jsonl":
        return [record | record["input"] for record in read_lines(path)]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file)) if path.suffix == ".csv" else parquet.read_table(path).to_pylist()


@pytest.fixture
def listed(site, tmp_path):
    """Twelve rows, of which two have one address."""
    urls = [site.add(f"/{n % 11}", shop(price=f"${n % 11 + 10}.50")) for n in range(12)]
    (tmp_path / "urls.csv").write_text("url;ours\n" + "".join(f"{url};={n}\n" for n, url in enumerate(urls)))
    return tmp_path / "urls.csv"


def test_page_text_in_a_csv_is_never_a_formula(tmp_path):
    (tmp_path / "a.html").write_text(shop('=HYPERLINK("a";"b") Salad Bowl'))
    (tmp_path / "list.csv").write_text('file,price\na.html,"@SUM(1)\n+2"')
    assert run("extract", tmp_path / "list.csv", "-o", tmp_path / "out.csv", *QUICK).returncode == 0
    [row] = rows(tmp_path / "out.csv")
    assert (row["name"], row["price"], row["input_price"]) == (
        """'=HYPERLINK("a";"b") Salad Bowl""",
        "46.00",
        "'@SUM(1) +2",
    )


def test_parquet_has_types(tmp_path):
    assert run("extract", DEMO, "absent.html", "--format=parquet", "-o", tmp_path / "out", *QUICK).returncode == 1
    read, failed = parquet.read_table(tmp_path / "out").to_pylist()
    assert (read["price"], read["add_to_cart_enabled"], failed["error_code"]) == (Decimal("64.5"), True, "not_found")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_zytes_schema_loads_with_its_own_library():
    read, failed = map(json.loads, run("extract", DEMO, "absent.html", "--schema=zyte", *QUICK).stdout.splitlines())
    product = Product.from_dict(read)
    assert (product.price, product.regularPrice, product.brand.name) == ("64.50", "79.00", "Tarn")
    assert (product.gtin[0].type, product.mainImage.url[-10:]) == ("gtin13", "kettle.svg")
    assert product.metadata.probability > 0.5 and Product.from_dict(failed).metadata.probability == 0
    assert product._unknown_fields_dict.keys() == {"pagesight"}


def test_schema_org():
    item = json.loads(run("extract", DEMO, "--schema=schema.org", *QUICK).stdout)
    assert (item["@context"], item["@type"], item["sku"]) == ("https://schema.org", "Product", "FF-2041-GRN")
    expected = {"price": "64.50", "priceCurrency": "GBP", "availability": "https://schema.org/InStock"}
    assert item["offers"].items() >= expected.items()


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet"])
def test_a_killed_run_ends_with_each_page_once(site, listed, tmp_path, name):
    out, failing = tmp_path / name, site.routes.pop("/2")
    lines = tmp_path / (f"{name}.journal" if name == "out.parquet" else name)
    command = ["extract", listed, "-o", out, "--resume", "--unordered", *QUICK]
    site.add("/7", shop(), delay=600)
    with subprocess.Popen([*COMMAND, *command]) as first:
        wait_until(lambda: lines.exists() and lines.read_bytes().count(b"\n") >= 6)
        assert b"Another run" in run(*command).stderr
        first.kill()
    lines.write_bytes(lines.read_bytes()[:-25])
    site.add("/7", shop())
    assert run(*command).returncode == 1
    assert sorted(int(row["ours"].lstrip("'=")) for row in rows(out)) == list(range(12))
    assert site.requests.count("/1") == 1

    site.routes["/2"], site.requests[:] = failing, []
    assert run(*command, "--retry-failed", "--ignore-robots").returncode == 0
    assert site.requests == ["/2"] and [row["status"] for row in rows(out)] == ["ok"] * 12


def test_another_file_is_not_resumed(tmp_path):
    for name, content in (("a.jsonl", "my notes"), ("a.csv", "a,b\n1,2\n"), ("a.parquet", "notes")):
        (tmp_path / name).write_text(content)
        done = run("extract", DEMO, "-o", tmp_path / name, "--resume", *QUICK)
        assert (done.returncode, name in done.stderr.decode(), (tmp_path / name).read_text()) == (2, True, content)


def test_a_missing_folder_is_named_by_the_output(tmp_path):
    done = run("extract", DEMO, "-o", tmp_path / "absent" / "a.csv", *QUICK)
    assert done.returncode == 2 and b"a.csv cannot be written. Its folder" in done.stderr


def test_a_full_disk_loses_nothing(listed, tmp_path):
    command = ["extract", listed, "-o", tmp_path / "out.jsonl", "--resume", *QUICK]
    done = run(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000)))
    assert done.returncode == 2 and b"File too large. What was written is safe" in done.stderr
    assert 0 < len(rows(tmp_path / "out.jsonl")) < 12
    assert run(*command).returncode == 0
    assert [row["ours"] for row in rows(tmp_path / "out.jsonl")] == [f"={n}" for n in range(12)]


def test_the_summary(site):
    urls = [site.add("/a", shop()), site.add("/b", "<h1>About us</h1>"), f"{site.url}/c", site.add("/d", status=403)]
    counts, errors, hosts = run("extract", *urls, *QUICK).stderr.decode().splitlines()
    assert counts.startswith("2 of 4 pages read and 2 failed") and "pages a second" in counts
    assert (errors, hosts) == ("Errors: http_error 1, blocked 1", f"Most missing prices: {site.url[7:]} 1 of 2")
