PYTHON ?= python3
BIN := .venv/bin
# The real corpora and unlabelled text, laid out as corpora/README.md says. Tests do without them.
DATA ?= ../shared
EWT := $(DATA)/corpora/en_ewt/en_ewt-ud
EWT_SOURCE := UD English-EWT 2.16 train
EWT_CREDIT := CC BY-SA 4.0. UD English-EWT was labelled by Silveira, Dozat, Manning, Schuster, \
de Marneffe, Schneider and other contributors; Stanford University.
# Most of a cold run is compiling, which two processes share.
PYTEST = -m pytest --numprocesses 2 --dist loadfile $(PYTEST_OPTIONS)

.PHONY: demo test lint wheel lowest arm first-run peers bench models english
.DELETE_ON_ERROR:

demo: .venv/.has-base
	$(BIN)/postagger tag corpora/sample.txt

test lowest: export OPENBLAS_NUM_THREADS = 1
test: .venv/.has-test
	$(BIN)/python $(PYTEST)

lint: .venv/.has-test .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python .ci/check_circles.py

# Installs the wheel with each extra, and then the last commit by its git URL, and uses them.
wheel: .venv/.has-base
	rm -rf dist
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir dist .
	PYTHON=$(PYTHON) bash .ci/check-install "$$PWD"/dist/*.whl report series tables dask
	PYTHON=$(PYTHON) bash .ci/check-install "git+file://$$PWD"

# Runs the tests with the lowest version of each dependency that pyproject.toml allows.
lowest: .venv/.has-uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct \
		--requirement pyproject.toml --extra test --editable .
	build/lowest/bin/python $(PYTEST)

# Tests the SIMD layer, and tags a file, on an emulated ARM.
arm: .venv/.has-uv
	bash .ci/check-arm $(BIN)/python

# Lists the kernels that idle cores compile on the very first run.
first-run: .venv/.has-base
	$(BIN)/python .ci/list_first_kernels.py >.venv/first_run.jsonl
	mv .venv/first_run.jsonl postagger/cli/

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@ .venv/.has-base

NLTK_PARTS := $(addprefix corpora/,brown treebank masc_tagged gutenberg) \
	taggers/averaged_perceptron_tagger \
	taggers/universal_tagset tokenizers/punkt

peers: build/peers/.ready

# spaCy's small English model and NLTK's data, from conda-forge. This needs micromamba.
build/peers/.ready: | .venv/.has-base
	rm -rf build/peers build/conda
	micromamba create --yes --quiet --no-deps --prefix "$(CURDIR)/build/conda" \
		--channel conda-forge spacy-model-en_core_web_sm nltk_data
	cp -R build/conda/en_core_web_sm* .venv/lib/python*/site-packages
	for part in $(NLTK_PARTS); do mkdir -p build/peers/nltk_data/$$part && \
		cp -R build/conda/lib/nltk_data/$$part/. build/peers/nltk_data/$$part || exit; done
	chmod -R go-w build/peers
	rm -rf build/conda
	touch $@

BENCHMARKS ?= $(basename $(notdir $(shell grep -l __main__ eval/*.py)))

bench: .venv/.has-bench build/peers/.ready
	for benchmark in $(BENCHMARKS); do \
		POSTAGGER_DATA=$(DATA) $(BIN)/python eval/$$benchmark.py || exit; done

PROSE := fiction wikipedia-general wikinews oanc-plos oanc-government state-of-the-union \
	snips-commands rust-rfcs questions

models: .venv/.has-series
	$(BIN)/python corpora/sentence_model.py $(EWT)-train.conllu \
		$(PROSE:%=$(DATA)/text/unlabelled/%.txt)
	for kind in simple hmm; do \
		$(BIN)/postagger train $(EWT)-train.conllu --tagger $$kind --tagset both \
		--source "$(EWT_SOURCE)" --credit "$(EWT_CREDIT)" \
		-o postagger/models/english-$$kind.model || exit; done

# The default model. It takes about 140 core-minutes; run it again to resume. With -j2, two processes label.
RECIPE := corpora/english
WORK := build/english
QUEUES := open written written-reworded treebank-reworded
HELD_OUT := $(EWT)-test.conllu $(DATA)/corpora/en_*/*-dev.conllu $(DATA)/corpora/brown/bc.dev \
	$(DATA)/corpora/brown/bc.test $(DATA)/cases/*.jsonl $(RECIPE)/typed-dev.txt
# A new queue makes its old labels stale.
AFRESH = rm -rf $(basename $@) && mkdir -p $(@D) && $(BIN)/python
LABEL = $(BIN)/python $(RECIPE)/label.py $(WORK)/teacher $< $(basename $<)

english: $(QUEUES:%=$(WORK)/%.even) $(QUEUES:%=$(WORK)/%.odd)
	OPENBLAS_NUM_THREADS=1 $(BIN)/python $(RECIPE)/student.py $(EWT)-train.conllu $(EWT)-dev.conllu \
		$(WORK) postagger/models/english.model --source "$(EWT_SOURCE)" \
		--credit "$(EWT_CREDIT) The model card credits the open text."

$(WORK)/teacher/config.json: | .venv/.has-teacher
	$(BIN)/python $(RECIPE)/teacher.py $(EWT)-train.conllu $(EWT)-dev.conllu $(@D)

$(WORK)/open.tsv: | build/peers/.ready
	$(AFRESH) $(RECIPE)/texts.py $(DATA)/text/unlabelled build/peers/nltk_data $@ $(HELD_OUT)

$(WORK)/written.tsv: $(RECIPE)/written/*.txt | .venv/.has-teacher
	$(AFRESH) $(RECIPE)/rewording.py $(RECIPE)/written $@ $(HELD_OUT)

$(WORK)/written-reworded.tsv: $(RECIPE)/written/*.txt | .venv/.has-teacher
	$(AFRESH) $(RECIPE)/rewording.py $(RECIPE)/written $@ $(HELD_OUT) --readings 3

$(WORK)/treebank-reworded.tsv: | .venv/.has-teacher
	$(AFRESH) $(RECIPE)/rewording.py $(EWT)-train.conllu $@ $(HELD_OUT) --readings 2

$(WORK)/%.even: $(WORK)/%.tsv $(WORK)/teacher/config.json
	$(LABEL) --part 0 2
	touch $@

$(WORK)/%.odd: $(WORK)/%.tsv $(WORK)/teacher/config.json
	$(LABEL) --part 1 2
	touch $@
