# The registry's YAML and the list of rule tables become C.
REGISTRY_YAML := schema/aten.yaml schema/builtins.yaml schema/effects.yaml $(sort $(wildcard schema/rules/*.yaml))
RULE_SOURCES := $(sort $(wildcard lib/verify/rules/*.c))
LIB_OBJECTS += $(BUILD)/generated/registry_rows.o $(BUILD)/generated/rule_tables.o

$(BUILD)/compile_registry: $(patsubst %.c,$(BUILD)/%.o,schema/compile_registry.c lib/base/context.c lib/base/map.c \
		lib/base/system_allocator.c lib/base/text.c lib/graph/dtype.c \
		lib/registry/releases.c lib/registry/signature.c)
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/generated/registry_rows.c: $(BUILD)/compile_registry $(REGISTRY_YAML)
	@mkdir -p $(@D)
	$< $(REGISTRY_YAML) > $@

$(BUILD)/generated/rule_tables.c: $(RULE_SOURCES)
	@mkdir -p $(@D)
	@{ echo '#include "verify/verifier.h"'; \
	  sed -n 's/^const fxp_rule \(fxp_[a-z0-9_]*\)\[\].*/extern const fxp_rule \1[];/p' $^; \
	  echo 'const fxp_rule *const fxp_rule_tables[] = {'; \
	  sed -n 's/^const fxp_rule \(fxp_[a-z0-9_]*\)\[\].*/    \1,/p' $^; \
	  echo '    NULL};'; } > $@

$(BUILD)/generated/registry_rows.o $(BUILD)/generated/rule_tables.o: %.o: %.c
	$(COMPILE) -c -o $@ $<
