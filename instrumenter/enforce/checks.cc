// Each point reads only the variables that its lines name, and only once it is known that those
// lines apply and their premise is met. Values on entry that a later line needs are kept until the
// exit: scalars in the function's own variables, and copies of sequences in the runtime.
#include "instrumenter/enforce/checks.h"

#include "abi/checks.h"
#include "base/files.h"
#include "base/text.h"
#include "instrumenter/enforce/check_reads.h"
#include "instrumenter/enforce/check_report.h"
#include "instrumenter/enforce/line_groups.h"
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

/// The thread's abi::Mark.
Value* mark_in_use(IRBuilder<>& builder) {
  auto* mark =
      llvm::cast<llvm::GlobalVariable>(builder.GetInsertBlock()->getModule()->getOrInsertGlobal(
          abi::mark_symbol, builder.getInt64Ty()));
  mark->setThreadLocalMode(llvm::GlobalValue::InitialExecTLSModel);
  return builder.CreateThreadLocalAddress(mark);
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
                EnforcedSpec& enforced, LinkedTypeTable& linked_types, bool is_pure)
      : function_(function), module_(*function.getParent()), plan_(plan), settings_(settings),
        points_(make_points(plan.schema)) {
    if (enforced.checks_walks() && plan.work.is_announced()) {
      work_ = linked_types.describe(plan, printable(display_path(plan.schema.file)),
                                    printable(place_of(*points_[abi::exit_probe]).describe()));
    }
    for (const auto& point : points_) {
      Needs& needs = needs_.emplace_back();
      std::vector<CheckedLine>& lines = lines_.emplace_back(enforced.lines_at(point));
      if (is_pure && point->kind == PointKind::exit) {
        std::erase_if(lines, [&](const CheckedLine& line) {
          return is_settled_on_entry(line, lines_[abi::entry_probe]);
        });
      }
      for (const CheckedLine& line : lines) {
        add_needs(line.expr, needs);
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
        std::ranges::all_of(lines_, &std::vector<CheckedLine>::empty)) {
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
      emit_before(place, [&](IRBuilder<>& builder) {
        call_checker(builder, "__tacit_resume", builder.getVoidTy(),
                     {recall(builder, inner_mark_)});
      });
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
        emit_before(exit, [&](IRBuilder<>& builder) { release(builder, outer_mark_); });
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
  /// What has been read on every path to some place among one point's checks.
  struct Scope {
    uint32_t probe;
    CheckReader reader;
    Operands operands;
  };
  /// A sequence is read at most once at a point, by the first line that needs it.
  struct SequenceSlot {
    llvm::AllocaInst* sequence = nullptr;
    llvm::AllocaInst* is_read = nullptr;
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

  static void release(IRBuilder<>& builder, llvm::AllocaInst* mark) {
    if (mark != nullptr) {
      unchecked(builder.CreateStore(recall(builder, mark), mark_in_use(builder)));
    }
  }

  Scope begin_point(IRBuilder<>& builder, uint32_t probe, const Instruction* place) {
    frame_->copy_roots(builder, probe, place);
    for (const auto& [column, with_elements] : needs_[probe]) {
      if (points_[probe]->variables[column].is_sequence() && !entry_column(probe, column)) {
        SequenceSlot& slot = slots_[{probe, column}];
        if (slot.sequence == nullptr) {
          slot = {frame_->add_variable(llvm::ArrayType::get(
                      builder.getInt64Ty(), sizeof(abi::Sequence) / sizeof(uint64_t))),
                  frame_->add_variable(builder.getInt1Ty())};
        }
        builder.CreateStore(builder.getFalse(), slot.is_read);
      }
    }
    return {probe, CheckReader(builder, *frame_, plan_, probe, settings_.max_elements)};
  }

  Operand read_sequence(IRBuilder<>& builder, const Scope& scope, size_t column) {
    const SequenceSlot& slot = slots_.at({scope.probe, column});
    const SequenceUse use{.has_elements = needs_[scope.probe].at(column),
                          .is_kept = scope.probe == abi::entry_probe && kept_.contains(column)};
    emit_if(builder, builder.CreateNot(recall(builder, slot.is_read)), /*is_rare=*/false, [&] {
      CheckReader(scope.reader).read_sequence(column, use, slot.sequence);
      builder.CreateStore(builder.getTrue(), slot.is_read);
    });
    return {slot.sequence, has_size(builder, slot.sequence)};
  }

  const Operand& read(IRBuilder<>& builder, Scope& scope, size_t column) {
    if (const auto found = scope.operands.find(column); found != scope.operands.end()) {
      return found->second;
    }
    const Variable& variable = points_[scope.probe]->variables[column];
    Operand& operand = scope.operands[column];
    if (column == points_[scope.probe]->site_column()) {
      operand = {builder.CreateZExt(frame_->load_site(builder), builder.getInt64Ty()),
                 builder.getTrue()};
    } else if (const std::optional<size_t> on_entry = entry_column(scope.probe, column)) {
      operand = {recall(builder, kept_[*on_entry].value),
                 recall(builder, kept_[*on_entry].present)};
    } else if (variable.is_sequence()) {
      scope.reader.follow_pointers_to(column);
      operand = read_sequence(builder, scope, column);
    } else {
      operand = scope.reader.read_scalar(column);
    }
    operand.bits = variable.kind == Kind::real ? 64 : 8 * variable.width + 1;
    operand.elements = {encoding_of(variable), std::max<uint8_t>(variable.width, 1)};
    return operand;
  }

  const Operands& read(IRBuilder<>& builder, Scope& scope, const Expr& expr) {
    for (const auto& [column, with_elements] : needs_of(expr)) {
      read(builder, scope, column);
    }
    return scope.operands;
  }

  void check_entry(IRBuilder<>& builder, const Instruction* place) {
    const auto take_mark = [&] {
      return needs_mark_
                 ? keep(builder,
                        unchecked(builder.CreateLoad(builder.getInt64Ty(), mark_in_use(builder))))
                 : nullptr;
    };
    outer_mark_ = take_mark();
    Scope scope = begin_point(builder, abi::entry_probe, place);
    for (auto& [column, kept] : kept_) {
      const Operand& operand = read(builder, scope, column);
      kept = {keep(builder, operand.value), keep(builder, operand.present)};
    }
    for (auto& [object, claim] : claimed_) {
      Value* type = builder.getInt64(encapsulation_of(plan_.schema, plan_.schema.objects[object]));
      Value* address = read(builder, scope, claim.address).value;
      Value* is_due = call_checker(builder, "__tacit_claim", builder.getInt8Ty(),
                                   {recall(builder, outer_mark_), type, address});
      claim.is_due = keep(builder, builder.CreateIsNotNull(is_due));
    }
    check(builder, scope);
    if (points_.size() > abi::first_inner_probe || function_.callsFunctionThatReturnsTwice()) {
      inner_mark_ = take_mark();
    }
  }

  void check_later(uint32_t probe, Instruction* place, llvm::AllocaInst* mark) {
    emit_before(place, [&](IRBuilder<>& builder) {
      if (!lines_[probe].empty()) {
        Scope scope = begin_point(builder, probe, place);
        check(builder, scope);
      }
      release(builder, mark);
    });
  }

  void check(IRBuilder<>& builder, Scope& scope) {
    for (const Lines lines : group_by_object(lines_[scope.probe])) {
      const auto claim = lines[0].object ? claimed_.find(*lines[0].object) : claimed_.end();
      if (claim == claimed_.end()) {
        check_due(builder, scope, lines);
        continue;
      }
      emit_if(builder, recall(builder, claim->second.is_due), /*is_rare=*/false, [&] {
        Scope inner = scope;
        check_due(builder, inner, lines);
      });
    }
  }

  void check_due(IRBuilder<>& builder, Scope& scope, Lines due) {
    for (const Lines lines : group_by_premise(due)) {
      const Expr premise = premise_of(lines[0].expr);
      if (premise == nullptr) {
        check_claim(builder, scope, lines[0], lines[0].expr);
        continue;
      }
      emit_if(builder, is_met(builder, premise, read(builder, scope, premise)), /*is_rare=*/false,
              [&] {
                Scope inner = scope;
                for (const CheckedLine& line : lines) {
                  check_claim(builder, inner, line, line.expr->operands[1]);
                }
              });
    }
  }

  void check_claim(IRBuilder<>& builder, Scope& scope, const CheckedLine& line, const Expr& claim) {
    emit_if(builder, is_violated(builder, claim, read(builder, scope, claim)), /*is_rare=*/true,
            [&] { report(builder, *points_[scope.probe], line, scope.operands); });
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

  void report(IRBuilder<>& builder, const Point& point, const CheckedLine& line,
              const Operands& operands) {
    if (shown_values_ == nullptr) {
      shown_values_ = frame_->add_variable(shown_values_type(builder.getContext()));
    }
    call_reporter(builder, "__tacit_violated",
                  {prepare_report(builder, point, line, operands, shown_values_,
                                  settings_.continues_after_violation),
                   source_line(builder, point), shown_values_},
                  settings_.continues_after_violation);
  }

  /// At the entry, or at one of the exits.
  void announce_work(Instruction* place, uint32_t probe) {
    IRBuilder<> builder(when_recording(place));
    if (probe != abi::thrown_probe) {
      frame_->copy_roots(builder, probe, place);
    }
    if (probe == abi::entry_probe) {
      call_runtime(builder, offsetof(abi::Probes, begin_work), builder.getVoidTy(),
                   {work_, frame_->at(builder, 0)});
    } else {
      call_runtime(
          builder, offsetof(abi::Probes, check_work), builder.getVoidTy(),
          {work_, frame_->at(builder, 0), builder.getInt64(probe == abi::thrown_probe ? 0 : 1)});
    }
  }

  llvm::Function& function_;
  llvm::Module& module_;
  llvm::Constant* work_ = nullptr; ///< only if walks have lines to check
  const Plan& plan_;
  const Settings& settings_;
  std::vector<PointPtr> points_;
  std::vector<std::vector<CheckedLine>> lines_; ///< for each probe
  std::vector<Needs> needs_;
  std::map<size_t, Kept> kept_;                               ///< by the column on entry
  std::map<size_t, Claim> claimed_;                           ///< by the object's number
  std::map<std::pair<uint32_t, size_t>, SequenceSlot> slots_; ///< by probe and column
  bool needs_mark_ = false;
  std::optional<ProbeFrame> frame_;
  llvm::AllocaInst* outer_mark_ = nullptr; ///< from before the entry's checks
  llvm::AllocaInst* inner_mark_ = nullptr; ///< from after them
  llvm::AllocaInst* shown_values_ = nullptr;
};

} // namespace

void insert_checks(llvm::Function& function, const Marked& marked, const Plan& plan,
                   const Settings& settings, EnforcedSpec& enforced, LinkedTypeTable& linked_types,
                   bool may_throw, bool is_pure) {
  if (enforced.checks_walks()) {
    note_touches(function, plan.work, when_recording);
  }
  CheckInserter(function, plan, settings, enforced, linked_types, is_pure)
      .insert(marked, may_throw);
}

} // namespace tacit::instrumenter
