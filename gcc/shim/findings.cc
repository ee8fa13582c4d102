#include "findings.h"

namespace gimbal {
namespace {

struct Finding {
  unsigned severity = 0;
  std::string text;
  tree function = nullptr;
  location_t where = UNKNOWN_LOCATION;
};

Finding read_finding(Reader in, const std::vector<std::vector<Sites>>& sites) {
  Finding finding;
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

// Prints a warning whatever -w, -Werror and system headers say.
void print_notice(const Finding& finding) {
#if GCCPLUGIN_VERSION_MAJOR >= 14
  bool inhibit = std::exchange(global_dc->m_inhibit_warnings, false);
  bool system = std::exchange(global_dc->m_warn_system_headers, true);
  bool as_error = global_dc->warning_as_error_requested_p();
  global_dc->set_warning_as_error_requested(false);
  warning_at(finding.where, 0, "%s", finding.text.c_str());
  global_dc->set_warning_as_error_requested(as_error);
  global_dc->m_warn_system_headers = system;
  global_dc->m_inhibit_warnings = inhibit;
#else
  bool inhibit = std::exchange(global_dc->dc_inhibit_warnings, false);
  bool system = std::exchange(global_dc->dc_warn_system_headers, true);
  bool as_error = std::exchange(global_dc->warning_as_error_requested, false);
  warning_at(finding.where, 0, "%s", finding.text.c_str());
  global_dc->warning_as_error_requested = as_error;
  global_dc->dc_warn_system_headers = system;
  global_dc->dc_inhibit_warnings = inhibit;
#endif
}

}  // namespace

void print_verdict(Reader verdict, const std::vector<std::vector<Sites>>& sites) {
  std::vector<Finding> findings;
  while (verdict.next(lk::Verdict::f_diagnostics))
    findings.push_back(read_finding(verdict.get_message(), sites));
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return source_order(a) < source_order(b);
  });
  for (const Finding& finding : findings) {
    const char* text = finding.text.c_str();
    current_function_decl = finding.function;  // for "In function ..."
    switch (finding.severity) {
      case lk::Diagnostic::kWARNING: warning_at(finding.where, 0, "%s", text); break;
      case lk::Diagnostic::kNOTE: inform(finding.where, "%s", text); break;
      case lk::Diagnostic::kNOTICE: print_notice(finding); break;
      default: error_at(finding.where, "%s", text);
    }
  }
  current_function_decl = nullptr;
}

}  // namespace gimbal
