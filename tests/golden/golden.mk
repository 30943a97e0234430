# make golden   records the counts that determinism.bats and aarch64_golden.bats expect, after a change to a model

.PHONY: golden
golden: all
	BUILD='$(abspath $(BUILD))' tests/golden/count >$(BUILD)/counts.txt
	mv $(BUILD)/counts.txt tests/golden/counts.txt
	BUILD='$(abspath $(BUILD))' tests/golden/count aarch64 >$(BUILD)/counts.txt
	mv $(BUILD)/counts.txt tests/golden/aarch64/counts.txt
