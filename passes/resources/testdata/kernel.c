// The names are Linux's, which defines them itself.
struct mutex { int owner; };
struct device { int id; struct mutex lock; char *name; };

void *kmalloc(unsigned long size, int flags);
int mutex_lock_interruptible(struct mutex *), mutex_trylock(struct mutex *), probe(const struct device *);
void mutex_unlock(struct mutex *), pool_put(void *pool, void *p), enter(int, struct mutex *), leave(struct mutex *);
void kfree(const void *p) { (void)p; }

static inline void *ERR_PTR(long error) { return (void *)error; }
static inline _Bool IS_ERR(const void *p) { return __builtin_expect(!!((unsigned long)p >= (unsigned long)-4095), 0); }

static struct device *claim(struct device *d) {
  if (mutex_lock_interruptible(&d->lock)) return ERR_PTR(-4);
  if (probe(d)) {
    mutex_unlock(&d->lock);
    kfree(d->name);
    return ERR_PTR(-19);
  }
  return d;
}

int rename_device(struct device *d) {
  if (IS_ERR(claim(d))) return -1;
  kfree(d->name);
  d->name = kmalloc(8, 0);
  if (!d->name) return -12; // want `d->lock is still held`
  mutex_unlock(&d->lock);
  return 0;
}

void drop_device(struct device *d) {
  if (!IS_ERR(claim(d))) mutex_unlock(&d->lock);
  else kfree(d->name); // want `d->name is freed twice`
}

int poll_device(struct device *d) {
  if (!mutex_trylock(&d->lock)) return -16;
  mutex_unlock(&d->lock);
  return 0;
}

// These are known by kernel.rules.
int pooled(void *pool, struct device *d, struct mutex *m) {
  enter(0, m);
  pool_put(pool, d);
  if (d->id) // want `d is used after`
    return -1; // want `m is still held`
  leave(m);
  return 0;
}
