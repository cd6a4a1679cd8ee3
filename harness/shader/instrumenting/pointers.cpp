#include "shader/instrumenting/pointers.hpp"

namespace pyro::shader {
namespace {

// Where shared memory states no layout, it is taken to have no padding.
Id emitBytesOf(Editor& editor, Id typeId) {
  if (const auto bytes = bytesOfType(editor, typeId)) return editor.constant(*bytes);
  const Instruction& type = editor[typeId];
  if (type.is(spv::OpTypeArray))
    return editor.times(emitBytesOf(editor, type.operands[0]), editor.asWord(type.operands[1]));
  Id sum = editor.constant(0);
  for (const Id member : type.operands) sum = editor.plus(sum, emitBytesOf(editor, member));
  return sum;
}

// Follows a pointer's indices one by one.
class Walk {
 public:
  Walk(Editor& editor, Id type, bool wantsOffset)
      : reach{editor.constant(0), editor.constant(0)},
        editor_(editor),
        type_(type),
        wantsOffset_(wantsOffset) {}

  void enterDescriptor(Id index) {
    reach.element = editor_.asWord(index);
    checkIndex(reach.element);
    type_ = editor_[type_].operands[0];
  }

  // Returns false for a type that is not understood.
  bool enter(Id index) {
    const Instruction& type = editor_[type_];
    if (type.is(spv::OpTypeStruct)) {
      enterMember(editor_.valueOf(index).value_or(0));
      return true;
    }
    if (!type.is(spv::OpTypeArray, spv::OpTypeRuntimeArray, spv::OpTypeMatrix, spv::OpTypeVector))
      return false;
    const Id word = editor_.asWord(index);
    checkIndex(word);
    if (wantsOffset_)
      reach.offset = editor_.plus(reach.offset, editor_.times(word, strideOf(type)));
    if (type.is(spv::OpTypeRuntimeArray))
      reach.openIndex = {word, editor_.decoration({type_}, spv::DecorationArrayStride).value_or(1)};
    type_ = type.operands[0];
    return true;
  }

  Reach reach;

 private:
  void enterMember(uint32_t member) {
    const Words& members = editor_[type_].operands;
    if (const auto offset = editor_.decoration({type_, member}, spv::DecorationOffset)) {
      if (wantsOffset_) reach.offset = editor_.plus(reach.offset, editor_.constant(*offset));
    } else {
      for (uint32_t i = 0; i < member && wantsOffset_; ++i)
        reach.offset = editor_.plus(reach.offset, emitBytesOf(editor_, members[i]));
    }
    matrixStride_ = editor_.decoration({type_, member}, spv::DecorationMatrixStride);
    isRowMajor_ = editor_.decoration({type_, member}, spv::DecorationRowMajor).has_value();
    type_ = members[member];
  }

  Id strideOf(const Instruction& type) {
    if (const auto stride = editor_.decoration({type.id}, spv::DecorationArrayStride))
      return editor_.constant(*stride);
    if (matrixStride_ && type.is(isRowMajor_ ? spv::OpTypeVector : spv::OpTypeMatrix))
      return editor_.constant(*matrixStride_);
    return emitBytesOf(editor_, matrixStride_ && type.is(spv::OpTypeMatrix)
                                    ? editor_.scalarOf(type.id).id
                                    : type.operands[0]);
  }

  void checkIndex(Id word) {
    const Instruction& type = editor_[type_];
    if (type.is(spv::OpTypeRuntimeArray)) return;
    const Id length = type.is(spv::OpTypeArray) ? editor_.asWord(type.operands[1])
                                                : editor_.constant(type.operands[1]);
    const auto index = editor_.valueOf(word);
    if (index && index < editor_.valueOf(length)) return;
    reach.isPastAnArray = editor_.either(reach.isPastAnArray,
                                         editor_.compare(spv::OpUGreaterThanEqual, word, length));
  }

  Editor& editor_;
  Id type_;
  bool wantsOffset_;
  std::optional<uint32_t> matrixStride_;
  bool isRowMajor_ = false;
};

}  // namespace

Pointer::Pointer(const Editor& editor, Id pointer) : start(&editor[pointer]) {
  if (!editor.typeOf(pointer).is(spv::OpTypePointer)) return;
  pointee = editor.typeOf(pointer).operands[1];
  for (; start->is(spv::OpAccessChain, spv::OpInBoundsAccessChain, spv::OpCopyObject);
       start = &editor[start->operands[0]])
    indices.insert(indices.begin(), start->operands.begin() + 1, start->operands.end());
  const Instruction& type = editor[start->type];
  if (!type.is(spv::OpTypePointer)) return;
  storage = static_cast<spv::StorageClass>(type.operands[0]);
  outerType = type.operands[1];
  isInDescriptorArray = editor.decoration({start->id}, spv::DecorationBinding) &&
                        editor[outerType].is(spv::OpTypeArray, spv::OpTypeRuntimeArray);
  const Id block = isInDescriptorArray ? editor[outerType].operands[0] : outerType;
  if (editor.decoration({block}, spv::DecorationBufferBlock))
    storage = spv::StorageClassStorageBuffer;
  name = editor.nameOf({start->id});
  // This is glslang's name for its copy of a constant array.
  if (name == "indexable") name.clear();
  // The shader's text has only the members of a block without a variable.
  if (name.empty() && !indices.empty() && !isInDescriptorArray) {
    const std::optional<uint32_t> member = editor.valueOf(indices[0]);
    name = editor.nameOf(member ? Words{block, *member} : Words{block});
  }
}

Reach emitReach(Editor& editor, const Pointer& pointer) {
  Walk walk(editor, pointer.outerType,
            pointer.storage == spv::StorageClassStorageBuffer ||
                pointer.storage == spv::StorageClassWorkgroup);
  for (size_t i = 0; i < pointer.indices.size(); ++i) {
    if (i == 0 && pointer.isInDescriptorArray) {
      walk.enterDescriptor(pointer.indices[i]);
    } else if (!walk.enter(pointer.indices[i])) {
      break;
    }
  }
  return walk.reach;
}

std::optional<uint32_t> bytesOfType(const Editor& editor, Id type) {
  const Instruction& outer = editor[type];
  const Words& words = outer.operands;
  if (outer.is(spv::OpTypeInt, spv::OpTypeFloat)) return words[0] / 8;
  if (outer.is(spv::OpTypePointer)) return 8;
  if (outer.is(spv::OpTypeVector, spv::OpTypeMatrix, spv::OpTypeArray)) {
    const auto count = outer.is(spv::OpTypeArray) ? editor.valueOf(words[1]) : words[1];
    const auto each = bytesOfType(editor, words[0]);
    return count && each ? std::optional(*count * *each) : std::nullopt;
  }
  if (!outer.is(spv::OpTypeStruct)) return 4;
  uint32_t sum = 0;
  for (const Id member : words) {
    const auto bytes = bytesOfType(editor, member);
    if (!bytes) return std::nullopt;
    sum += *bytes;
  }
  return sum;
}

Id variableOfImage(const Editor& editor, Id image) {
  const Instruction* source = &editor[image];
  while (source->is(spv::OpLoad, spv::OpImage, spv::OpSampledImage, spv::OpCopyObject,
                    spv::OpAccessChain))
    source = &editor[source->operands[0]];
  return source->is(spv::OpVariable) ? source->id : 0;
}

}  // namespace pyro::shader
