# make self-check          runs `cyclometer check` on samples/freestanding
# make self-check-update   refreshes its baseline, after a deliberate change to a model
# make fixtures            stores a profile in today's format, for the tests to open for ever

FREESTANDING := $(patsubst %.S,$(BUILD)/%,$(wildcard samples/freestanding/*.S))
SELF_CHECK = PROGRAMS='$(abspath $(BUILD))/samples/freestanding' $(BUILD)/cyclometer check

.PHONY: self-check self-check-update fixtures

# The linker and the addresses are given, since caches and predictors would show any difference.
$(BUILD)/samples/freestanding/%: samples/freestanding/%.S samples/freestanding/start.h
	@mkdir -p $(@D)
	@$(CC) -g -ffile-prefix-map='$(CURDIR)'=. -static -nostdlib -fuse-ld=bfd \
	    -Wl,-Ttext=0x500000,-Tbss=0x600000 -o $@ $<

self-check: all $(FREESTANDING)
	@$(SELF_CHECK) samples/freestanding/cyclometer.ini || { echo "Here, that is: make self-check-update"; false; }

self-check-update: all $(FREESTANDING)
	@$(SELF_CHECK) samples/freestanding/cyclometer.ini --update

# Once a format has been released, its fixtures are never made again: the next format gets its own.
FIXTURE := tests/fixtures/format-2
fixtures: all $(FREESTANDING)
	cd $(BUILD)/samples/freestanding && ../../cyclometer run -q -o '$(abspath $(FIXTURE)).db' ./chain
