CFLAGS = -O2 -g -mcpu=cortex-m4 -mfloat-abi=hard

filter.elf: filter.c startup.c chip.ld
	arm-none-eabi-gcc $(CPPFLAGS) $(CFLAGS) --specs=rdimon.specs -T chip.ld filter.c startup.c -o $@
