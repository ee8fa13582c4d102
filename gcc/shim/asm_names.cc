#include "asm_names.h"

namespace gimbal {
namespace {

bool in_name(char c) { return ISALNUM(c) || c == '_' || c == '.' || (c & 0x80); }

// Whether a directive defines the first name after it.
bool defines(std::string_view directive) {
  for (const char* known : {".set", ".equ", ".equiv", ".eqv", ".lcomm", ".local", ".weakref"})
    if (directive == known) return true;
  return false;
}

// Whether what follows a name makes it a label, or gives it a value.
bool starts_definition(std::string_view rest) {
  size_t at = rest.find_first_not_of(" \t");
  return at != rest.npos && (rest[at] == ':' || rest[at] == '=');
}

}  // namespace

void AsmNames::read(std::string_view text) {
  std::string mnemonic;
  for (size_t at = 0; at < text.size();) {
    if (!in_name(text[at])) {
      if (text[at] == '\n' || text[at] == ';') mnemonic.clear();
      bool comment = text.substr(at, 2) == "# " || text.substr(at, 2) == "//";
      bool quoted = text[at] == '"';
      at = comment ? text.find('\n', at) : quoted ? text.find_first_of("\"\n", at + 1) : at;
      if (!comment && at != text.npos) at++;
      continue;
    }
    size_t end = std::find_if_not(text.begin() + at, text.end(), in_name) - text.begin();
    std::string name(text.substr(at, end - at));
    at = end;
    if (mnemonic.empty() && starts_definition(text.substr(at)))
      labels_.insert(name);
    else if (mnemonic.empty())
      mnemonic = name;
    else if (defines(mnemonic))
      labels_.insert(name), mnemonic = name;  // so that further names count as operands
    else if (mnemonic == ".globl" || mnemonic == ".global" || mnemonic == ".weak")
      exported_.insert(name), operands_.insert(name);
    else
      operands_.insert(name);
  }
}

}  // namespace gimbal
