# The libraries that users link, `make install`, the source tarball and the Debian package.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
OBJCOPY ?= objcopy

VERSION := $(shell sed -n 's/^.define FXP_VERSION "\(.*\)"/\1/p' lib/include/fxport.h)
SONAME := libfxport.so.$(firstword $(subst ., ,$(VERSION)))
SHARED_LIBRARY := libfxport.so.$(VERSION)

.PHONY: libraries install uninstall dist deb

libraries: $(BUILD)/libfxport.a $(BUILD)/$(SHARED_LIBRARY)

# One object, in which everything but the public API is local.
$(BUILD)/libfxport.a: $(BUILD)/libfxport-internal.a
	$(call show,LINK,$@) $(CC) -r -nostdlib -o $(BUILD)/libfxport.o -Wl,--whole-archive $< -Wl,--no-whole-archive
	$(if $(V),,@)$(OBJCOPY) --localize-hidden $(BUILD)/libfxport.o
	@rm -f $@
	$(if $(V),,@)$(AR) rcs $@ $(BUILD)/libfxport.o

$(BUILD)/$(SHARED_LIBRARY): $(BUILD)/libfxport-internal.a
	$(call show,LINK,$@) $(CC) $(CFLAGS) $(SANITIZER_FLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) -Wl,--as-needed -o $@ \
		-Wl,--whole-archive $< -Wl,--no-whole-archive $(LIBS)

# $(call put,MODE,SOURCE,DESTINATION)
put = install -D -m $(1) $(2) '$(DESTDIR)$(3)'

install: all libraries
	$(call put,755,$(BUILD)/fxport,$(BINDIR)/fxport)
	$(call put,644,lib/include/fxport.h,$(INCLUDEDIR)/fxport.h)
	$(call put,644,$(BUILD)/libfxport.a,$(LIBDIR)/libfxport.a)
	$(call put,644,$(BUILD)/$(SHARED_LIBRARY),$(LIBDIR)/$(SHARED_LIBRARY))
	ln -sf $(SHARED_LIBRARY) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libfxport.so'
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig'
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
		-e 's|@VERSION@|$(VERSION)|; s|@PACKAGES@|$(PACKAGES)|' packaging/fxport.pc.in \
		> '$(DESTDIR)$(LIBDIR)/pkgconfig/fxport.pc'
	chmod 644 '$(DESTDIR)$(LIBDIR)/pkgconfig/fxport.pc'
	$(call put,644,packaging/fxport.1,$(DATADIR)/man/man1/fxport.1)
	$(call put,644,packaging/completion.bash,$(DATADIR)/bash-completion/completions/fxport)
	$(call put,644,packaging/completion.zsh,$(DATADIR)/zsh/site-functions/_fxport)
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)/doc/fxport/docs' $(wildcard docs/*.*)
	$(if $(wildcard README.md),$(call put,644,README.md,$(DATADIR)/doc/fxport/README.md))

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/fxport' '$(DESTDIR)$(INCLUDEDIR)/fxport.h' \
		$(foreach file,libfxport.a libfxport.so $(SONAME) $(SHARED_LIBRARY) pkgconfig/fxport.pc,'$(DESTDIR)$(LIBDIR)/$(file)') \
		$(foreach file,man/man1/fxport.1 bash-completion/completions/fxport zsh/site-functions/_fxport,'$(DESTDIR)$(DATADIR)/$(file)')
	rm -rf '$(DESTDIR)$(DATADIR)/doc/fxport'

dist:
	sh packaging/dist.sh $(VERSION) $(BUILD)

deb: all libraries
	MAKE='$(MAKE)' sh packaging/deb.sh $(VERSION) $(BUILD)
