// Each point reads only the variables that its lines name. Values on entry that a later line needs
// wait in the function's own variables, and copies of sequences in the runtime, until the exit.
#include "instrumenter/enforce/checks.h"

#include "abi/checks.h"
#include "base/files.h"
#include "base/text.h"
#include "instrumenter/enforce/check_reads.h"
#include "instrumenter/enforce/check_report.h"
#include "instrumenter/lower/exits.h"
#include "instrumenter/lower/guard.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

using llvm::Instruction;
using llvm::IRBuilder;
using llvm::Value;

/// For each column, whether more than its size is needed.
using Needs = std::map<size_t, bool>;

void add_needs(const Expr& expr, bool is_measured, Needs& needs) {
  if (expr->op == Op::variable) {
    needs[expr->column] |= !is_measured;
  }
  for (const Expr& operand : expr->operands) {
    add_needs(operand, expr->op == Op::size, needs);
  }
}

/// Runs `emit` with a builder at the end of a block of its own, just before `place`.
void emit_before(Instruction* place, llvm::function_ref<void(IRBuilder<>&)> emit) {
  llvm::BasicBlock* head = place->getParent();
  llvm::BasicBlock* tail = head->splitBasicBlock(place);
  head->getTerminator()->eraseFromParent();
  IRBuilder<> builder(head);
  if (llvm::DISubprogram* scope = head->getParent()->getSubprogram()) {
    builder.SetCurrentDebugLocation(llvm::DILocation::get(head->getContext(), 0, 0, scope));
  }
  emit(builder);
  builder.CreateBr(tail);
}

class CheckInserter {
public:
  CheckInserter(llvm::Function& function, const Plan& plan, const Settings& settings,
                Enforced& enforced, LinkedTypeTable& linked_types)
      : function_(function), module_(*function.getParent()), plan_(plan), settings_(settings),
        points_(make_points(plan.schema)) {
    if (enforced.checks_walks() && plan.work.is_announced()) {
      work_ = linked_types.describe(plan, printable(display_path(plan.schema.file)),
                                    printable(place_of(*points_[abi::exit_probe]).describe()));
    }
    for (const auto& point : points_) {
      Needs& needs = needs_.emplace_back();
      for (const DueLine& line : lines_.emplace_back(enforced.lines_at(point))) {
        add_needs(line.expr, false, needs);
      }
    }
    for (uint32_t probe = 0; probe < points_.size(); ++probe) {
      for (const auto& [column, with_elements] : Needs(needs_[probe])) {
        needs_mark_ = needs_mark_ || points_[probe]->variables[column].is_sequence();
        if (const std::optional<size_t> on_entry = entry_column(probe, column)) {
          needs_[abi::entry_probe][*on_entry] |= with_elements;
          kept_[*on_entry] = {};
        }
      }
    }
    for (size_t i = 0; i < objects_of(plan.schema).size(); ++i) {
      const ObjectUse& use = plan.schema.objects[i];
      if (const std::optional<size_t> address = points_[0]->find(use.address);
          address && enforced.has_lines_on(use.type)) {
        needs_[abi::entry_probe][*address] = needs_mark_ = true;
        claimed_[i] = {*address};
      }
    }
  }

  void insert(const Marked& marked, bool may_throw) {
    frame_.emplace(function_, marked, plan_);
    const std::vector<Instruction*> resumptions = frame_->resumptions();
    needs_mark_ = needs_mark_ || !resumptions.empty();
    if (!needs_mark_ && work_ == nullptr &&
        std::ranges::all_of(lines_, &std::vector<DueLine>::empty)) {
      return;
    }
    probes_pointer(module_); // so that the file starts the runtime
    function_.removeFnAttr(llvm::Attribute::Memory);
    function_.removeFnAttr(llvm::Attribute::WillReturn);
    const bool holds_types = work_ != nullptr && !plan_.work.holds.empty();
    if (may_throw && (needs_mark_ || holds_types || !lines_[abi::thrown_probe].empty())) {
      route_exceptions(function_, {});
    }
    const std::vector<Instruction*> exits =
        marked.outline->is_coroutine ? std::vector{marked.entry} : exits_of(function_);
    const auto inner = frame_->mark_sites();
    emit_before(marked.entry, [&](IRBuilder<>& builder) { check_entry(builder, marked.entry); });
    if (work_ != nullptr) {
      announce_work(marked.entry, abi::entry_probe);
    }
    for (Instruction* place : resumptions) {
      IRBuilder<> listening(when_recording(place));
      note_resumption(listening, *frame_);
      emit_before(place,
                  [&](IRBuilder<>& builder) { release(builder, "__tacit_resume", inner_mark_); });
    }
    for (const auto& [probe, place] : inner) {
      check_later(probe, place, inner_mark_);
    }
    for (Instruction* exit : exits) {
      if (holds_types) {
        announce_work(exit,
                      llvm::isa<llvm::ReturnInst>(exit) ? abi::exit_probe : abi::thrown_probe);
      }
      if (llvm::isa<llvm::CallInst>(exit)) {
        emit_before(
            exit, [&](IRBuilder<>& builder) { release(builder, "__tacit_release", outer_mark_); });
      } else {
        check_later(llvm::isa<llvm::ReturnInst>(exit) ? abi::exit_probe : abi::thrown_probe, exit,
                    outer_mark_);
      }
    }
  }

private:
  struct Claim {
    size_t address; ///< its column on entry
    llvm::AllocaInst* is_due = nullptr;
  };
  struct Kept {
    llvm::AllocaInst* value = nullptr;
    llvm::AllocaInst* present = nullptr;
  };

  /// Where a later point's column is on entry, if it is taken from there.
  [[nodiscard]] std::optional<size_t> entry_column(uint32_t probe, size_t column) const {
    const size_t own = plan_.schema.probes[probe].variables.size();
    return column >= own && column - own < points_[0]->variables.size()
               ? std::optional(column - own)
               : std::nullopt;
  }

  llvm::AllocaInst* keep(IRBuilder<>& builder, Value* value) {
    llvm::AllocaInst* variable = frame_->add_variable(value->getType());
    builder.CreateStore(value, variable);
    return variable;
  }

  static Value* recall(IRBuilder<>& builder, llvm::AllocaInst* variable) {
    return builder.CreateLoad(variable->getAllocatedType(), variable);
  }

  static void release(IRBuilder<>& builder, llvm::StringRef how, llvm::AllocaInst* mark) {
    if (mark != nullptr) {
      call_checker(builder, how, builder.getVoidTy(), {recall(builder, mark)});
    }
  }

  Operands read(IRBuilder<>& builder, uint32_t probe, const Instruction* place) {
    frame_->copy_roots(builder, probe, place);
    CheckReader reader(builder, *frame_, plan_, probe, settings_.max_elements);
    Operands operands;
    for (const auto& [column, with_elements] : needs_[probe]) {
      const Variable& variable = points_[probe]->variables[column];
      Operand& operand = operands[column];
      if (column == points_[probe]->site_column()) {
        operand = {builder.CreateZExt(frame_->load_site(builder), builder.getInt64Ty()),
                   builder.getTrue()};
      } else if (const std::optional<size_t> on_entry = entry_column(probe, column)) {
        operand = {recall(builder, kept_[*on_entry].value),
                   recall(builder, kept_[*on_entry].present)};
      } else {
        operand = reader.read(column, with_elements);
      }
      operand.bits = variable.kind == Kind::real ? 64 : 8 * variable.width + 1;
    }
    return operands;
  }

  void check_entry(IRBuilder<>& builder, const Instruction* place) {
    const auto take_mark = [&] {
      return needs_mark_
                 ? keep(builder, call_checker(builder, "__tacit_mark", builder.getInt64Ty(), {}))
                 : nullptr;
    };
    outer_mark_ = take_mark();
    const Operands operands = read(builder, abi::entry_probe, place);
    for (auto& [column, kept] : kept_) {
      kept = {keep(builder, operands.at(column).value), keep(builder, operands.at(column).present)};
    }
    for (auto& [object, claim] : claimed_) {
      Value* type = builder.getInt64(encapsulation_of(plan_.schema, plan_.schema.objects[object]));
      Value* is_due =
          call_checker(builder, "__tacit_claim", builder.getInt8Ty(),
                       {recall(builder, outer_mark_), type, operands.at(claim.address).value});
      claim.is_due = keep(builder, builder.CreateIsNotNull(is_due));
    }
    check(builder, abi::entry_probe, operands);
    if (points_.size() > abi::first_inner_probe || function_.callsFunctionThatReturnsTwice()) {
      inner_mark_ = take_mark();
    }
  }

  void check_later(uint32_t probe, Instruction* place, llvm::AllocaInst* mark) {
    emit_before(place, [&](IRBuilder<>& builder) {
      if (!lines_[probe].empty()) {
        check(builder, probe, read(builder, probe, place));
      }
      release(builder, "__tacit_release", mark);
    });
  }

  void check(IRBuilder<>& builder, uint32_t probe, const Operands& operands) {
    for (const DueLine& line : lines_[probe]) {
      const auto claim = line.object ? claimed_.find(*line.object) : claimed_.end();
      emit_if(builder,
              claim == claimed_.end() ? builder.getTrue() : recall(builder, claim->second.is_due),
              /*is_rare=*/false, [&] {
                emit_if(builder, is_violated(builder, line.expr, operands), /*is_rare=*/true,
                        [&] { report(builder, *points_[probe], line, operands); });
              });
    }
  }

  Value* source_line(IRBuilder<>& builder, const Point& point) {
    Value* line = builder.getInt64(point.line);
    for (uint32_t site = 0; site < point.sites.size(); ++site) {
      line = builder.CreateSelect(
          builder.CreateICmpEQ(frame_->load_site(builder), builder.getInt32(site)),
          builder.getInt64(point.sites[site].line), line);
    }
    return line;
  }

  void report(IRBuilder<>& builder, const Point& point, const DueLine& line,
              const Operands& operands) {
    if (shown_values_ == nullptr) {
      shown_values_ = frame_->add_variable(shown_values_type(builder.getContext()));
    }
    call_reporter(builder, "__tacit_violated",
                  {prepare_report(builder, point, line, operands, shown_values_, settings_.goes_on),
                   source_line(builder, point), shown_values_},
                  settings_.goes_on);
  }

  /// At the entry, or at one of the exits.
  void announce_work(Instruction* place, uint32_t probe) {
    IRBuilder<> builder(when_recording(place));
    if (probe != abi::thrown_probe) {
      frame_->copy_roots(builder, probe, place);
    }
    const bool is_entry = probe == abi::entry_probe;
    call_runtime(
        builder, is_entry ? offsetof(abi::Probes, begin_work) : offsetof(abi::Probes, check_work),
        is_entry ? builder.getInt64Ty() : builder.getVoidTy(),
        {work_, frame_->at(builder, 0), builder.getInt64(probe == abi::thrown_probe ? 0 : 1)});
  }

  llvm::Function& function_;
  llvm::Module& module_;
  llvm::Constant* work_ = nullptr; ///< only if walks have lines to check
  const Plan& plan_;
  const Settings& settings_;
  std::vector<PointPtr> points_;
  std::vector<std::vector<DueLine>> lines_; ///< for each probe
  std::vector<Needs> needs_;
  std::map<size_t, Kept> kept_;     ///< by the column on entry
  std::map<size_t, Claim> claimed_; ///< by the object's number
  bool needs_mark_ = false;
  std::optional<ProbeFrame> frame_;
  llvm::AllocaInst* outer_mark_ = nullptr; ///< from before the entry's checks
  llvm::AllocaInst* inner_mark_ = nullptr; ///< from after them
  llvm::AllocaInst* shown_values_ = nullptr;
};

} // namespace

void insert_checks(llvm::Function& function, const Marked& marked, const Plan& plan,
                   const Settings& settings, Enforced& enforced, LinkedTypeTable& linked_types,
                   bool may_throw) {
  if (enforced.checks_walks()) {
    note_touches(function, plan.work, when_recording);
  }
  CheckInserter(function, plan, settings, enforced, linked_types).insert(marked, may_throw);
}

} // namespace tacit::instrumenter
