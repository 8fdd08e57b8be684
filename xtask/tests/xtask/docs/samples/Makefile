.PHONY: hello
hello:
	$(CC) $(CFLAGS) -c hello.c
	$(CC) hello.o -o hello
