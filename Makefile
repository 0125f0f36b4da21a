BIN := .venv/bin

.PHONY: demo test bench schemas check-wheel

demo:
	@scripts/setup run
	$(BIN)/releaserecord demo

test:
	@scripts/setup dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

bench:
	@scripts/setup dev
	$(BIN)/python bench/simulate.py
	$(BIN)/python bench/differences.py
	$(BIN)/python bench/means.py
	$(BIN)/python bench/groups.py
	$(BIN)/python bench/macro_f1.py
	$(BIN)/python bench/auc.py
	$(BIN)/python bench/certificates.py
	$(BIN)/python bench/advice.py
	$(BIN)/python bench/grades.py
	$(BIN)/python bench/speed.py
	$(BIN)/python bench/judge.py

schemas:
	@scripts/setup run
	$(BIN)/python scripts/schemas.py

check-wheel:
	@scripts/setup dev
	scripts/check-wheel
