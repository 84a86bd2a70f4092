#include "tilebench/toolkit/ascendc/library/math_rules.h"

#include <algorithm>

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
  kGateFirst,  // src1 is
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

enum Option : uint8_t { kDefault, kReusesSource, kPrecise };

struct MathRow {
  CallName name;
  Sequence wide;    // for 32 bits
  Sequence narrow;  // for 16
  Domain domain = {};
  Option option = kDefault;
};

constexpr Domain kUnit{"-1 to 1", -1, 1};
constexpr Domain kHalfRange{"-65504 to 65504", -65504, 65504};
constexpr Sequence kOneInstruction{.order = kSingle};

// A row with an option comes before the call's plain one.
// clang-format off
constexpr MathRow kMathRows[] = {
    {"Acos",    {512, 512, 1, kBreaks, kOpenEnd},      {1536, 384, 3, kBreaks, kOpenEnd}, kUnit},
    {"Acosh",   {256, 128, 1},                         {512, 256, 2, kWorks, kPlain, kPacked},
     {"1 to 65504", 1, 65504}},
    {"Asin",    {512, 512, 1, kBreaks},                {1536, 384, 3, kBreaks}, kUnit},
    {"Asinh",   {768, 384, 3, kWorks, kPlain, kPacked}, {768, 384, 3, kWorks, kPlain, kPacked},
     kHalfRange},
    {"Atan",    {1280, 640, 5},                        {3072, 768, 6}},
    {"Atanh",   {256, 128, 1},                         {1024, 256, 2, kWorks, kOpenEnd, kPacked},
     {"0.001 to 0.99 in size", -0.99, 0.99, 0.001}},
    {"Ceil",    {256},                                 {512, 128, 1}},
    {"Cos",     {512, 256, 2, kBreaks},                {2048, 512, 4}, kHalfRange, kReusesSource},
    {"Cos",     {768, 384, 3},                         {2048, 512, 4}, kHalfRange},
    {"Cosh",    {512, 256, 2},                         {1536, 384, 3}},
    {"Digamma", {1536, 768, 6, kBreaks},               {4096, 1024, 8}, {}, kReusesSource},
    {"Digamma", {1792, 896, 7, kBreaks},               {4096, 1024, 8}},
    {"Erf",     {768, 384, 3},                         {2048, 512, 4}},
    {"Erfc",    {1792, 640, 5},                        {4096, 768, 6}},
    {"Floor",   kOneInstruction,                       {512, 128, 1}},
    {"Frac",    {.sharing = kBreaks},                  {1024, 256, 2}},
    {"Lgamma",  {1792, 896, 7, kBreaks},               {6656, 1664, 13}, {}, kReusesSource},
    {"Lgamma",  {2048, 1024, 8, kBreaks},              {6656, 1664, 13}},
    {"Log",     kOneInstruction,                       kOneInstruction},
    {"Log10",   {.order = kOpenEnd},                   {.order = kOpenEnd}},
    {"Log2",    {.order = kOpenEnd},                   {256, 128, 1}},
    {"Round",   {0, 0, 0, kAllowed, kSingle},          {256, 128, 1, kAllowed}},
    {"Sign",    {768, 384, 1, kBreaks, kFenced},       {768, 192, 1, kBreaks, kFenced, kHalves}},
    {"Sin",     {512, 256, 2, kBreaks},                {2048, 512, 4}, kHalfRange, kReusesSource},
    {"Sin",     {768, 384, 3},                         {2048, 512, 4}, kHalfRange},
    {"Sinh",    {256, 128, 1},                         {1024, 256, 2}},
    {"Tan",     {1024, 512, 4, kWorks, kPlain, kPacked}, {2560, 640, 5, kWorks, kPlain, kPacked},
     kHalfRange},
    {"Tanh",    {256, 128, 1},                         {1024, 256, 2}},
    {"Trunc",   {256, 0, 0, kAllowed},                 {512, 128, 1, kAllowed}},

    {"Fmod",    {256, 0, 0, kBreaks, kFenced},         {2048, 512, 3, kWorks, kFenced, kPacked}},
    {"Power",   {1280, 768, 4, kWorksAsSrc0, kFenced}, {2048, 1152, 7, kWorks, kFenced}},
    {"Power.of_integers", {1536, 768, 6, kWorksAsSrc1, kFenced}, {}},
    {"Xor",     {},                                    {256, 64, 1, kBreaks, kBothFirst, kHalves}},

    {"Axpy.with_scratch", kOneInstruction,             {1024, 256, 2}},
    {"ClampMax", kOneInstruction,                      kOneInstruction},
    {"ClampMin", kOneInstruction,                      kOneInstruction},
    {"Exp.by_series", {512, 64, 2, kBreaks},           {1024, 256, 4}, {}, kReusesSource},
    {"Exp.by_series", {768, 96, 3},                    {1024, 256, 4}},
    {"Exp",     kOneInstruction,                       kOneInstruction},

    {"FasterGelu",   {768, 128, 1, kAllowed},          {768, 256, 2, kAllowed}, {}, kPrecise},
    {"FasterGelu",   {768, 128, 1, kAllowed},          {768, 64, 1, kAllowed, kPlain, kHalves}},
    {"FasterGeluV2", {768, 384, 3, kAllowed},          {768, 512, 4, kAllowed}, {}, kPrecise},
    {"FasterGeluV2", {768, 384, 3, kAllowed},          {768, 192, 3, kAllowed, kPlain, kHalves}},
    {"Gelu",    {768, 256, 2, kAllowed},               {768, 384, 3, kAllowed}, {}, kPrecise},
    {"Gelu",    {768, 256, 2, kAllowed},               {768, 128, 2, kAllowed, kPlain, kHalves}},
    {"Sigmoid", {256, 32, 1, kWorks, kFenced},         {256, 32, 1, kWorks, kFenced, kHalves}},
    {"Silu",    {.sharing = kBreaks},                  {.sharing = kBreaks}},
    {"Swish",   {.sharing = kBreaks},                  {.sharing = kBreaks}},
    {"GeGLU",   {0, 0, 0, kBreaks, kGateFirst},        {1024, 128, 2, kWorks, kGateFirst, kPacked}},
    {"ReGlu",   {0, 0, 0, kWorksAsSrc1, kGateFirst},   {1536, 384, 3, kWorks, kBothFirst}},
    {"SwiGLU",  {0, 0, 0, kBreaks, kGateFirst},        {1536, 192, 3, kWorks, kGateFirst, kPacked}},
};
// clang-format on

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

// Null for the calls of chips that work in registers.
const MathRow* FindMathRow(uint64_t hash, bool option) {
  const auto* row = std::ranges::find_if(kMathRows, [&](const MathRow& each) {
    return each.name.hash == hash && (option || each.option == kDefault);
  });
  return row == std::end(kMathRows) ? nullptr : row;
}

bool IsWide(int64_t size) { return size >= SizeOf(DType::kFloat32); }

ScratchUse ScratchOfSequence(const Sequence& sequence, int64_t count) {
  const int64_t part = sequence.parts == 0 ? 0 : count * (sequence.layout == kHalves ? 2 : 4);
  return {sequence.least, sequence.advised, part, std::max(sequence.parts, 1),
          sequence.layout != kPacked};
}

}  // namespace

ScratchUse MathScratch(std::string_view call, bool option, int64_t size, int64_t count) {
  const MathRow* const row = FindMathRow(CallName::Hash(call), option);
  if (row == nullptr) return {};
  return ScratchOfSequence(IsWide(size) ? row->wide : row->narrow, count);
}

MathRules MathRulesOf(const CallName& name, bool option, DType dtype, int64_t count) {
  const MathRow* const row = FindMathRow(name.hash, option);
  if (row == nullptr) return {.call = {.tolerated = kAnySource}};
  const bool is_wide = IsWide(SizeOf(dtype));
  Sequence sequence = is_wide ? row->wide : row->narrow;
  // In registers, every element is read before it is written.
  if (!WorksInUb() && sequence.sharing != kAllowed) sequence.sharing = kWorks;
  return {CallRulesOf(sequence), ScratchOfSequence(sequence, count),
          row->option == kReusesSource && is_wide, row->domain};
}

}  // namespace tilebench::ascendc::detail
