# `make` builds build/fxport. `make BUILD=build-asan SANITIZE=address,undefined` builds a checked copy.
BUILD ?= build
CFLAGS ?= -O2 -g
PACKAGES := libprotobuf-c yaml-0.1 libdeflate zlib libmd

WARNINGS := -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wvla
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
INCLUDES = -D_XOPEN_SOURCE=700 -D_FILE_OFFSET_BITS=64 -Ilib/include -iquote lib -iquote $(BUILD)/generated
# A step shows as one short line: none under -s, and the whole command with V=1.
SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
show = $(if $(V),,@$(if $(SILENT),,printf '  %-4s %s\n' $(1) $(2) &&))
COMPILE = $(call show,CC,$<) $(CC) -std=c11 $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) $(SANITIZER_FLAGS) -fPIC \
	-fvisibility=hidden -ffp-contract=off -MMD -MP
LINK = $(call show,LINK,$@) $(CC) $(CFLAGS) $(SANITIZER_FLAGS) $(LDFLAGS) -Wl,--as-needed
LIBS = $(shell pkg-config --libs $(PACKAGES)) -lm -pthread

LIB_SOURCES := $(sort $(wildcard lib/*/*.c lib/*/*/*.c))
CLI_SOURCES := $(sort $(wildcard cli/*.c))
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/%.o)
CLI_OBJECTS := $(CLI_SOURCES:%.c=$(BUILD)/%.o)
GENERATED_HEADERS :=

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean

# Each part adds its own targets, and may add to LIB_OBJECTS and GENERATED_HEADERS.
include $(sort $(wildcard make/*.mk))

all: $(BUILD)/fxport

$(BUILD)/fxport: $(CLI_OBJECTS) $(BUILD)/libfxport-internal.a
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/libfxport-internal.a: $(LIB_OBJECTS)
	@rm -f $@
	$(call show,AR,$@) $(AR) rcs $@ $^

$(BUILD)/%.o: %.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
