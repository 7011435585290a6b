# `make fuzz` builds each tests/fuzz/*_fuzz.c with libFuzzer, ASan and UBSan; tests/fuzz/run.py runs them.
FUZZ_BUILD ?= build-fuzz
FUZZ_CC ?= clang
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/fuzz/*_fuzz.c)))
FUZZ_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_fuzz.c,$(wildcard tests/fuzz/*.c)))

.PHONY: fuzz fuzzers

fuzz:
	$(MAKE) BUILD=$(FUZZ_BUILD) CC="$(FUZZ_CC)" CFLAGS="-O1 -g" SANITIZE=fuzzer-no-link,address,undefined fuzzers

fuzzers: $(FUZZERS)

$(BUILD)/tests/fuzz/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(FUZZ_SUPPORT) $(BUILD)/libfxport-internal.a
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)
