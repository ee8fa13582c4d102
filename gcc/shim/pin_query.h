// A PinQuery, and the answers that need nothing of the session. Each returns why it is refused, or
// nothing.
#pragma once

#include "pin_view.h"

namespace gimbal::pin {

struct Query {
  unsigned kind = 0;
  Handle a = 0, b = 0;
  bool flag = false, afresh = false;
  std::string text, printed;
  Handles values, types;
};

Query read_query(Reader in);

// The kinds from DESCRIBE to DEBUG_BLOCK.
std::string inspect(const Query& query, Registry& registry, View& view, Writer& out);
// The kinds from MAKE_FIELD on.
std::string build_record(const Query& query, Registry& registry, View& view, Writer& out);

std::string no_such(const char* what, Handle id);

}  // namespace gimbal::pin
