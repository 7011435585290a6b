# The page that `fxport view` writes, as C arrays. The scripts share one scope, in this order.
VIEWER := lib/report/view
VIEWER_SCRIPTS := $(addprefix $(VIEWER)/,sizes.js tree.js layout.js draw.js panel.js camera.js main.js)

GENERATED_HEADERS += $(BUILD)/generated/viewer_assets.h

# $(call c_array,NAME,FILES)
c_array = echo 'static const unsigned char $(1)[] = {' && od -An -v -tu1 $(2) | sed 's/[0-9][0-9]*/&,/g' && echo '};'

$(BUILD)/generated/viewer_assets.h: $(VIEWER)/page.html $(VIEWER)/style.css $(VIEWER_SCRIPTS)
	@mkdir -p $(@D)
	$(call show,GEN,$@) { $(call c_array,viewer_page,$(VIEWER)/page.html) && $(call c_array,viewer_style,$(VIEWER)/style.css) && \
	  $(call c_array,viewer_script,$(VIEWER_SCRIPTS)); } > $@
