# The C for schema/fxport.proto.
PROTOC_C ?= protoc-c
PROTO := $(BUILD)/generated/fxport.pb-c

GENERATED_HEADERS += $(PROTO).h
LIB_OBJECTS += $(PROTO).o

$(BUILD)/generated/%.pb-c.c $(BUILD)/generated/%.pb-c.h: schema/%.proto
	@mkdir -p $(@D)
	$(call show,GEN,$@) $(PROTOC_C) --proto_path=schema --c_out=$(@D) $<

$(PROTO).o: $(PROTO).c
	$(COMPILE) -Wno-missing-prototypes -c -o $@ $<
