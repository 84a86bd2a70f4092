#pragma once

#include <cstdint>

#include "tilebench/chip/emulator/rules.h"
#include "tilebench/chip/emulator/vector.h"
#include "tilebench/toolkit/ascendc/basic/tensors.h"

// How a vector call names its lanes: by a count, or by a mask, a number of repeats and strides.
namespace AscendC {

// Strides are in blocks.
struct UnaryRepeatParams {
  constexpr UnaryRepeatParams(int64_t dst_block = 1, int64_t src_block = 1, int64_t dst_repeat = 8,
                              int64_t src_repeat = 8)
      : dstBlkStride(dst_block),
        srcBlkStride(src_block),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}
  uint16_t dstBlkStride;
  uint16_t srcBlkStride;
  uint8_t dstRepStride;
  uint8_t srcRepStride;
};

struct BinaryRepeatParams {
  constexpr BinaryRepeatParams(int64_t dst_block = 1, int64_t src0_block = 1,
                               int64_t src1_block = 1, int64_t dst_repeat = 8,
                               int64_t src0_repeat = 8, int64_t src1_repeat = 8)
      : dstBlkStride(dst_block),
        src0BlkStride(src0_block),
        src1BlkStride(src1_block),
        dstRepStride(dst_repeat),
        src0RepStride(src0_repeat),
        src1RepStride(src1_repeat) {}
  uint8_t dstBlkStride;
  uint8_t src0BlkStride;
  uint8_t src1BlkStride;
  uint8_t dstRepStride;
  uint8_t src0RepStride;
  uint8_t src1RepStride;
};

enum class MaskMode : uint8_t { NORMAL, COUNTER };
constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {};

// In counter mode a mask is the number of elements, and the number of repeats is ignored.
void SetMaskCount();
void SetMaskNorm();
void ResetMask();

}  // namespace AscendC

namespace tilebench::ascendc::detail {

// A word whose lowest `count` bits are set.
constexpr uint64_t LeadingBits(int64_t count) {
  if (count <= 0) return 0;
  return count >= 64 ? ~0ULL : (1ULL << count) - 1;
}

// Either form of a mask argument: the number of leading lanes, or a bit per lane.
class Mask {
 public:
  template <typename Integer>
  requires std::is_integral_v<Integer> || std::is_enum_v<Integer> Mask(Integer length)
      : length_(length) {}
  Mask(const uint64_t* bits) : bits_(bits) {}

  // Sets the mask register, for elements of this size.
  void Set(const Site& site, int64_t element_bytes) const;

 private:
  uint64_t length_ = 0;
  const uint64_t* bits_ = nullptr;
};

// A parameter of this kind takes the type of either form, so that a pointer to the call has the
// vendor's signature.
template <typename T>
concept MaskArgument = std::is_convertible_v<T, Mask>;

// The mask register's lanes.
Lanes MaskedLanes(const Site& site, int64_t repeats);
// The first `count`. A chip that counts them in the mask register leaves that full.
Lanes CountedLanes(int64_t count);
// For the calls by count that can be told to leave the register alone, and then obey it.
Lanes CountedLanes(const Site& site, int64_t count, bool sets_mask);
void WriteMask(uint64_t high, uint64_t low);
// For a call that uses the register, and leaves in it what the vendor does not specify.
void SpoilMask(const Site& site);
// The register in which GatherMask leaves its count.
int64_t& KeptCount();

template <bool kSetsMask = true>
Lanes LanesOf(const Site& site, const Mask& mask, int64_t repeats, int64_t element_bytes) {
  if (kSetsMask) mask.Set(site, element_bytes);
  return MaskedLanes(site, repeats);
}

template <typename T>
VectorOperand OperandOf(const AscendC::LocalTensor<T>& tensor, int64_t block_stride = 1,
                        int64_t repeat_stride = VectorOperand::kPacked) {
  return {tensor.address(), DTypeOf<T>(), block_stride, repeat_stride};
}

// The site of a call that the chip must have for elements of type T.
template <typename T>
Site CheckedSite(const char* name, const CallName& call) {
  const Site site = CallSite(name);
  RequireCall(site, call, DTypeOf<T>());
  return site;
}
template <typename T>
Site CheckedSite(const CallName& call) {
  return CheckedSite<T>(call.text, call);
}

// A parameter that takes a LocalTensor of any element type.
struct AnyTensor : VectorOperand {
  template <typename T>
  AnyTensor(const AscendC::LocalTensor<T>& tensor)
      : VectorOperand(OperandOf(tensor)), shape(tensor.GetShapeInfo()) {}
  AscendC::ShapeInfo shape;
};

// The memory that a high-level call may be given to work in.
using Scratch = AscendC::LocalTensor<uint8_t>;

template <typename T, typename U>
constexpr int64_t kWiderSize = sizeof(T) > sizeof(U) ? sizeof(T) : sizeof(U);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename T, MaskMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) {
  lowering::WriteMask(high, low);
}

// It is kMode that says how `length` is written, whichever mode the register is in.
template <typename T, MaskMode kMode = MaskMode::NORMAL>
void SetVectorMask(int32_t length) {
  if (kMode == MaskMode::COUNTER) return SetVectorMask<T>(0, length);
  SetVectorMask<T>(lowering::LeadingBits(length - 64), lowering::LeadingBits(length));
}

}  // namespace AscendC
