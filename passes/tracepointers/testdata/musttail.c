char* next(char*);

char* forward(char* p) { __attribute__((musttail)) return next(p + 1); }
