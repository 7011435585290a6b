# The files of schema/backends, as C arrays in a table by name.
BACKEND_FILES := $(sort $(wildcard schema/backends/*.yaml))
GENERATED_HEADERS += $(BUILD)/generated/backend_files.h

backend_name = $(basename $(notdir $(1)))
backend_array = backend_$(subst -,_,$(call backend_name,$(1)))

$(BUILD)/generated/backend_files.h: $(BACKEND_FILES)
	@mkdir -p $(@D)
	$(call show,GEN,$@) { $(foreach file,$^,$(call c_array,$(call backend_array,$(file)),$(file)) &&) \
	  echo 'static const struct { const char *name; const unsigned char *text; size_t length; } backend_files[] = {' && \
	  $(foreach file,$^,echo '{"$(call backend_name,$(file))", $(call backend_array,$(file)), sizeof $(call backend_array,$(file))},' &&) \
	  echo '};'; } > $@
