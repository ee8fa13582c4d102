// One counter for the whole process. COUNTER_ID, a number, tells the passes' apart.
//
// A weak symbol would not do: a version script, -Bsymbolic or dlopen gives a
// library its own. Instead each object has an ELF note that leads to its pointer
// to the counter, and the loader knows all notes.
#include <link.h>

typedef unsigned long long count;

__attribute__((used)) static count* counter;
static count limit;
static char limit_text[24];  // a copy, as a program may overwrite its environment
static int counting;

#define QUOTE_(x) #x
#define QUOTE(x) QUOTE_(x)
__asm__(
    ".pushsection .note.gimbal,\"a\",%note\n"
    ".balign 4\n"
    ".long 8, 4, " QUOTE(COUNTER_ID) "\n"
    ".ascii \"gimbal\\0\\0\"\n"
    ".long counter - .\n"
    ".popsection");

struct note {
  ElfW(Nhdr) header;
  char name[8];
  int32_t offset;  // from here to the object's `counter`
};

static int is_ours(const struct note* note) {
  if (note->header.n_type != COUNTER_ID || note->header.n_namesz != sizeof note->name) return 0;
  for (unsigned i = 0; i < sizeof "gimbal"; i++)
    if (note->name[i] != "gimbal"[i]) return 0;
  return 1;
}

// Gives a pointer the candidate, or if it has a counter, makes that the candidate.
static void agree(count** pointer, count** candidate) {
  if (*pointer)
    *candidate = *pointer;
  else
    *pointer = *candidate;
}

// Modules come oldest first, so all settle on the first one's counter.
static int agree_with_module(struct dl_phdr_info* module, size_t size, void* candidate) {
  (void)size;
  for (int i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr)* segment = &module->dlpi_phdr[i];
    if (segment->p_type != PT_NOTE) continue;
    uintptr_t at = module->dlpi_addr + segment->p_vaddr, end = at + segment->p_memsz;
    uintptr_t pad = segment->p_align == 8 ? 7 : 3;
    while (at + sizeof(struct note) <= end) {
      const struct note* note = (const struct note*)at;
      if (is_ours(note)) agree((count**)((uintptr_t)&note->offset + note->offset), candidate);
      at = (at + sizeof note->header + note->header.n_namesz + pad) & ~pad;
      at = (at + note->header.n_descsz + pad) & ~pad;
    }
  }
  return 0;
}

static void find_counter(void) {
  count* fresh = allocate(sizeof(count));
  count* agreed = fresh;
  dl_iterate_phdr(agree_with_module, &agreed);
  agree(&counter, &agreed);  // a linker script may have dropped the notes
  if (agreed != fresh) KERNEL(munmap, fresh, sizeof(count));
}

// Reads `limit` from a variable, given "NAME=", if that is set.
static void start_counting(const char* prefix, count least, const char* expected) {
  const char* text = setting(prefix);
  if (!text) return;
  count n = 0;
  int bad = 0;
  for (const char* digit = text; *digit; digit++)
    bad |= *digit < '0' || *digit > '9' || __builtin_mul_overflow(n, 10, &n) ||
           __builtin_add_overflow(n, *digit - '0', &n);
  if (bad || n < least) STOP(STATUS_BAD_SETTING, prefix, text, " is not ", expected);
  find_counter();
  while (text[0] == '0' && text[1]) text++;
  append(limit_text, text);
  limit = n;
  counting = 1;
}

// Counts an event, and returns how many there have been.
static count count_one(void) { return __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED); }
