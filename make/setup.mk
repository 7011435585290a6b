# `make setup` installs the Debian or Ubuntu packages that are missing. No other target installs anything.
.PHONY: setup dependencies demo

ifneq ($(filter setup,$(MAKECMDGOALS)),)
# The other goals on the same command line need what setup installs, even under -j.
dependencies: setup
endif

setup:
	@CC='$(CC)' PROTOC_C='$(PROTOC_C)' sh make/packages.sh install

dependencies:
	@CC='$(CC)' PROTOC_C='$(PROTOC_C)' sh make/packages.sh check $(if $(filter %test %tests,$(MAKECMDGOALS)),tests)

# Every object waits for the generated headers, and so for this.
GENERATED_HEADERS += dependencies
$(PROTO).c $(PROTO).h: | dependencies

DEMO := testdata/examples/negative_slice.fx

demo: all
	$(BUILD)/fxport check $(DEMO) --target torch-2.4 --target torch
	$(BUILD)/fxport export $(DEMO) -o $(BUILD)/negative_slice.pt2
	$(BUILD)/fxport print $(BUILD)/negative_slice.pt2 | $(BUILD)/fxport shapes - --dim seqlen=3
