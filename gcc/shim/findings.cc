#include "findings.h"

namespace gimbal {
namespace {

struct Finding {
  unsigned severity = 0;
  std::string text;
  tree function = nullptr;
  location_t where = UNKNOWN_LOCATION;
  Reader message;  // the rest is read only to print it
};

Finding read_finding(Reader in, const std::vector<std::vector<Sites>>& sites) {
  Finding finding;
  finding.message = in;
  Id seq = 0, stmt = 0, member = 1;
  while (in.next()) switch (in.tag()) {
      case lk::Diagnostic::f_severity: finding.severity = in.get_uint32(); break;
      case lk::Diagnostic::f_seq: seq = in.get_uint32(); break;
      case lk::Diagnostic::f_stmt: stmt = in.get_uint32(); break;
      case lk::Diagnostic::f_member: member = in.get_uint32(); break;
      case lk::Diagnostic::f_text: finding.text = in.get_string(); break;
      default: in.skip();
    }
  if (seq == 0 || seq > sites.size() || member - 1 >= sites[seq - 1].size()) return finding;
  const Sites& site = sites[seq - 1][member - 1];
  finding.function = site.function;
  location_t where = stmt && stmt <= site.stmts.size() ? site.stmts[stmt - 1] : UNKNOWN_LOCATION;
  if (LOCATION_LOCUS(where) <= BUILTINS_LOCATION) where = DECL_SOURCE_LOCATION(site.function);
  finding.where = expansion_point_location_if_in_system_header(set_block(where, nullptr));
  return finding;
}

// Locations rise as the source is read, except in lto1, which never read it. What is about the
// whole unit comes last.
auto source_order(const Finding& finding) {
  expanded_location place = expand_location(finding.where);
  location_t read_at = in_lto_p ? 0 : get_pure_location(expansion_point_location(finding.where));
  return std::tuple(!finding.function, read_at, std::string_view(place.file ? place.file : ""),
                    place.line, place.column);
}

// GCC cannot look a location up by line and column, so this adds a line map for it, as lto1 does.
location_t new_location(const char* file, unsigned line, unsigned column) {
  linemap_add(line_table, LC_ENTER, false, file, line);
  linemap_line_start(line_table, line, column + 1);
  location_t where = linemap_position_for_column(line_table, column);
  linemap_add(line_table, LC_LEAVE, false, nullptr, 0);
  return where;
}

struct Range {
  const char* file = "";
  unsigned line = 0, column = 0, end_line = 0, end_column = 0;

  explicit Range(Reader in) {
    using namespace lk::Range;
    while (in.next()) switch (in.tag()) {
        case f_file: file = known_name(in.get_string()); break;
        case f_line: line = in.get_uint32(); break;
        case f_column: column = in.get_uint32(); break;
        case f_end_line: end_line = in.get_uint32(); break;
        case f_end_column: end_column = in.get_uint32(); break;
        default: in.skip();
      }
  }

  location_t location() const {
    location_t start = new_location(file, line, column);
    if (!column || end_column < 2 || std::pair(end_line, end_column) <= std::pair(line, column))
      return start;
    return make_location(start, start, new_location(file, end_line, end_column - 1));
  }

  // GCC tells files apart by the addresses of their names.
  static const char* known_name(const std::string& name) {
    for (auto n = LINEMAPS_ORDINARY_USED(line_table); n-- > 0;)
      if (const char* file = LINEMAPS_ORDINARY_MAP_AT(line_table, n)->to_file; file && name == file)
        return file;
    return xstrdup(name.c_str());
  }
};

// GCC drops all of a note's hints if one of them spans several lines.
void add_hint(rich_location& place, Reader in) {
  std::optional<Range> at;
  std::string text;
  while (in.next()) switch (in.tag()) {
      case lk::Hint::f_at: at.emplace(in.get_message()); break;
      case lk::Hint::f_text: text = in.get_string(); break;
      default: in.skip();
    }
  if (!at) return;
  if (at->line == at->end_line && at->column == at->end_column)
    place.add_fixit_insert_before(at->location(), text.c_str());
  else
    place.add_fixit_replace(get_range_from_loc(line_table, at->location()), text.c_str());
}

location_t place_of(Reader in, unsigned field, location_t otherwise) {
  return in.next(field) ? Range(in.get_message()).location() : otherwise;
}

void print_remark(Reader remark, location_t otherwise) {
  using namespace lk::Remark;
  rich_location place(line_table, place_of(remark, f_at, otherwise));
  for (Reader in = remark; in.next(f_hints);) add_hint(place, in.get_message());
  inform(&place, "%s", remark.next(f_text) ? remark.get_string().c_str() : "");
}

// The engine has left out what a system header hides. A notice also ignores -w and -Werror.
bool print_warning(rich_location& place, const char* text, bool notice) {
#if GCCPLUGIN_VERSION_MAJOR >= 14
  bool &inhibit = global_dc->m_inhibit_warnings, &system = global_dc->m_warn_system_headers;
  bool as_error = global_dc->warning_as_error_requested_p();
  auto set_as_error = [](bool on) { global_dc->set_warning_as_error_requested(on); };
#else
  bool &inhibit = global_dc->dc_inhibit_warnings, &system = global_dc->dc_warn_system_headers;
  bool as_error = global_dc->warning_as_error_requested;
  auto set_as_error = [](bool on) { global_dc->warning_as_error_requested = on; };
#endif
  auto before = std::pair(std::exchange(inhibit, inhibit && !notice), std::exchange(system, true));
  set_as_error(as_error && !notice);
  bool printed = warning_at(&place, 0, "%s", text);
  set_as_error(as_error);
  std::tie(inhibit, system) = before;
  return printed;
}

void print(const Finding& finding) {
  using namespace lk::Diagnostic;
  auto_diagnostic_group group;
  rich_location place(line_table, place_of(finding.message, f_at, finding.where));
  const char* text = finding.text.c_str();
  current_function_decl = finding.function;  // for "In function ..."
  if (finding.severity == kNOTE)
    inform(&place, "%s", text);
  else if (finding.severity == kERROR)
    error_at(&place, "%s", text);
  else if (!print_warning(place, text, finding.severity == kNOTICE))
    return;
  for (Reader in = finding.message; in.next(f_remarks);)
    print_remark(in.get_message(), place.get_loc());
}

}  // namespace

void print_verdict(Reader verdict, const std::vector<std::vector<Sites>>& sites) {
  std::vector<Finding> findings;
  while (verdict.next(lk::Verdict::f_diagnostics))
    findings.push_back(read_finding(verdict.get_message(), sites));
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return source_order(a) < source_order(b);
  });
  for (const Finding& finding : findings) print(finding);
  current_function_decl = nullptr;
}

}  // namespace gimbal
