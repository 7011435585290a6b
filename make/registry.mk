# The registry's YAML and the list of rule tables become C.
REGISTRY_YAML := schema/aten.yaml schema/builtins.yaml schema/effects.yaml $(sort $(wildcard schema/rules/*.yaml))
RULE_SOURCES := $(sort $(wildcard lib/verify/rules/*.c))
LIB_OBJECTS += $(BUILD)/generated/registry_rows.o $(BUILD)/generated/rule_tables.o

GENERATED_HEADERS += $(BUILD)/generated/release_table.h

# What is built before there are generated headers. In a cross build, $(EMULATOR) runs it.
GENERATOR_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,schema/generator.c $(wildcard lib/base/*.c lib/encoding/yaml_*.c) \
	lib/encoding/lines.c)

$(GENERATOR_OBJECTS) $(BUILD)/schema/compile_releases.o: $(BUILD)/%.o: %.c | dependencies
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/compile_registry: $(BUILD)/lib/graph/dtype.o $(BUILD)/lib/registry/signature.o
$(BUILD)/compile_registry $(BUILD)/compile_releases: $(BUILD)/%: $(BUILD)/schema/%.o $(GENERATOR_OBJECTS)
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/generated/release_table.h: $(BUILD)/compile_releases schema/releases.yaml
	@mkdir -p $(@D)
	$(call show,GEN,$@) $(EMULATOR) $^ > $@

$(BUILD)/generated/registry_rows.c: $(BUILD)/compile_registry $(REGISTRY_YAML)
	@mkdir -p $(@D)
	$(call show,GEN,$@) $(EMULATOR) $< $(REGISTRY_YAML) > $@

$(BUILD)/generated/rule_tables.c: $(RULE_SOURCES)
	@mkdir -p $(@D)
	@{ echo '#include "verify/verifier.h"'; \
	  sed -n 's/^const fxp_rule \(fxp_[a-z0-9_]*\)\[\].*/extern const fxp_rule \1[];/p' $^; \
	  echo 'const fxp_rule *const fxp_rule_tables[] = {'; \
	  sed -n 's/^const fxp_rule \(fxp_[a-z0-9_]*\)\[\].*/    \1,/p' $^; \
	  echo '    NULL};'; } > $@

$(BUILD)/generated/registry_rows.o $(BUILD)/generated/rule_tables.o: %.o: %.c | $(GENERATED_HEADERS)
	$(COMPILE) -c -o $@ $<
