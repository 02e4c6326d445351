# `make` builds @NAME@.so, and `make test` checks it. The same by hand:
#   cc -shared -fPIC $(pkg-config --cflags matevo) @NAME@.c -o @NAME@.so -lm
#   matevo plugin test @NAME@.so

# Where matevo is installed or built; change it if matevo moves.
MATEVO_PREFIX ?= @PREFIX@
CFLAGS ?= -O2 -g -Wall -Wextra

@NAME@.so: @NAME@.c
	$(CC) -shared -fPIC $(CFLAGS) -I$(MATEVO_PREFIX)/include $< -o $@ -lm

test: @NAME@.so
	$(MATEVO_PREFIX)/bin/matevo plugin test $<

clean:
	$(RM) @NAME@.so

.PHONY: test clean
