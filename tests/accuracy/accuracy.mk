# make accuracy [CPU=NAME] [SET=PATTERN]   predicted cycles beside the committed measurements of that CPU
# make accuracy-here CPU=NAME              measures this machine first, and compares the model with that
# make accuracy-loops CPU=NAME             searches for loops on which this machine and the model disagree
# make accuracy-cores [PLACEMENT=far]      two-thread kernels beside their committed measurements
# make accuracy-cores-here CPU=NAME        times those on this machine, and writes over the measurements
# make accuracy-stated                    fails if the docs or a model state an error that these do not give
# SET is a name, tuning, held-out, kernel, variant, probe or program. SETTINGS='--set l2.latency=13' tries other
# values, and MEASURED=FILE names other measurements.

CPU ?= zen3
SET ?= all
MEASURED ?= tests/accuracy/measured/$(CPU).csv
FIRST_SEED ?= 1
LOOPS ?= 2000
SHRUNK ?= 30
PLACEMENT ?= near
MEASURED_CORES := tests/accuracy/two_cores/$(CPU).csv

.PHONY: accuracy accuracy-here accuracy-loops accuracy-cores accuracy-cores-here accuracy-advice accuracy-advice-here \
	accuracy-stated accuracy-tools

$(BUILD)/accuracy/inputs/commands.tsv: $(wildcard tests/accuracy/programs/*)
	@.ci/packages install accuracy
	tests/accuracy/programs/make_inputs $(@D)

$(BUILD)/accuracy/empty_program:
	@mkdir -p $(@D)
	echo 'void _start(void) { __asm__("syscall" : : "a"(60), "D"(0)); }' | gcc -O2 -static -nostdlib -x c -o $@ -

accuracy-tools: all $(BUILD)/workloads $(BUILD)/accuracy/inputs/commands.tsv $(BUILD)/accuracy/empty_program

accuracy: accuracy-tools
	@BUILD='$(BUILD)' tests/accuracy/compare '$(CPU)' '$(MEASURED)' '$(SET:all=.)' $(SETTINGS)

accuracy-here: accuracy-tools
	BUILD='$(BUILD)' tests/accuracy/measure >$(BUILD)/accuracy/here.csv
	@$(MAKE) --no-print-directory accuracy MEASURED=$(BUILD)/accuracy/here.csv

accuracy-loops: all
	@BUILD='$(BUILD)' COMPILE='$(COMPILE_WORKLOADS)' SOURCES='$(WORKLOAD_SOURCES)' \
	    tests/accuracy/loops/search '$(CPU)' $(FIRST_SEED) $(LOOPS) $(SHRUNK) $(SETTINGS)

$(BUILD)/accuracy/two_cores: tests/accuracy/two_cores/kernels.c
	@mkdir -p $(@D)
	@gcc -O2 -g -pthread -o $@ $<

accuracy-cores: all $(BUILD)/accuracy/two_cores
	@BUILD='$(BUILD)' tests/accuracy/two_cores/compare $(BUILD)/accuracy/two_cores '$(CPU)' $(MEASURED_CORES) \
	    '$(PLACEMENT)' $(SETTINGS)

accuracy-cores-here: $(BUILD)/accuracy/two_cores
	tests/accuracy/two_cores/measure $< >$(BUILD)/accuracy/two_cores.csv
	mv $(BUILD)/accuracy/two_cores.csv $(MEASURED_CORES)

$(BUILD)/accuracy/advice: tests/accuracy/advice/kernels.c
	@mkdir -p $(@D)
	@gcc -O2 -g -mavx2 -mfma -falign-loops=64 -fno-tree-vectorize -fno-tree-loop-distribute-patterns -Iinclude -o $@ $<

accuracy-advice: all $(BUILD)/accuracy/advice
	@BUILD='$(BUILD)' tests/accuracy/advice/compare $(BUILD)/accuracy/advice '$(CPU)' tests/accuracy/advice/$(CPU).csv

accuracy-advice-here: $(BUILD)/accuracy/advice
	tests/accuracy/advice/measure $< >$<.csv
	mv $<.csv tests/accuracy/advice/$(CPU).csv

accuracy-stated: accuracy-tools
	@BUILD='$(BUILD)' tests/accuracy/stated
