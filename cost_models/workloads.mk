# The workloads that models are fitted to and checked on. 'cyclometer calibrate' carries them inside it.
# They are x86-64 code, so a build for another machine leaves them out.
# The flags are fixed, and not the build's: measurements hold only for the code that was measured.
COMPILE_WORKLOADS = gcc -O2 -g -D_GNU_SOURCE -falign-functions=64 -Wall -Wextra -Iinclude
WORKLOAD_SOURCES := $(sort $(wildcard cost_models/workloads/*.c))

$(BUILD)/workloads: $(wildcard cost_models/workloads/*) include/cyclometer.h | packages-present
	@mkdir -p $(@D)
	@echo "CC cost_models/workloads"
	@$(COMPILE_WORKLOADS) -o $@ $(WORKLOAD_SOURCES) -lm -lz

$(BUILD)/workloads.stripped: $(BUILD)/workloads
	@strip -o $@ $<
