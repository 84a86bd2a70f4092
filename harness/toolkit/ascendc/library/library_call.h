#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <span>
#include <string_view>

#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/library/scratch.h"
#include "tilebench/toolkit/ascendc/library/scratch_rules.h"
#include "tilebench/toolkit/ascendc/library/tally.h"

// On a chip, a high-level call is a long sequence of vector instructions. Here its result comes
// from one or a few events, and LibraryCall adds all else that a kernel can notice of that
// sequence: its use of scratch, the overlaps that it survives, its barriers, the mask that it
// leaves, and its time. The facts are those of the vendor's library for Atlas A2 (CANN asc-devkit,
// impl/adv_api).
namespace tilebench::ascendc::detail {

// Lists are words with spaces between them, and name operands as LibraryCall::Reads does.
struct CallRules {
  // Pairs such as "dst=src": that result may begin where that source does.
  std::string_view in_place = {};
  // Pairs that the vendor's reference forbids, but that its sequence survives. They are warnings.
  std::string_view tolerated = {};
  // The sources that are read before the first barrier, and the result that is written after the
  // last. Without automatic synchronisation, the kernel must order just these.
  std::string_view read_first = {};
  std::string_view written_last = {};
  // The body issues the chip's own instructions and barriers, so that none need stand in for them.
  bool is_composed = false;
  bool stalls_scalar_unit = false;  // it waits for the vector unit on the way
  bool needs_normal_mask = false;
  bool leaves_odd_mask = false;  // otherwise the mask is left full, and in normal mode
};

// False on a chip whose library keeps intermediate results in registers. Only overlaps count there.
bool WorksInUb();

// Name the operands, results first; then Run.
class LibraryCall {
 public:
  LibraryCall(const Site& site, const CallRules& rules, const ScratchArgument& scratch = {});

  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] const Address& scratch() const { return scratch_.address; }

  // In the body: whether the scratch is what Needs asked for, apart from every operand.
  [[nodiscard]] bool has_scratch() const;

  void Writes(const char* name, const Address& address, const Extent& extent);
  void Reads(const char* name, const Address& address, const Extent& extent);
  // It also works in the first bytes of a source.
  void Spoils(const Address& address, int64_t bytes) { spoiled_.push_back({"", address, bytes}); }
  void Needs(const ScratchUse& use) { use_ = use; }

  // `body` issues the events that give the results.
  template <typename Body>
  void Run(const Body& body) {
    if (!Begin()) return;
    body();
    End();
  }
  // In the body: the next event takes the time of `size` rows or elements, which go through the
  // scratch piece by piece.
  void Charge(int64_t size, const CountPiece& count) const;
  // For a composed body: what follows waits for the vector instructions so far.
  void Barrier() const;

 private:
  struct Tensor {
    const char* name;
    Operand operand;

    [[nodiscard]] NamedBytes bytes() const {
      return {name, operand.address, operand.extent.span()};
    }
  };

  // The bytes of scratch that there are for each part.
  [[nodiscard]] int64_t Share() const;
  bool Begin();
  void End();
  // Returns whether the call can work in it.
  bool CheckScratch();
  void CheckOverlaps(const Tensor& result) const;
  // Returns whether there was any to leave.
  bool LeaveScratch();
  // Traces one of the sequence's instructions or barriers, for its order alone.
  void IssueStep(Opcode opcode, std::span<const Operand> operands = {}) const;

  Program& program_;
  Site site_;
  CallRules rules_;
  bool is_hidden_;
  LocalView scratch_;
  ScratchUse use_;
  boost::container::small_vector<Tensor, 8> tensors_;
  boost::container::small_vector<NamedBytes, 2> spoiled_;
};

}  // namespace tilebench::ascendc::detail
