# The Python package. In a checkout it finds $(BUILD)/libfxport.so; `make wheel` packs one that needs only libc.
PYTHON ?= python3
STATIC_LIBS = -Wl,-Bstatic $(shell pkg-config --libs $(PACKAGES)) -Wl,-Bdynamic -lm -pthread

.PHONY: wheel wheel-parts

all: $(BUILD)/libfxport.so

$(BUILD)/libfxport.so: $(BUILD)/$(SHARED_LIBRARY)
	ln -sf $(SHARED_LIBRARY) $@

# Hidden, the dependencies cannot be taken for those that PyTorch brings.
$(BUILD)/wheel/libfxport.so: $(BUILD)/libfxport-internal.a
	@mkdir -p $(@D)
	$(LINK) -s -shared -Wl,-z,defs,--version-script=packaging/exports.map -o $@ \
		-Wl,--whole-archive $< -Wl,--no-whole-archive $(STATIC_LIBS)

$(BUILD)/wheel/fxport: $(CLI_OBJECTS) $(BUILD)/libfxport-internal.a
	@mkdir -p $(@D)
	$(LINK) -s -o $@ $^ $(STATIC_LIBS)

wheel-parts: $(BUILD)/wheel/libfxport.so $(BUILD)/wheel/fxport

wheel: wheel-parts
	@$(PYTHON) -B packaging/wheel_backend.py $(BUILD)
