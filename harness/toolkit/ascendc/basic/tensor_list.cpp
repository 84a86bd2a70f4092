#include "tilebench/toolkit/ascendc/basic/tensor_list.h"

#include <fmt/core.h>

#include "tilebench/chip/emulator/program.h"

namespace AscendC {
namespace {

const uint64_t* NextHead(const uint64_t* head) { return head + 1 + static_cast<uint32_t>(*head); }

}  // namespace

void ListTensorDesc::Init(const void* list, uint32_t /*length*/, uint32_t /*size*/) {
  words_ = static_cast<const uint64_t*>(list);
  const size_t header_words = words_[0] / sizeof(uint64_t);
  addresses_ = words_ + header_words;
  size_ = 0;
  for (const uint64_t* head = words_ + 1; head < addresses_; head = NextHead(head)) ++size_;
}

void* ListTensorDesc::AddressOf(uint32_t index, const tilebench::Site& site) const {
  if (index >= size_) {
    tilebench::Program::Current().Fail(
        tilebench::FindingKind::kOutOfBounds, site,
        fmt::format("asks for tensor {} of a list of {}", index, size_));
  }
  return reinterpret_cast<void*>(addresses_[index]);
}

const uint64_t* ListTensorDesc::HeadOf(uint32_t index) const {
  const uint64_t* head = words_ + 1;
  for (; index > 0; --index) head = NextHead(head);
  return head;
}

}  // namespace AscendC
