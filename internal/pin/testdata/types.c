struct inner { short s; };
struct list { int n; struct inner in; struct list *next; };
typedef int four __attribute__((vector_size(16)));

double half;
int (*indirect)(void);

int walk(struct list *l, four v, int k)
{
    int sum = 0;
    for (; l; l = l->next)
        sum += l->n;
    switch (k) {
    case 1: return indirect();
    case 2: half = 0.5; break;
    case 7: sum += (v + v)[1];
    }
    return sum;
}
