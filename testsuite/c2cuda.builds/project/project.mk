CPPFLAGS = -I. -DWITH_PARTS
members = smooth.o one/part.o two/part.o left.o right.o

program: main.o libwork.a
	$(CC) $(CFLAGS) -o $@ $^ -lm

libwork.a: $(members)
	$(AR) qcs $@ $^
