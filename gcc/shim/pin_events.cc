// The conversation while a hook fires, as internal/link/pin.proto lays it out.
#include "names.h"
#include "patch.h"
#include "pin_hooks.h"
#include "pin_snapshot.h"
#include "session.h"

namespace gimbal::pin {
namespace {

void relay(std::string_view printed) { fwrite(printed.data(), 1, printed.size(), stderr); }

std::string_view file_of(tree decl) {
  const char* file = DECL_SOURCE_FILE(decl);
  return file ? file : "";
}

bool has_current_function(const Hook& hook) {
  using namespace lk::PinHook;
  return !hook.anchor.empty() || hook.point == kBEFORE_ALL_PASSES ||
         hook.point == kAFTER_ALL_PASSES;
}

// Why a hook cannot change a function, or nothing.
std::string_view why_frozen(const Hook& hook, function* fn) {
  using namespace lk::PinHook;
  if (!is_ready(fn) && hook.point == kBEFORE_EARLY_PASSES)
    return "it is not in SSA form yet, as at the first firing of point 6; edit it at point 7";
  if (!is_ready(fn) || hook.point == kAFTER_ALL_PASSES) return "it is not in SSA form here";
  if (has_current_function(hook)) return fn == cfun ? "" : "the hook fired for another function";
  bool early = hook.point == kBEFORE_EARLY_PASSES || hook.point == kAFTER_EARLY_PASSES;
  return early && !in_lto_p && !symtab->global_info_ready
             ? ""
             : "GCC's plans for inlining rest on its body here";
}

// lto1 reads a body only when it comes to compile it.
function* body_of(cgraph_node* node) {
  if (in_lto_p && node->has_gimple_body_p() && !node->clone_of && node->lto_file_data)
    node->get_untransformed_body();
  return DECL_STRUCT_FUNCTION(node->decl);
}

}  // namespace

void Hooks::fire(unsigned index, void* data) {
  if (seen_error() || shutting_down_) return;
  Link& link = session_.link_;
  link.send(lk::ToEngine::f_pin_event, event(index, data));
  std::string message;
  unsigned kind;
  while ((kind = link.receive(message)) == lk::ToShim::f_pin_query)
    link.send(lk::ToEngine::f_pin_answer, answer(read_query(Reader(message)), hooks_[index]));
  if (kind != lk::ToShim::f_pin_resume) protocol_error("it came out of turn");
  resume(Reader(message), hooks_[index]);
  snapshots_.clear();
  view_.forget();
  registry_.end_event();
  if (!shutting_down_ || hooks_[index].point == lk::PinHook::kCOMPILE_END) return;
  session_.finish();
  exit(seen_error() ? FATAL_EXIT_CODE : SUCCESS_EXIT_CODE);
}

std::string Hooks::event(unsigned index, void* data) {
  using namespace lk::PinEvent;
  Hook& hook = hooks_[index];
  std::string message;
  Writer out(message);
  put(out, f_hook, index);
  put(out, f_lto, in_lto_p);
  put(out, f_whole_program, flag_whole_program);
  if (hook.point == lk::PinHook::kINCLUDE_FILE)
    put(out, f_file, static_cast<const char*>(data));
  else
    put(out, f_data, registry_.id(Registry::kValue, data));
  if (has_current_function(hook)) {
    Id number = session_.function_id(cfun->decl);
    hook.reached.resize(session_.functions_.size());
    hook.reached[number - 1] = true;
    put(out, f_function, registry_.id(Registry::kFunction, cfun->decl));
    put(out, f_number, number);
    put(out, f_name, scoped_name(cfun->decl));
    put(out, f_file, file_of(cfun->decl));
  }
  return message;
}

std::string Hooks::answer(const Query& query, const Hook& hook) {
  relay(query.printed);
  if (query.afresh) view_.forget();
  std::string message;
  Writer out(message);
  put(out, lk::PinAnswer::f_refusal, answer(query, hook, out));
  return message + view_.take_news();
}

std::string Hooks::answer(const Query& query, const Hook& hook, Writer& out) {
  using namespace lk::PinQuery;
  if (query.kind == kCALL_GRAPH) return put_call_graph(out), "";
  if (query.kind >= kMAKE_FIELD) return build_record(query, registry_, view_, out);
  if (query.kind != kFUNCTION && query.kind != kSNAPSHOT)
    return inspect(query, registry_, view_, out);

  tree decl = registry_.find_tree(Registry::kFunction, query.a);
  function* fn = decl ? DECL_STRUCT_FUNCTION(decl) : nullptr;
  if (!fn) return no_such("function", query.a);
  std::string_view frozen = why_frozen(hook, fn);
  if (query.kind == kSNAPSHOT) {
    if (!frozen.empty()) return std::string(frozen);
    InFunction scope(fn);
    Writer message(out, lk::PinAnswer::f_snapshot);
    put_snapshot(message, query, registry_, *session_.tables_, snapshots_[query.a] = {});
    return {};
  }
  put(out, lk::PinAnswer::f_file, file_of(decl));
  Writer message(out, lk::PinAnswer::f_function);
  put(message, lk::PinFunction::f_id, query.a);
  put(message, lk::PinFunction::f_number, session_.function_id(decl));
  put(message, lk::PinFunction::f_name, scoped_name(decl));
  put(message, lk::PinFunction::f_frozen, frozen);
  view_.put_function(message, fn);
  return {};
}

void Hooks::put_call_graph(Writer& out) {
  using namespace lk::PinNode;
  cgraph_node* node;
  FOR_EACH_FUNCTION (node) {
    Writer message(out, lk::PinAnswer::f_nodes);
    put(message, f_id, registry_.id(Registry::kNode, node));
    if (body_of(node)) put(message, f_function, registry_.id(Registry::kFunction, node->decl));
    put(message, f_order, node->order);
    put(message, f_definition, node->definition);
    put(message, f_real, node->real_symbol_p());
    put(message, f_name, scoped_name(node->decl));
  }
}

void Hooks::resume(Reader in, const Hook& hook) {
  while (in.next()) switch (in.tag()) {
      case lk::PinResume::f_printed: relay(in.get_bytes()); break;
      case lk::PinResume::f_shut_down: shutting_down_ = in.get_bool(); break;
      case lk::PinResume::f_patches: {
        Reader patch = in.get_message();
        auto taken = snapshots_.find(patch.next(lk::PinPatch::f_function) ? patch.get_uint64() : 0);
        if (taken == snapshots_.end() || !patch.next(lk::PinPatch::f_patch))
          protocol_error("a patch is of no snapshot");
        InFunction scope(taken->second.fn);
        std::string refusal = apply_patch(read_patch(patch.get_message()), taken->second,
                                          *session_.tables_, session_.symbols_);
        if (!refusal.empty()) {
          error_at(DECL_SOURCE_LOCATION(cfun->decl), "gimbal: %s cannot change %qs: %s",
                   hook.label.c_str(), scoped_name(cfun->decl).c_str(), refusal.c_str());
          session_.link_.give_up();
        }
        session_.patched_ = true;
        break;
      }
      default: in.skip();
    }
  if (!snapshots_.empty()) session_.protect_registers();
}

}  // namespace gimbal::pin
