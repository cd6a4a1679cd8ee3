#include "shader/instrumenting/sites.hpp"

#include "base/error.hpp"
#include "base/scope_exit.hpp"
#include "base/text.hpp"
#include "shader/newer_spirv.hpp"

namespace pyro::shader {
namespace {

bool isAtomic(const Instruction& each) {
  return (each.opcode >= spv::OpAtomicLoad && each.opcode <= spv::OpAtomicXor) ||
         each.is(spv::OpAtomicFAddEXT, spv::OpAtomicFMinEXT, spv::OpAtomicFMaxEXT);
}

bool takesSample(const Instruction& each) {
  return each.is(spv::OpImageSampleExplicitLod, spv::OpImageSampleDrefExplicitLod,
                 spv::OpImageSampleProjExplicitLod, spv::OpImageSampleImplicitLod,
                 spv::OpImageGather, spv::OpImageDrefGather);
}

bool isOfMatrices(const Instruction& each) {
  return each.is(spv::OpCooperativeMatrixLoadNV, spv::OpCooperativeMatrixStoreNV,
                 spv::OpCooperativeMatrixMulAddNV) ||
         (each.opcode >= +newer::cooperativeMatrixLoad &&
          each.opcode <= +newer::cooperativeMatrixMulAdd) ||
         (each.opcode >= +newer::cooperativeMatrixReduce &&
          each.opcode <= +newer::cooperativeMatrixPerElement);
}

// The id that follows the mask of an OpImageFetch for one of these bits, or 0.
Id imageOperandOf(const Instruction& fetch, uint32_t bits) {
  const Words& words = fetch.operands;
  if (!fetch.is(spv::OpImageFetch) || words.size() < 4 || (words[2] & bits) == 0) return 0;
  return bits != spv::ImageOperandsLodMask && (words[2] & spv::ImageOperandsLodMask) != 0
             ? words[4]
             : words[3];
}

}  // namespace

void SiteWriter::add(Site site, Id isOutOfBounds, Id where, Id detail) {
  const bool findsFaults = site.kind == Site::Kind::shared || site.kind == Site::Kind::address;
  const bool isLogged = where != 0 && (findsFaults || purpose_ == Purpose::counts);
  if (!isLogged && isOutOfBounds == 0 &&
      (purpose_ == Purpose::faults || site.kind == Site::Kind::index))
    return;
  const auto index = static_cast<uint32_t>(result_.sites.size());
  if (index == log::mostSites)
    throw InputError("it has over {} blocks and accesses", log::mostSites);
  site.order[2] = index;
  site.name = validUtf8(site.name);
  result_.sites.push_back(std::move(site));
  // A stray read of a buffer can end the process, even if its result is dropped.
  const Id isUsed = result_.sites.back().kind == Site::Kind::buffer ||
                            result_.sites.back().kind == Site::Kind::address
                        ? 0
                        : emitIsUsed();
  if (isOutOfBounds != 0)
    log_.flagIf(
        isUsed == 0 ? isOutOfBounds : editor_.compare(spv::OpLogicalAnd, isOutOfBounds, isUsed),
        index);
  if (isUsed != 0 && findsFaults)
    detail = editor_.select(isUsed, editor_.constant(0), editor_.constant(1));
  if (isLogged) log_.logEvent(index, where, detail == 0 ? editor_.constant(0) : detail);
  result_.checksBounds |= isOutOfBounds != 0;
  result_.logsEvents |= isLogged;
}

Id SiteWriter::emitIsUsed() {
  Id isUsed = 0;
  for (const auto& [condition, value, choice] : guards_) {
    const Id holds =
        value ? condition : editor_.emit(spv::OpLogicalNot, editor_.boolType(), {condition});
    isUsed = isUsed == 0 ? holds : editor_.compare(spv::OpLogicalAnd, isUsed, holds);
  }
  return isUsed;
}

void SiteWriter::mark(Site::Kind kind) {
  Site site = base_;
  site.kind = kind;
  add(site, 0, editor_.constant(0));
}

void SiteWriter::noteGap(const std::string& what) {
  result_.gaps.insert(fmt::format("{}:{}: {}", base_.place.file, base_.place.line, what));
}

bool SiteWriter::watch(const Instruction& each) {
  const Words& words = each.operands;
  for (auto [due, end] = postponed_.equal_range(&each); due != end; ++due)
    watchLoad(*due->second.first, due->second.second);
  Site site = base_;
  site.isAtomic = isAtomic(each);
  site.writes =
      each.is(spv::OpStore, spv::OpImageWrite) || (site.isAtomic && !each.is(spv::OpAtomicLoad));
  site.reads = !each.is(spv::OpStore, spv::OpImageWrite, spv::OpAtomicStore, spv::OpAtomicExchange);
  if (each.is(spv::OpLoad, spv::OpImageRead, spv::OpImageFetch)) {
    if (each.is(spv::OpLoad) && loaded_.contains(words[0])) return false;
    const Uses::Guarded guarded = uses_.guardsOf(each);
    if (each.is(spv::OpLoad) && guarded.guards.empty()) loaded_.insert(words[0]);
    if (guarded.knownAt == &each) return watchLoad(each, site);
    postponed_.emplace(guarded.knownAt, std::pair(&each, site));
    return false;
  }
  const bool storesLocally =
      each.is(spv::OpStore) && Pointer(editor_, words[0]).storage == spv::StorageClassFunction;
  if ((site.writes && !storesLocally) || site.isAtomic ||
      each.is(spv::OpControlBarrier, spv::OpMemoryBarrier, spv::OpFunctionCall))
    loaded_.clear();
  if (each.is(spv::OpStore) || site.isAtomic)
    return watchMemory(words[0], site, each.is(spv::OpStore) ? words[1] : 0);
  if (each.is(spv::OpControlBarrier, spv::OpMemoryBarrier)) {
    // The lanes of a subgroup keep in step on every card, so there any barrier orders them.
    log_.passBarrier(each.is(spv::OpControlBarrier) &&
                     editor_.valueOf(words[0]) != spv::ScopeSubgroup);
  } else if (takesSample(each) || each.is(spv::OpImageWrite)) {
    watchTexel(each, site);
    return true;
  } else {
    watchUnknown(each);
  }
  return false;
}

bool SiteWriter::watchLoad(const Instruction& load, Site site) {
  guards_ = uses_.guardsOf(load).guards;
  const ScopeExit forgetGuards([&] { guards_.clear(); });
  if (!load.is(spv::OpLoad)) {
    watchTexel(load, site);
    return true;
  }
  if (Pointer(editor_, load.operands[0]).storage == spv::StorageClassWorkgroup)
    site.usedBytes = uses_.usedBytesOf(load);
  return watchMemory(load.operands[0], site);
}

void SiteWriter::watchUnknown(const Instruction& each) {
  const bool isNew = each.id == 0 && each.opcode > spv::OpPtrDiff;
  if (!isNew && !isOfMatrices(each) && !each.is(spv::OpCopyMemory, spv::OpCopyMemorySized)) return;
  bool reachesMemory = false;
  for (const Id operand : each.operands) {
    const Pointer pointer(editor_, operand);
    if (pointer.storage == spv::StorageClassWorkgroup)
      result_.unwatched.insert(pointer.isInVariable() ? pointer.start->id : 0);
    reachesMemory = reachesMemory || pointer.storage == spv::StorageClassWorkgroup ||
                    pointer.storage == spv::StorageClassStorageBuffer ||
                    pointer.storage == spv::StorageClassPhysicalStorageBuffer;
  }
  if (isOfMatrices(each)) {
    noteGap("an operation on cooperative matrices");
  } else if (reachesMemory || isNew) {
    noteGap(isNew ? fmt::format("the instruction with opcode {}", +each.opcode)
                  : "a copy of memory");
  }
}

bool SiteWriter::watchMemory(Id pointerId, Site site, Id stored) {
  const Pointer pointer(editor_, pointerId);
  site.variable = pointer.start->id;
  site.name = pointer.name;
  const bool isShared = pointer.storage == spv::StorageClassWorkgroup;
  const bool isBuffer = pointer.storage == spv::StorageClassStorageBuffer;
  const auto bytes = bytesOfType(editor_, pointer.pointee);
  site.bytes = bytes.value_or(0);
  if (pointer.start->is(spv::OpImageTexelPointer)) {
    site.kind = Site::Kind::texel;
    site.variable = variableOfImage(editor_, pointer.start->operands[0]);
    add(site, 0);
  } else if (pointer.storage == spv::StorageClassPhysicalStorageBuffer) {
    site.kind = Site::Kind::address;
    const Id halves = editor_.emit(spv::OpBitcast, editor_.wordsType(2), {pointerId});
    add(site, 0, editor_.componentOf(halves, 0), editor_.componentOf(halves, 1));
  } else if ((isShared || isBuffer) && (!pointer.isInVariable() || !bytes)) {
    noteGap(bytes ? "an access through a pointer that is passed or chosen at run time"
                  : "an access to a whole array whose length is a specialization constant");
    if (isShared) result_.unwatched.insert(0);
  } else if (isBuffer) {
    site.kind = Site::Kind::buffer;
    watchBuffer(pointer, site);
  } else if (isShared) {
    site.kind = Site::Kind::shared;
    if (pointer.start->operands.size() > 1) result_.unwatched.insert(site.variable);
    if (editor_.decoration({pointer.outerType}, spv::DecorationBlock))
      site.variable = Site::aliasedBlocks;
    const Reach reach = emitReach(editor_, pointer);
    add(site, reach.isPastAnArray, reach.offset, stored == 0 ? 0 : hashOf(stored));
  } else {
    site.kind = Site::Kind::index;
    const bool isDefined = pointer.storage == spv::StorageClassUniform && result_.module.isRobust;
    if (pointer.outerType != 0 && !isDefined) add(site, emitReach(editor_, pointer).isPastAnArray);
    return false;
  }
  return true;
}

void SiteWriter::watchBuffer(const Pointer& pointer, const Site& site) {
  Editor& code = editor_;
  if (result_.module.isRobust && purpose_ == Purpose::faults) return;
  const Reach reach = emitReach(code, pointer);
  if (result_.module.isRobust) return add(site, 0, reach.offset, reach.element);
  const auto wordsBefore = static_cast<uint32_t>(2 * result_.sizesAt.size());
  const uint32_t sizesAt =
      result_.sizesAt.try_emplace(site.variable, log::flags + log::flagWords + wordsBefore)
          .first->second;
  Id isOut = reach.isPastAnArray;
  Id size = log_.readWord(code.constant(sizesAt));
  if (pointer.isInDescriptorArray) {
    const Id isPastList = code.compare(spv::OpUGreaterThanEqual, reach.element,
                                       log_.readWord(code.constant(sizesAt + 1)));
    isOut = code.either(isOut, isPastList);
    size = log_.readWord(code.plus(size, code.select(isPastList, code.constant(0), reach.element)));
  }
  // A huge or negative index could wrap the offset around, and back into the buffer.
  if (reach.openIndex)
    isOut = code.either(
        isOut,
        code.compare(spv::OpUGreaterThan, reach.openIndex->first,
                     code.constant((UINT32_MAX - site.bytes) / reach.openIndex->second - 1)));
  isOut = code.either(
      isOut,
      code.compare(spv::OpUGreaterThan, code.plus(reach.offset, code.constant(site.bytes)), size));
  add(site, isOut, reach.offset, reach.element);
}

void SiteWriter::watchTexel(const Instruction& access, Site site) {
  Editor& code = editor_;
  site.kind = takesSample(access) ? Site::Kind::sample : Site::Kind::texel;
  site.variable = variableOfImage(code, access.operands[0]);
  site.name = code.nameOf({site.variable});
  if (site.variable == 0) noteGap("the bytes of an image that is passed to a function");
  if (site.kind == Site::Kind::sample) return add(site, 0);

  const Id position = access.operands[1];
  const Id shift =
      imageOperandOf(access, +spv::ImageOperandsConstOffsetMask | spv::ImageOperandsOffsetMask);
  Words coordinates(code.componentsOf(code[position].type));
  for (uint32_t axis = 0; axis < coordinates.size(); ++axis) {
    coordinates[axis] = code.asWord(code.componentOf(position, axis));
    if (shift != 0 && axis < code.componentsOf(code[shift].type))
      coordinates[axis] = code.plus(coordinates[axis], code.asWord(code.componentOf(shift, axis)));
  }
  // Vulkan drops a store outside of an image.
  const bool isDefined =
      result_.module.isRobust ||
      (site.writes && code.typeOf(access.operands[0]).operands[1] != spv::DimBuffer);
  const Id isOut = isDefined ? 0 : isOutsideOfImage(access, coordinates);
  coordinates.resize(3, code.constant(0));
  add(site, isOut, code.plus(coordinates[0], code.times(coordinates[1], code.constant(1U << 16U))),
      coordinates[2]);
}

Id SiteWriter::isOutsideOfImage(const Instruction& access, const Words& coordinates) {
  Editor& code = editor_;
  const Id image = access.operands[0];
  const Words& type = code.typeOf(image).operands;
  const auto dimension = static_cast<spv::Dim>(type[1]);
  const uint32_t sides = dimension == spv::Dim3D                                ? 3
                         : dimension == spv::Dim2D || dimension == spv::DimCube ? 2
                                                                                : 1;
  const Id sizeType = code.wordsType(sides + type[3]);
  code.require(spv::CapabilityImageQuery);
  Id isOut = 0;
  Id size = 0;
  if (access.is(spv::OpImageFetch) && dimension != spv::DimBuffer) {
    const Id stated = imageOperandOf(access, spv::ImageOperandsLodMask);
    const Id level = stated == 0 ? code.constant(0) : code.asWord(stated);
    size = code.emit(spv::OpImageQuerySizeLod, sizeType, {image, level});
    if (code.valueOf(level) != 0U)
      isOut = code.compare(spv::OpUGreaterThanEqual, level,
                           code.emit(spv::OpImageQueryLevels, code.wordType(), {image}));
  } else {
    size = code.emit(spv::OpImageQuerySize, sizeType, {image});
  }
  for (uint32_t axis = 0; axis < (dimension == spv::DimCube ? sides : sides + type[3]); ++axis)
    isOut = code.either(isOut, code.compare(spv::OpUGreaterThanEqual, coordinates.at(axis),
                                            code.componentOf(size, axis)));
  if (dimension != spv::DimCube) return isOut;
  const Id faces =
      code.times(code.constant(6), type[3] == 0 ? code.constant(1) : code.componentOf(size, 2));
  return code.either(isOut, code.compare(spv::OpUGreaterThanEqual, coordinates.at(2), faces));
}

// Threads may all store one value without a barrier. A struct counts as differing in each thread.
Id SiteWriter::hashOf(Id value) {
  Editor& code = editor_;
  const Instruction& scalar = code.scalarOf(code[value].type);
  if (code.typeOf(value).is(spv::OpTypeMatrix) ||
      !scalar.is(spv::OpTypeInt, spv::OpTypeFloat, spv::OpTypeBool))
    return log_.threadsOwnWord();
  Id hash = code.constant(0);
  for (uint32_t i = 0; i < code.componentsOf(code[value].type); ++i) {
    Id part = code.componentOf(value, i);
    if (scalar.is(spv::OpTypeFloat) && scalar.operands[0] != 32)
      part = code.emit(spv::OpFConvert, code.declare(spv::OpTypeFloat, 0, {32}), {part});
    part = scalar.is(spv::OpTypeBool) ? code.select(part, code.constant(1), code.constant(0))
                                      : code.asWord(part);
    constexpr uint32_t mixer = 0x9E3779B1;
    hash = code.plus(code.times(hash, code.constant(mixer)), part);
  }
  return hash;
}

}  // namespace pyro::shader
