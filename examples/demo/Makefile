# An ordinary Makefile, which knows nothing of gimbal.
CFLAGS = -O2 -Wall
OBJECTS = main.o machine.o report.o

calc: $(OBJECTS)
	$(CC) $(LDFLAGS) -o $@ $(OBJECTS)

$(OBJECTS): calc.h

clean:
	rm -f calc $(OBJECTS)
