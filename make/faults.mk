# tests/unit/fault_test.c stands between the library and these system calls.
$(BUILD)/tests/unit/fault_test: private override LDFLAGS += \
	$(foreach call,pread64 write linkat rename access,-Wl,--wrap=$(call))
