CFLAGS = -O2 -g

count: count.o librecords.a

librecords.a: records.o
	$(AR) rcs $@ $^

clean:
	rm -f count *.o *.a
