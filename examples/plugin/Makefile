# One plug-in for each x86 instruction set. `make verify` judges them, and `make run` times them.
KBENCH ?= kbench
CFLAGS ?= -O2
PLUGINS = libmine_sse2.so libmine_avx2.so

all: $(PLUGINS)

# Where a loop lies in memory can change its time by a third or more, so fix its alignment.
libmine_%.so: sqrt_%.c plugin.c mine.h
	$(CC) $(CFLAGS) -shared -fPIC -falign-functions=64 -falign-loops=64 $(filter %.c,$^) -o $@

verify run: $(PLUGINS)
	$(KBENCH) $@ $(PLUGINS:%=--plugin ./%)

.PHONY: all verify run
