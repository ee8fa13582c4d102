#if !__has_attribute(latent_entropy)
#error the attribute is unknown
#endif

enum { LEVEL = 3 };
struct __attribute__((randomize_layout)) task { char *buffer __attribute__((user)); };
typedef int handle __attribute__((user("typedef")));
int pool __attribute__((__latent_entropy__));
void cleanup(void);

__attribute__((latent_entropy("text", -2, LEVEL, cleanup), section(".init.text"), user))
int start(struct task *t, handle h __attribute__((user(1)))) { return pool + h + *t->buffer; }
