PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The labelled pages: labels.jsonl and one .tar.zst a split.
CORPUS ?= ../shared/corpus
# Articles and recipes, as further pages without a product.
TEACHING ?= ../shared/teaching
# Copies of whole shops.
SHOPS ?= ../shared/shops
PAGES ?= build/corpus
WEIGHTS := src/pagesight/weights
TABLES ?= wiert-3,wiert-4,moeef-1,moeef-4,moeef-5,moeef-6,moeef-7
ONE_CORE := OMP_NUM_THREADS=1 $(BIN)/pagesight
ASSISTED_NETWORK := $(ONE_CORE) train --pages $(PAGES) --product --augment --preset assisted --revision 2 \
	$(addprefix --field=,name price regular_price image add_to_cart)

.PHONY: demo test check lint format browser benchmark weights meanings wiert moeef claims tables pins

demo: $(VENV)/.core browser
	$(BIN)/pagesight extract examples/shop.html --screenshot out
	@echo "The annotated screenshot is out/shop.png"

# The tests start hundreds of processes, and each would compile the source where Python is told to keep no bytecode.
# Many of them wait for a server or a clock, so three run at a time on two cores.
test: lint browser
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

# With no Chromium to find, a test that lacks its mark fails. The networks' files are left out, as PyTorch is slow to import.
check: lint
	$(BIN)/python -m compileall -q src
	PAGESIGHT_CHROMIUM=absent $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder \
		-m "not (browser or ray or network)" --ignore=tests/networks --ignore=src/pagesight/papers

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

browser: $(VENV)/.core
	$(BIN)/pagesight setup

benchmark: $(VENV)/.dev browser $(PAGES)/.unpacked $(PAGES)/.teaching $(PAGES)/.shops
	$(BIN)/python benchmarks/speed.py $(CORPUS)/labels.jsonl $(PAGES)
	mkdir -p build/records
	$(BIN)/python benchmarks/with_extruct.py $(PAGES)/test build/records/extruct.jsonl
	$(BIN)/pagesight extract $(PAGES)/test -o build/records/default.jsonl
	$(BIN)/pagesight extract $(PAGES)/test --no-browser -o build/records/no-browser.jsonl
	$(BIN)/pagesight extract $(PAGES)/test --no-markup -o build/records/no-markup.jsonl
	for model in wiert moeef; do for mode in "" --no-browser; do \
		$(BIN)/pagesight extract $(PAGES)/test --model $$model --no-markup $$mode -o build/records/$$model$$mode.jsonl || exit; \
	done; done
	$(BIN)/python benchmarks/records.py $(CORPUS) $(PAGES) build/records
	$(BIN)/python benchmarks/confidence.py $(CORPUS) $(PAGES) build/records/default.jsonl build/records/no-browser.jsonl
	$(BIN)/python benchmarks/fresh_cases.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/large_inputs.py
	$(BIN)/python benchmarks/models.py $(CORPUS)/labels.jsonl $(PAGES)
	PYTHONPATH=. $(BIN)/python benchmarks/traffic.py
	PYTHONPATH=. $(BIN)/python benchmarks/soak.py
	PYTHONPATH=. $(BIN)/python benchmarks/long_crawl.py
	PYTHONPATH=. $(BIN)/python benchmarks/service.py
	$(BIN)/python benchmarks/corrections.py $(CORPUS)/labels.jsonl $(PAGES) build/folds.json
	PYTHONPATH=. $(BIN)/python benchmarks/matching.py $(CORPUS)/labels.jsonl build/records/default.jsonl
	PYTHONPATH=.:tests $(BIN)/python benchmarks/history_size.py
	$(BIN)/python benchmarks/layouts.py $$(dirname $(PAGES)/*/site)
	$(BIN)/python benchmarks/variants.py $(PAGES)
	PYTHONPATH=tests:tests/traps $(BIN)/python benchmarks/feeds.py
	PYTHONPATH=tests $(BIN)/python benchmarks/thirty_days.py $(PAGES)
	$(BIN)/python benchmarks/teaching.py $(PAGES) $(TEACHING)/score

weights: browser $(PAGES)/.unpacked $(PAGES)/.teaching $(PAGES)/.shops
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m recipes.weights $(CORPUS) $(PAGES)

meanings: $(VENV)/.dev
	$(BIN)/python -m recipes.word_meanings $(WEIGHTS)/meanings-1.safetensors

# Real pages are large, so without some generated ones WIERT doubts the picture and the button of a small page.
wiert: $(VENV)/.dev browser $(PAGES)/generated.jsonl
	head -n 360 $(PAGES)/generated.jsonl | cat $(CORPUS)/labels.jsonl - > $(PAGES)/wiert.jsonl
	$(ASSISTED_NETWORK) $(PAGES)/wiert.jsonl --arch wiert --set steps=3500 --field=cart --out $(WEIGHTS)/wiert

moeef: $(VENV)/.dev browser $(PAGES)/.unpacked
	$(ASSISTED_NETWORK) $(CORPUS)/labels.jsonl --arch moeef --set steps=2400 --out $(WEIGHTS)/moeef
	$(BIN)/pagesight figures $(CORPUS)/labels.jsonl --pages $(PAGES) --out docs/pictures

claims: $(VENV)/.dev browser $(PAGES)/.unpacked
	OMP_NUM_THREADS=1 $(BIN)/python benchmarks/seeds.py wiert $(CORPUS)/labels.jsonl $(PAGES) build/seeds
	OMP_NUM_THREADS=1 $(BIN)/python benchmarks/seeds.py moeef $(CORPUS)/labels.jsonl $(PAGES) build/seeds
	OMP_NUM_THREADS=1 $(BIN)/python benchmarks/stacking.py $(CORPUS)/labels.jsonl $(PAGES) build/stacking

tables: $(VENV)/.dev browser $(PAGES)/.unpacked
	$(ONE_CORE) table $(TABLES) $(CORPUS)/labels.jsonl --pages $(PAGES) --out build/tables
	for table in build/tables/*.md; do cp "$$table" "$${table%.md}.json" docs/tables; done

# Records the environment's versions, after an upgrade or a new dependency.
pins: $(VENV)/.dev
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("pagesight needs Python 3.11 or later: set PYTHON")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e .
	@touch $@

$(VENV)/.dev: $(VENV)/.core
	$(BIN)/pip install --quiet -c constraints.txt -e '.[all,dev]'
	@touch $@

$(PAGES)/.unpacked:
	mkdir -p $(PAGES)
	for archive in $(CORPUS)/*.tar.zst; do tar -C $(PAGES) -xf "$$archive" || exit; done
	@touch $@

$(PAGES)/generated.jsonl: $(PAGES)/.unpacked $(wildcard recipes/generated_pages/*.py) | $(VENV)/.core
	$(BIN)/python -m recipes.generated_pages $(PAGES) > $@.part
	mv $@.part $@

$(PAGES)/.teaching:
	mkdir -p $(PAGES)
	tar -C $(PAGES) -xf $(TEACHING)/teaching.tar.zst
	@touch $@

$(PAGES)/.shops:
	mkdir -p $(PAGES)
	tar -C $(PAGES) -xf $(SHOPS)/train.tar.zst
	@touch $@
