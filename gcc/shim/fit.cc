#include "fit.h"

#include "launch.h"

// The linker defines these: where the shim is loaded, and its dynamic section.
extern "C" const char __ehdr_start[] __attribute__((visibility("hidden")));
extern "C" const Elf64_Dyn _DYNAMIC[] __attribute__((visibility("hidden")));

namespace gimbal {
namespace {

// The size that gcc/toolchain/weak.go gives to a symbol that it has made weak.
constexpr Elf64_Xword kWeakened = 1;

// Not the whole configure line, which GCC's own check compares: moving a toolchain rewrites that.
std::string_view configured_target(std::string_view line) {
  for (std::string_view option : {" --target", " --host", " --build"})
    for (size_t at = 0; (at = line.find(option, at)) != line.npos;) {
      at += option.size();
      if (at < line.size() && (line[at] == '=' || line[at] == ' '))
        return line.substr(at + 1, line.find(' ', at + 1) - at - 1);
    }
  return "this machine";
}

std::string name_of_build(const plugin_gcc_version& version) {
  return std::string("GCC ") + version.basever + " (" + version.datestamp + ") for " +
         std::string(configured_target(version.configuration_arguments));
}

uintptr_t dynamic_entry(Elf64_Sxword tag) {
  for (const Elf64_Dyn* entry = _DYNAMIC; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag) return entry->d_un.d_val;
  return 0;
}

// Only some loaders add the base to these entries.
template <typename Item>
const Item* dynamic_table(Elf64_Sxword tag) {
  uintptr_t base = reinterpret_cast<uintptr_t>(__ehdr_start), at = dynamic_entry(tag);
  return reinterpret_cast<const Item*>(at < base ? base + at : at);
}

// Returns a symbol that the shim needs and the compiler lacks, or null. It reads what the loader
// has bound, since looking each up again would slow every unit.
const char* missing_symbol() {
  if (sizeof(void*) != 8) return nullptr;  // nothing was made weak
  const Elf64_Sym* symbols = dynamic_table<Elf64_Sym>(DT_SYMTAB);
  uintptr_t base = reinterpret_cast<uintptr_t>(__ehdr_start);
  for (auto [table, size] : {std::pair(DT_RELA, DT_RELASZ), std::pair(DT_JMPREL, DT_PLTRELSZ)}) {
    const Elf64_Rela* use = dynamic_table<Elf64_Rela>(table);
    for (size_t left = dynamic_entry(size) / sizeof *use; left; left--, use++) {
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(use->r_info)];
      if (symbol.st_shndx == SHN_UNDEF && symbol.st_size == kWeakened &&
          *reinterpret_cast<const Elf64_Sxword*>(base + use->r_offset) == use->r_addend)
        return dynamic_table<char>(DT_STRTAB) + symbol.st_name;
    }
  }
  return nullptr;
}

}  // namespace

bool fits_compiler(const plugin_gcc_version& compiler) {
  std::string wanted = name_of_build(gcc_version), found = name_of_build(compiler);
  if (found == wanted) {
    const char* symbol = missing_symbol();
    if (!symbol) return true;
    found = "a build of it that lacks " + std::string(symbol);
  }
  // The compiler may be any GCC, and error() has the same symbol in all.
  const char* driver = getenv("COLLECT_GCC");
  error(
      "gimbal: this plugin was built for %s, but the compiler is %s; "
      "get its own flags from %<gimbal flags %s--cc %s%>",
      wanted.c_str(), found.c_str(), is_pin_client() ? "--pin " : "", driver ? driver : "COMPILER");
  return false;
}

}  // namespace gimbal
