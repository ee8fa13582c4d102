typedef struct { int n; } request;

static long twice(long n) { return 2 * n; }
static long long thrice(long long n) { return 3 * n; }
static int read_request(const request *r) { return r->n; }

void *handlers[] = {twice, thrice, read_request};
