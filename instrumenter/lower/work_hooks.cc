#include "instrumenter/lower/work_hooks.h"

#include "instrumenter/lower/guard.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

using namespace llvm;

namespace {

/// Of values without pointers or padding.
template <typename T>
Constant* bytes_constant(LLVMContext& context, std::span<const T> values) {
  static_assert(std::has_unique_object_representations_v<T>);
  return ConstantDataArray::getString(
      context, {reinterpret_cast<const char*>(values.data()), values.size_bytes()},
      /*AddNull=*/false);
}

/// The IR no longer says which struct a field is in, but a wrong guess only makes a walk longer.
bool may_select_link(const GetElementPtrInst& address, const WorkPlan& work) {
  const DataLayout& layout = address.getModule()->getDataLayout();
  APInt offset(layout.getIndexTypeSizeInBits(address.getType()), 0);
  return address.getSourceElementType()->isStructTy() && address.getNumIndices() == 2 &&
         address.getAddressSpace() == 0 && !isa<AllocaInst>(address.getPointerOperand()) &&
         address.accumulateConstantOffset(layout, offset) &&
         work.link_offsets.contains(static_cast<uint32_t>(offset.getZExtValue()));
}

} // namespace

Constant* LinkedTypeTable::or_null(Constant* pointer) {
  return pointer != nullptr
             ? pointer
             : ConstantPointerNull::get(PointerType::getUnqual(module_.getContext()));
}

Constant* LinkedTypeTable::text(const std::string& contents) {
  Constant*& known = texts_[contents];
  if (known == nullptr) {
    known = add_global(module_, ConstantDataArray::getString(module_.getContext(), contents),
                       /*is_constant=*/true);
  }
  return known;
}

Constant* LinkedTypeTable::array(ArrayRef<Constant*> elements) {
  return or_null(elements.empty() ? nullptr
                                  : add_global(module_, ConstantStruct::getAnon(elements),
                                               /*is_constant=*/true));
}

Constant* LinkedTypeTable::describe(const LinkedType* type) {
  if (const auto known = types_.find(type); type == nullptr || known != types_.end()) {
    return or_null(type == nullptr ? nullptr : known->second);
  }
  LLVMContext& context = module_.getContext();
  IRBuilder<> builder(context);
  const SampleSink sink = make_sink_(*type);
  const auto with_fields = [&](Constant* fields, Constant* columns) {
    return ConstantStruct::getAnon({text(type->name), fields, columns, or_null(sink.description),
                                    or_null(sink.number), or_null(sink.check),
                                    builder.getInt32(type->fields.size()),
                                    builder.getInt32(sink.columns.size()),
                                    builder.getInt32(type->bytes), builder.getInt32(type->bit())});
  };
  Constant* columns = add_global(module_, bytes_constant<abi::Column>(context, sink.columns),
                                 /*is_constant=*/true);
  // Its fields may lead back to it.
  GlobalVariable* global = types_[type] =
      add_global(module_, with_fields(or_null(nullptr), columns), /*is_constant=*/true);
  std::vector<Constant*> fields;
  fields.reserve(type->fields.size());
  for (const LinkedType::Field& field : type->fields) {
    fields.push_back(
        ConstantStruct::getAnon({text(field.name), describe(field.target),
                                 bytes_constant<abi::FieldLayout>(context, {&field.layout, 1})}));
  }
  global->setInitializer(with_fields(array(fields), columns));
  return global;
}

Constant* LinkedTypeTable::describe(const Plan& plan, const std::string& file,
                                    const std::string& place) {
  LLVMContext& context = module_.getContext();
  IRBuilder<> builder(context);
  std::vector<Constant*> anchors;
  std::vector<Constant*> types;
  for (const WorkPlan::Anchor& anchor : plan.work.anchors) {
    anchors.push_back(ConstantStruct::getAnon(
        {text(anchor.name), text(anchor.prefix), describe(anchor.type),
         builder.getInt32(anchor.offset), builder.getInt8(anchor.indirections),
         builder.getInt8(anchor.is_copy ? 1 : 0), builder.getInt8(anchor.is_argument ? 1 : 0)}));
    for (const LinkedType* type : anchor.type->reachable()) {
      if (Constant* described = describe(type); !is_contained(types, described)) {
        types.push_back(described);
      }
    }
  }
  const std::array sets{plan.work.holds, plan.work.writes};
  return add_global(module_,
                    ConstantStruct::getAnon(
                        {bytes_constant<abi::TypeSet>(context, sets), array(anchors), array(types),
                         text(file), text(place), builder.getInt32(plan.schema.probes[0].line),
                         builder.getInt16(anchors.size()), builder.getInt16(types.size())}),
                    /*is_constant=*/true);
}

void note_resumption(IRBuilder<>& builder, const ProbeFrame& frame) {
  call_runtime(builder, offsetof(abi::Probes, begin_work), builder.getVoidTy(),
               {ConstantPointerNull::get(builder.getPtrTy()), frame.at(builder, 0)});
}

void note_touches(Function& function, const WorkPlan& work,
                  function_ref<Instruction*(Instruction*)> guard) {
  std::vector<GetElementPtrInst*> links;
  for (Instruction& instruction : instructions(function)) {
    if (auto* address = dyn_cast<GetElementPtrInst>(&instruction);
        address != nullptr && may_select_link(*address, work)) {
      links.push_back(address);
    }
  }
  for (GetElementPtrInst* link : links) {
    IRBuilder<> builder(guard(link));
    // The link may be in a struct within the object.
    Value* inner = link->getPointerOperand();
    Value* outer = inner->stripInBoundsConstantOffsets();
    call_runtime(builder, offsetof(abi::Probes, touch), builder.getVoidTy(), inner);
    if (outer != inner && outer->getType() == inner->getType()) {
      call_runtime(builder, offsetof(abi::Probes, touch), builder.getVoidTy(), outer);
    }
  }
}

} // namespace tacit::instrumenter
