# make test-aarch64-host SYSROOT=DIR   builds for an AArch64 machine whose files are in DIR, runs that machine's tests
#                                      under QEMU, and compares its profiles with this build's. ONLY picks files.

.PHONY: test-aarch64-host run-emulated-tests

TARGET_ROOT = $(abspath $(SYSROOT:~/%=$(HOME)/%))
TARGET_LIBRARIES = $(TARGET_ROOT)/usr/lib/aarch64-linux-gnu

# A cross compiler prefers its own C library to the sysroot's, unless it is given the folders.
test-aarch64-host:
	@[ -n '$(SYSROOT)' -a -e '$(TARGET_ROOT)/lib/aarch64-linux-gnu/libunicorn.so' -a -e '$(TARGET_ROOT)/bin/echo' ] || \
	    { echo "SYSROOT=DIR must name arm64 packages, unpacked as docs/install.md says." >&2; false; }
	@.ci/packages install build hosts test-aarch64
	@$(MAKE) --no-print-directory -j"$$(nproc)" all
	@PKG_CONFIG_SYSROOT_DIR=$(TARGET_ROOT) PKG_CONFIG_PATH= \
	    PKG_CONFIG_LIBDIR=$(TARGET_LIBRARIES)/pkgconfig:$(TARGET_ROOT)/usr/share/pkgconfig \
	    $(MAKE) --no-print-directory -j"$$(nproc)" run-emulated-tests BUILD=$(BUILD)/aarch64 \
	    REFERENCE=$(abspath $(BUILD))/cyclometer CC='aarch64-linux-gnu-gcc --sysroot=$(TARGET_ROOT)' \
	    CPPFLAGS='-isystem $(TARGET_ROOT)/usr/include/aarch64-linux-gnu -isystem $(TARGET_ROOT)/usr/include' \
	    LDFLAGS=-B$(TARGET_LIBRARIES)

# To the tests, this folder is the build, and its programs run as they are. QEMU shows them the sysroot as /.
EMULATED := $(BUILD)/emulated

ifdef REFERENCE
E2E_TESTS += tests/hosts/both_builds.bats
endif

run-emulated-tests: $(addprefix $(EMULATED)/,cyclometer $(UNIT_TESTS:$(BUILD)/%=%))
	@ln -sf "$$(command -v aarch64-linux-gnu-as)" $(EMULATED)/as
	@BUILD='$(abspath $(EMULATED))' HOST_ARCH=$(HOST_ARCH) QEMU_LD_PREFIX=$(TARGET_ROOT) tests/run $(TESTS)

.PRECIOUS: $(BUILD)/tests/unit/%_test
$(EMULATED)/%: $(BUILD)/%
	@printf '#!/bin/sh\nexec %s -cpu neoverse-n1 %s "$$@"\n' "$$(command -v qemu-aarch64)" $(abspath $<) | \
	    install -D /dev/stdin $@
