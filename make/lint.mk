# `make -j2 lint` checks the format and runs clang-tidy on every C file; `make format` rewrites them.
C_FILES := $(sort $(shell find lib cli schema tests docs -name '*.[ch]'))

.PHONY: format format-check lint

format:
	@clang-format -i $(C_FILES)

format-check:
	@clang-format --dry-run --Werror $(C_FILES)

lint: format-check $(patsubst %.c,$(BUILD)/%.tidy,$(filter %.c,$(C_FILES)))

$(BUILD)/%.tidy: %.c .clang-tidy | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- -std=c11 $(INCLUDES) $(CPPFLAGS) > $@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@
