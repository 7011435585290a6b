# `make bench` times fxport; PARTS picks from small, llama, onnx, deep, scaling, weights and python.
# `make coverage` runs the tests on an instrumented build and sums up the lines of lib/ that they reach.
.PHONY: bench coverage

bench: all
	FXPORT=$(abspath $(BUILD))/fxport python3 -B -u tests/bench/run.py $(PARTS)

coverage:
	@find build-coverage -name '*.gcda' -delete 2>/dev/null || true
	$(MAKE) BUILD=build-coverage CC=gcc CFLAGS="-O0 --coverage -fprofile-update=atomic" test
	gcovr --root . --filter lib/ --print-summary --fail-under-line 90 --sort-uncovered \
		--output build-coverage/lines.txt build-coverage/lib
