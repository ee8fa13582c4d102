#include "asm_names.h"

namespace gimbal {
namespace {

bool in_name(char c) { return ISALNUM(c) || c == '_' || c == '.' || (c & 0x80); }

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
    if (mnemonic.empty() && text.substr(at, 1) == ":")
      labels_.insert(name);
    else if (mnemonic.empty())
      mnemonic = name;
    else if (mnemonic == ".globl" || mnemonic == ".global" || mnemonic == ".weak")
      exported_.insert(name), operands_.insert(name);
    else
      operands_.insert(name);
  }
}

}  // namespace gimbal
