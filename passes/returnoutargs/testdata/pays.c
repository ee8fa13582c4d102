// A benchmark: decoding UTF-8, one character a call.
#include <stdio.h>

typedef const unsigned char *text;

static text decode(text s, unsigned *code) { // want "s stays" "code is returned"
  unsigned c = s[0], length = 1;
  if (c < 0x80) {
  } else if ((c & 0xe0) == 0xc0 && (s[1] & 0xc0) == 0x80) {
    c = (c & 0x1f) << 6 | (s[1] & 0x3f), length = 2;
    if (c < 0x80) c = 0xfffd;
  } else if ((c & 0xf0) == 0xe0 && (s[1] & 0xc0) == 0x80 && (s[2] & 0xc0) == 0x80) {
    c = (c & 0xf) << 12 | (s[1] & 0x3f) << 6 | (s[2] & 0x3f), length = 3;
    if (c < 0x800 || (c >= 0xd800 && c < 0xe000)) c = 0xfffd;
  } else if ((c & 0xf8) == 0xf0 && (s[1] & 0xc0) == 0x80 && (s[2] & 0xc0) == 0x80 && (s[3] & 0xc0) == 0x80) {
    c = (c & 7) << 18 | (s[1] & 0x3f) << 12 | (s[2] & 0x3f) << 6 | (s[3] & 0x3f), length = 4;
    if (c < 0x10000 || c > 0x10ffff) c = 0xfffd;
  } else {
    c = 0xfffd;
  }
  *code = c;
  return s + length;
}

unsigned hash(text s) { // want "not every caller"
  unsigned sum = 0, code;
  while (*s) s = decode(s, &code), sum = sum * 31 + code;
  return sum;
}

unsigned utf16_length(text s) { // want "not every caller"
  unsigned length = 0, code;
  while (*s) s = decode(s, &code), length += 1 + (code > 0xffff);
  return length;
}

const char *volatile sample = "Plain text, mostly: naïve café, Ελληνικά, 日本語, and one 🙂 at the end.";

int main(void) {
  unsigned sum = 0;
  for (int i = 0; i < 20000; i++) sum += hash((text)sample) + utf16_length((text)sample);
  printf("%u\n", sum);
}
