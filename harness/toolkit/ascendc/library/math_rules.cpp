#include "tilebench/toolkit/ascendc/library/math_rules.h"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

#include "tilebench/base/arithmetic.h"

namespace tilebench::ascendc::detail {
namespace {

constexpr std::string_view kAnySource = "dst=src dst=src0 dst=src1";

// What the sequence makes of a destination that is a source.
enum Sharing : uint8_t { kBreaks, kWorks, kWorksAsSrc0, kWorksAsSrc1, kAllowed };

// Where its barriers are. kPlain reads its first source before the first, and ends with one.
enum Order : uint8_t {
  kPlain,
  kOpenEnd,    // the result is written after the last
  kFenced,     // no source is read before the first
  kGateFirst,  // only src1 is read before the first
  kBothFirst,
  kSingle,  // one instruction, and no barrier
};

// How the intermediate results lie in the scratch: at even steps or together, as floats or halves.
enum ScratchLayout : uint8_t { kSpread, kPacked, kHalves };

// The vendor's sequence for one width of element. Sizes are those of ScratchUse.
struct Sequence {
  int advised = 0;
  int least = 0;
  int parts = 0;
  Sharing sharing = kWorks;
  Order order = kPlain;
  ScratchLayout layout = kSpread;
};

// The basic instructions of an elementwise call on floats, in the vendor's library for Atlas A2.
struct MathCounts {
  int unary = 0;
  int binary = 0;
  int casts = 0;
  int fills = 0;
  int maths = 0;
  int divisions = 0;
  // The casts that halves add, to be worked on as floats. With none, they stay halves.
  int widenings = 0;
  int unfenced = 0;  // how many of all these have no barrier after them
  int on_bits = 0;   // further instructions, on a bit for each element

  bool operator==(const MathCounts&) const = default;
};

// What a call's template option changes, if anything: isReuseSource or highPrecision.
enum Option : uint8_t { kNoOption, kReusesSource, kPrecise };
struct Variant {
  Option option = kNoOption;
  Sequence wide = {};
  Sequence narrow = {};
};

// All that is known of one call.
struct MathRow {
  CallName name;
  MathCounts counts;
  Sequence wide;    // for 32 bits
  Sequence narrow;  // for 16
  Domain domain = {};
  Variant variant = {};

  [[nodiscard]] Option OptionOf(bool is_set) const { return is_set ? variant.option : kNoOption; }
  [[nodiscard]] const Sequence& SequenceOf(bool option, int64_t size) const {
    const bool is_wide = size >= SizeOf(DType::kFloat32);
    if (OptionOf(option) == kNoOption) return is_wide ? wide : narrow;
    return is_wide ? variant.wide : variant.narrow;
  }
};

constexpr Domain kUnit{"-1 to 1", -1, 1};
constexpr Domain kHalfRange{"-65504 to 65504", -65504, 65504};
constexpr Sequence kOneInstruction{.order = kSingle};
constexpr Sequence kInRegisters{.order = kFenced};  // no chip that works in UB has the call
constexpr MathCounts kUncounted;                    // it takes the time of its one instruction
constexpr MathCounts kTermCounts{.unary = 1, .binary = 2};

// The counts are {unary, binary, casts, fills, maths, divisions, widenings, ...}, and a sequence is
// {advised, least, parts, ...}.
// clang-format off
constexpr MathRow kMathRows[] = {
    {"Acos", {31, 22, 2, 0, 2, 1, 5, 2},
     {512, 512, 1, kBreaks, kOpenEnd}, {1536, 384, 3, kBreaks, kOpenEnd}, kUnit},
    {"Acosh", {1, 3, 0, 0, 2, 1, 2},
     {256, 128, 1}, {512, 256, 2, kWorks, kPlain, kPacked}, {"1 to 65504", 1, 65504}},
    {"Asin", {29, 22, 2, 0, 2, 1, 5, 1}, {512, 512, 1, kBreaks}, {1536, 384, 3, kBreaks}, kUnit},
    {"Asinh", {5, 3, 0, 0, 2, 1, 3},
     {768, 384, 3, kWorks, kPlain, kPacked}, {768, 384, 3, kWorks, kPlain, kPacked}, kHalfRange},
    {"Atan", {43, 30, 0, 0, 0, 4, 2, 8}, {1280, 640, 5}, {3072, 768, 6}},
    {"Atanh", {4, 0, 0, 0, 1, 1, 2},
     {256, 128, 1}, {1024, 256, 2, kWorks, kOpenEnd, kPacked},
     {"0.001 to 0.99 in size", -0.99, 0.99, 0.001}},
    {"Ceil", {0, 0, 1, 0, 0, 0, 2}, {256}, {512, 128, 1}},
    {"Cos", {20, 12, 2, 0, 0, 0, 2},
     {768, 384, 3}, {2048, 512, 4}, kHalfRange,
     {kReusesSource, {512, 256, 2, kBreaks}, {2048, 512, 4}}},
    {"Cosh", {1, 1, 0, 1, 1, 1, 2}, {512, 256, 2}, {1536, 384, 3}},
    {"Erf", {13, 10, 0, 0, 0, 1, 2}, {768, 384, 3}, {2048, 512, 4}},
    {"Erfc", {22, 15, 0, 0, 1, 2, 2}, {1792, 640, 5}, {4096, 768, 6}},
    {"Floor", {0, 0, 1, 0, 0, 0, 2, 1}, kOneInstruction, {512, 128, 1}},
    {"Frac", {0, 1, 1, 0, 0, 0, 2}, {.sharing = kBreaks}, {1024, 256, 2}},
    {"Log", kUncounted, kOneInstruction, kOneInstruction},
    {"Log10", {1, 0, 0, 0, 1, 0, 0, 1}, {.order = kOpenEnd}, {.order = kOpenEnd}},
    {"Log2", {1, 0, 0, 0, 1, 0, 2, 1}, {.order = kOpenEnd}, {256, 128, 1}},
    {"Round", {0, 0, 1, 0, 0, 0, 2, 1}, {0, 0, 0, kAllowed, kSingle}, {256, 128, 1, kAllowed}},
    {"Sign", {0, 5, 0, 3, 0, 0, 0, 2},
     {768, 384, 1, kBreaks, kFenced}, {768, 192, 1, kBreaks, kFenced, kHalves}},
    {"Sin", {14, 11, 2, 0, 0, 0, 2},
     {768, 384, 3}, {2048, 512, 4}, kHalfRange,
     {kReusesSource, {512, 256, 2, kBreaks}, {2048, 512, 4}}},
    {"Sinh", {3, 1, 0, 0, 2, 0, 2}, {256, 128, 1}, {1024, 256, 2}},
    {"Tan", {15, 16, 1, 0, 0, 1, 2},
     {1024, 512, 4, kWorks, kPlain, kPacked}, {2560, 640, 5, kWorks, kPlain, kPacked}, kHalfRange},
    {"Tanh", {5, 0, 0, 0, 1, 1, 2}, {256, 128, 1}, {1024, 256, 2}},
    {"Trunc", {0, 0, 1, 0, 0, 0, 2}, {256, 0, 0, kAllowed}, {512, 128, 1, kAllowed}},
    {"Fmod", {0, 2, 1, 0, 0, 1, 3},
     {256, 0, 0, kBreaks, kFenced}, {2048, 512, 3, kWorks, kFenced, kPacked}},
    {"Power", {20, 7, 4, 0, 2, 0, 3, 0, 7},
     {1280, 768, 4, kWorksAsSrc0, kFenced}, {2048, 1152, 7, kWorks, kFenced}},
    {"Xor", {1, 3, 0, 0, 0, 0, 0, 1}, {}, {256, 64, 1, kBreaks, kBothFirst, kHalves}},
    // The counts are for halves: on floats it is one instruction.
    {"Axpy.with_scratch", {1, 1, 0, 0, 0, 0, 3}, kOneInstruction, {1024, 256, 2}},
    {"ClampMax", kUncounted, kOneInstruction, kOneInstruction},
    {"ClampMin", kUncounted, kOneInstruction, kOneInstruction},
    // Each term after the first adds kTermCounts.
    {"Exp.by_series", {4, 2, 1, 0, 1, 0, 2},
     {768, 96, 3}, {1024, 256, 4}, {},
     {kReusesSource, {512, 64, 2, kBreaks}, {1024, 256, 4}}},
    {"Exp", kUncounted, kOneInstruction, kOneInstruction},
    {"FasterGelu", {2, 0, 0, 0, 1, 1, 0},
     {768, 128, 1, kAllowed}, {768, 64, 1, kAllowed, kPlain, kHalves}, {},
     {kPrecise, {768, 128, 1, kAllowed}, {768, 256, 2, kAllowed}}},
    {"FasterGeluV2", {9, 3, 0, 0, 0, 1, 0},
     {768, 384, 3, kAllowed}, {768, 192, 3, kAllowed, kPlain, kHalves}, {},
     {kPrecise, {768, 384, 3, kAllowed}, {768, 512, 4, kAllowed}}},
    {"Gelu", {6, 4, 0, 0, 2, 1, 0},
     {768, 256, 2, kAllowed}, {768, 128, 2, kAllowed, kPlain, kHalves}, {},
     {kPrecise, {768, 256, 2, kAllowed}, {768, 384, 3, kAllowed}}},
    {"Sigmoid", {2, 0, 0, 1, 1, 1, 0, 1},
     {256, 32, 1, kWorks, kFenced}, {256, 32, 1, kWorks, kFenced, kHalves}},
    {"Silu", {2, 0, 0, 0, 1, 1, 0}, {.sharing = kBreaks}, {.sharing = kBreaks}},
    {"Swish", {2, 0, 0, 0, 1, 1, 0}, {.sharing = kBreaks}, {.sharing = kBreaks}},
    {"GeGLU", {3, 3, 0, 0, 1, 1, 3},
     {0, 0, 0, kBreaks, kGateFirst}, {1024, 128, 2, kWorks, kGateFirst, kPacked}},
    {"ReGlu", {1, 1, 0, 0, 0, 0, 3},
     {0, 0, 0, kWorksAsSrc1, kGateFirst}, {1536, 384, 3, kWorks, kBothFirst}},
    {"SwiGLU", {2, 1, 0, 0, 1, 1, 3},
     {0, 0, 0, kBreaks, kGateFirst}, {1536, 192, 3, kWorks, kGateFirst, kPacked}},
    // Its counts are guessed: the vendor loops over the bits of the exponents, here three.
    {"Power.of_integers", {18, 20, 8, 4, 0, 1, 0}, {1536, 768, 6, kWorksAsSrc1, kFenced}, {}},
    // The counts of these two are guessed, from the length of the vendor's source.
    {"Digamma", {50, 60, 6, 6, 2, 8, 2},
     {1792, 896, 7, kBreaks}, {4096, 1024, 8}, {},
     {kReusesSource, {1536, 768, 6, kBreaks}, {4096, 1024, 8}}},
    {"Lgamma", {70, 90, 6, 10, 6, 6, 2},
     {2048, 1024, 8, kBreaks}, {6656, 1664, 13}, {},
     {kReusesSource, {1792, 896, 7, kBreaks}, {6656, 1664, 13}}},
    // The counts of these two are guessed: Atlas A2 has neither.
    {"Hypot", {2, 3, 0, 0, 1, 0, 3}, kInRegisters, kInRegisters},
    {"Rint", {0, 0, 1, 0, 0, 0, 2}, kInRegisters, kInRegisters},
};
// clang-format on

const MathRow* FindMathRow(uint64_t hash) {
  const auto* row =
      std::ranges::find(kMathRows, hash, [](const MathRow& each) { return each.name.hash; });
  return row == std::end(kMathRows) ? nullptr : row;
}

const MathRow& MathRowOf(const CallName& name) {
  const MathRow* const row = FindMathRow(name.hash);
  if (row == nullptr) throw std::logic_error(std::string("kMathRows lacks ") + name.text);
  return *row;
}

CallRules CallRulesOf(const Sequence& sequence) {
  constexpr std::string_view kPairs[] = {"", kAnySource, "dst=src0", "dst=src1", kAnySource};
  constexpr std::string_view kReadFirst[] = {"src", "src", "", "src1", "src0 src1", ""};
  CallRules rules{
      .read_first = kReadFirst[sequence.order],
      .written_last = sequence.order == kOpenEnd || sequence.order == kSingle ? "dst" : "",
      .is_composed = sequence.order == kSingle};
  (sequence.sharing == kAllowed ? rules.in_place : rules.tolerated) = kPairs[sequence.sharing];
  return rules;
}

ScratchUse ScratchOfSequence(const Sequence& sequence, int64_t count) {
  const int64_t part = sequence.parts == 0 ? 0 : count * (sequence.layout == kHalves ? 2 : 4);
  return {sequence.least, sequence.advised, part, std::max(sequence.parts, 1),
          sequence.layout != kPacked};
}

void Count(Tally& tally, const MathCounts& counts, int64_t length, int times = 1) {
  using enum Basic;
  int unfenced = counts.unfenced;
  for (const auto& [kind, calls] : {std::pair{kCast, counts.casts},
                                    {kFill, counts.fills},
                                    {kUnary, counts.unary},
                                    {kBinary, counts.binary},
                                    {kMath, counts.maths},
                                    {kDivide, counts.divisions}}) {
    const int open = std::min(unfenced, calls);
    unfenced -= open;
    tally.Add(kind, length, int64_t{calls} * times, int64_t{calls - open} * times);
  }
  constexpr int64_t kFloatBits = 32;
  tally.Chain(kBinary, CeilDiv(length, kFloatBits), counts.on_bits);
}

}  // namespace

ScratchUse MathScratch(std::string_view call, bool option, int64_t size, int64_t count) {
  const MathRow* const row = FindMathRow(CallName::Hash(call));
  return row == nullptr ? ScratchUse() : ScratchOfSequence(row->SequenceOf(option, size), count);
}

MathRules MathRulesOf(const CallName& name, bool option, DType dtype, int64_t count) {
  const MathRow& row = MathRowOf(name);
  Sequence sequence = row.SequenceOf(option, SizeOf(dtype));
  // In registers, every element is read before it is written.
  if (!WorksInUb() && sequence.sharing != kAllowed) sequence.sharing = kWorks;
  const bool spoils_source =
      row.OptionOf(option) == kReusesSource && SizeOf(dtype) >= SizeOf(DType::kFloat32);
  return {CallRulesOf(sequence), ScratchOfSequence(sequence, count), spoils_source, row.domain};
}

CountPiece MathCountsOf(const CallName& name, bool option, DType dtype, int terms) {
  const MathRow& row = MathRowOf(name);
  const bool is_narrow = SizeOf(dtype) < SizeOf(DType::kFloat32);
  const bool is_basic_axpy = name.hash == CallName("Axpy.with_scratch").hash && !is_narrow;
  if (row.counts == kUncounted || is_basic_axpy) return nullptr;
  // With highPrecision, halves are worked on as floats too.
  int widenings = row.OptionOf(option) == kPrecise ? 2 : row.counts.widenings;
  if (!is_narrow) widenings = 0;
  return [=, counts = &row.counts](Tally& tally, int64_t length) {
    if (widenings == 0) tally.SetWidth(SizeOf(dtype));
    tally.Chain(Basic::kCast, length, widenings);
    Count(tally, *counts, length);
    Count(tally, kTermCounts, length, terms - 1);
  };
}

}  // namespace tilebench::ascendc::detail
