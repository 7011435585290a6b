# Each tests/unit/*_test.c is a CMocka program; the other C files there are shared by all of them.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/unit/*_test.c)))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))

.PHONY: test unit-tests

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(UNIT_SUPPORT) $(BUILD)/libfxport-internal.a
	$(LINK) -o $@ $^ $(LIBS) -lcmocka -pthread

unit-tests: $(UNIT_TESTS)
	@set -e; for program in $^; do $$program; done

test: all unit-tests
	FXPORT=$(abspath $(BUILD))/fxport python3 -B tests/run.py
