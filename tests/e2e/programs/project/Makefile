# An archive made by GNU ar, a shared library, and links that get no CFLAGS.
program: main.o libsum.a libsquare.so
	$(CXX) -o $@ main.o -L. -lsum -lsquare -Wl,-rpath,$(CURDIR)

libsum.a: sum.o
	ar rcs $@ $^

libsquare.so: square.o
	$(CC) -shared -o $@ $^

square.o: override CFLAGS += -fPIC
