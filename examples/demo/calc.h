// A calculator for expressions in reverse Polish notation, on single digits.
#ifndef CALC_H
#define CALC_H

long evaluate(const char *expression);
void report(const char *expression, long value);

#endif
