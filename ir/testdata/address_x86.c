void backwards(int* p) {
  p[-2] = 0;  // want "^writes p -8$"
}

void address_spaces(int* p, __seg_gs int* far) {
  far[1] = 0;  // want "^writes far 4$"
  __seg_gs int* converted = (__seg_gs int*)p;
  converted[1] = 0;  // want "^writes opaque 4$"
}
