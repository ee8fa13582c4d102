// The questions of passes. To whatever GCC's alias oracle cannot be asked, the answer is the safe
// one: yes.
#include "abi.h"
#include "model.h"
#include "snapshot.h"

namespace gimbal {
namespace {

tree data_place(const Snapshot& snapshot, Id id) {
  if (id == 0 || id > snapshot.values.size()) return nullptr;
  tree place = snapshot.values[id - 1];
  if (!is_place(place) || TREE_CODE(place) == WITH_SIZE_EXPR || is_gimple_reg(place))
    return nullptr;
  return TREE_CODE(place) == FUNCTION_DECL || TREE_CODE(place) == LABEL_DECL ? nullptr : place;
}

bool ask_oracle(const Snapshot& snapshot, unsigned kind, Id a, Id b) {
  using namespace pb::Question;
  tree place = data_place(snapshot, b);
  if (!place) return true;
  if (kind == kMAY_ALIAS) {
    tree other = data_place(snapshot, a);
    return !other || refs_may_alias_p(other, place);
  }
  if (a == 0 || a > snapshot.stmts.size()) return true;
  gimple* stmt = snapshot.stmts[a - 1];
  if (kind == kMAY_WRITE) return gimple_vdef(stmt) && stmt_may_clobber_ref_p(stmt, place);
  if (kind == kMAY_READ) return gimple_vuse(stmt) && ref_maybe_used_by_stmt_p(stmt, place);
  return true;
}

}  // namespace

std::string answer(const std::vector<Snapshot>& snapshots, const Tables& tables,
                   const Detours& detours, Reader query) {
  std::vector<int64_t> answers;
  std::string bytes;
  Writer out(bytes);
  Id passings = 0, names = 0, lives = 0;
  while (query.next(pb::Query::f_questions)) {
    unsigned kind = 0, a = 0, b = 0, function = 0;
    for (Reader in = query.get_message(); in.next();) switch (in.tag()) {
        case pb::Question::f_kind: kind = in.get_uint32(); break;
        case pb::Question::f_a: a = in.get_uint32(); break;
        case pb::Question::f_b: b = in.get_uint32(); break;
        case pb::Question::f_function: function = in.get_uint32(); break;
        default: in.skip();
      }
    const Snapshot& snapshot = snapshots.at(std::max(function, 1u) - 1);
    InFunction scope(snapshot.fn);
    switch (kind) {
      case pb::Question::kPASSING:
        put_passing(out);
        answers.push_back(++passings);
        break;
      case pb::Question::kMANGLED_NAME:
        out.add_bytes(pb::Answers::f_names, tables.mangled_names.of(tables.type(a)));
        answers.push_back(++names);
        break;
      case pb::Question::kLIVES:
        if (at_early()) put_lives(out, snapshot, detours);
        answers.push_back(at_early() ? ++lives : 0);
        break;
      default: answers.push_back(ask_oracle(snapshot, kind, a, b));
    }
  }
  out.add_packed_sint64(pb::Answers::f_values, answers.begin(), answers.end());
  return bytes;
}

}  // namespace gimbal
