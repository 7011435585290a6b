# `make static` gives $(BUILD)/static/fxport, one file that needs nothing installed. `make aarch64` gives the same for Arm,
# from a Debian machine of another kind, and `make test-aarch64` holds that against this machine's build under qemu-user.
ARM_BUILD ?= build-aarch64
ARM_CC ?= aarch64-linux-gnu-gcc
ARM_ROOT := $(abspath $(ARM_BUILD))/root
ARM_LIBRARIES := $(ARM_ROOT)/usr/lib/aarch64-linux-gnu

.PHONY: static aarch64 test-aarch64

static: $(BUILD)/static/fxport

$(BUILD)/static/fxport: $(CLI_OBJECTS) $(BUILD)/libfxport-internal.a
	@mkdir -p $(@D)
	$(LINK) -s -static-pie -o $@ $^ $(LIBS)

$(ARM_ROOT):
	sh make/foreign_libraries.sh arm64 $@

aarch64: | $(ARM_ROOT)
	$(MAKE) BUILD=$(ARM_BUILD) CC='$(ARM_CC)' AR=aarch64-linux-gnu-ar EMULATOR=qemu-aarch64 \
		CPPFLAGS='-isystem $(ARM_ROOT)/usr/include' LDFLAGS='-static-pie -L$(ARM_LIBRARIES)' static

test-aarch64: $(BUILD)/fxport aarch64
	python3 -B tests/other_machine.py $(BUILD)/fxport qemu-aarch64 $(ARM_BUILD)/static/fxport
