#include "call_text.h"

#include "inputs.h"

namespace gimbal {
namespace {

constexpr off_t kLargestFile = 64 << 20;
// Calls within each other would otherwise take quadratic time.
constexpr size_t kLongestCall = 8 << 10;

bool is_word(char c) { return ISIDNUM(c) || c == '$' || c & 0x80; }

// The length of the literal or the comment that text starts with, or 0.
size_t skipped(std::string_view text) {
  if (text.substr(0, 2) == "//") return std::min(text.find('\n'), text.size());
  if (text.substr(0, 2) == "/*") return std::min(text.find("*/", 2), text.size()) + 2;
  if (text[0] != '"' && text[0] != '\'') return 0;
  size_t length = 1;
  while (length < text.size() && text[length] != text[0]) length += text[length] == '\\' ? 2 : 1;
  return length + 1;
}

// The text with spaces only between words, and without what stands in brackets of any kind:
// "a.f<>()".
std::string outline(std::string_view text) {
  std::string outer;
  int depth = 0, angles = 0;
  for (size_t i = 0; i < text.size(); i++) {
    char c = text[i];
    bool separates_digits = c == '\'' && i > 0 && ISXDIGIT(text[i - 1]);
    if (size_t length = separates_digits ? 0 : skipped(text.substr(i))) {
      if ((i += length - 1) >= text.size()) return {};
      continue;
    }
    if ((c == ')' || c == ']' || c == '}') && --depth < 0) return {};
    if (c == '>' && !depth && angles) angles--;
    if (!depth && !angles && !ISSPACE(c)) {
      if (is_word(c) && !outer.empty() && is_word(outer.back()) && !is_word(text[i - 1]))
        outer += ' ';
      outer += c;
    }
    if (c == '(' || c == '[' || c == '{') depth++;
    if (c == '<' && !depth) angles++;
  }
  return depth || angles ? "" : outer;
}

bool cut_suffix(std::string_view& text, std::string_view suffix) {
  if (text.size() < suffix.size() || text.substr(text.size() - suffix.size()) != suffix)
    return false;
  text.remove_suffix(suffix.size());
  return true;
}

// Whether an outline is the name with its arguments, after any objects and scopes.
bool is_call(std::string_view text, std::string_view name) {
  if (!cut_suffix(text, "()")) return false;
  cut_suffix(text, "<>");
  if (!cut_suffix(text, name)) return false;
  while (!text.empty()) {
    if (!cut_suffix(text, ".") && !cut_suffix(text, "->") && !cut_suffix(text, "::")) return false;
    while (cut_suffix(text, "()") || cut_suffix(text, "[]") || cut_suffix(text, "<>")) continue;
    while (!text.empty() && is_word(text.back())) text.remove_suffix(1);
  }
  return true;
}

}  // namespace

const CallTexts::File& CallTexts::read(const char* path) {
  auto [entry, fresh] = files_.try_emplace(path);
  auto& [text, lines] = entry->second;
  struct stat status;
  if (!fresh || stat(path, &status) || status.st_size > kLargestFile) return entry->second;
  text = read_file(path);
  lines.push_back(text.substr(0, 3) == "\xEF\xBB\xBF" ? 3 : 0);
  for (size_t end = 0; (end = text.find('\n', end)) != text.npos;) lines.push_back(++end);
  return entry->second;
}

std::optional<CallTexts::Range> CallTexts::find(gimple* stmt, location_t where) {
  tree callee = is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : nullptr;
  // After #line, and in preprocessed source, the file that is named is not the one that was read.
  if (!callee || !DECL_NAME(callee) || in_lto_p || line_table->seen_line_directive) return {};
  source_range ends = get_range_from_loc(line_table, where);
  // A macro's argument is written at its use, but a change there may change other code too.
  for (location_t point : {get_pure_location(where), ends.m_start, ends.m_finish})
    if (point <= BUILTINS_LOCATION || from_macro_expansion_at(point)) return {};
  Range range{expand_location(ends.m_start), expand_location(ends.m_finish)};
  auto& [start, end] = range;
  if (start.sysp || !start.file || start.file != end.file || !start.line || !start.column)
    return {};
  auto& [text, lines] = read(start.file);
  if (end.line < start.line || size_t(end.line) > lines.size()) return {};
  size_t from = lines[start.line - 1] + start.column - 1, to = lines[end.line - 1] + end.column;
  if (to <= from || to > text.size() || to - from > kLongestCall || text[to - 1] != ')' ||
      ISSPACE(text[from]) || (from > 0 && is_word(text[from - 1]) && is_word(text[from])))
    return {};
  std::string_view name = IDENTIFIER_POINTER(DECL_NAME(callee));
  if (!is_call(outline(std::string_view(text).substr(from, to - from)), name)) return {};
  return range;
}

}  // namespace gimbal
