#include "tilebench/chip/emulator/dsp.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <vector>

#include "tilebench/chip/emulator/detail/dsp_loops.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"
#include "tilebench/tensor/convert.h"

namespace tilebench::dsp {
namespace {

// Sizes and pitches within these cannot overflow, and are far beyond any memory.
constexpr int64_t kMaxCount = INT32_MAX;
constexpr int64_t kMaxPitch = int64_t{1} << 48;

struct Argument {
  View view;
  Size size;
  Access access = Access::kRead;
};

// One instruction of the current program, from its checks to its bytes.
class Instruction {
 public:
  explicit Instruction(const Site& site) : program_(Program::Current()), site_(site) {
    Require(program_.core() == CoreKind::kDsp, "this needs a DSP core");
  }

  void Require(bool holds, const char* problem) const {
    if (!holds) program_.Fail(FindingKind::kIllegalInstruction, site_, problem);
  }

  // The first argument is the destination. Returns whether to do the work.
  bool Issue(Event event, std::initializer_list<Argument> arguments) const {
    Operand operands[3];
    size_t count = 0;
    for (const Argument& argument : arguments) operands[count++] = CheckedOperand(argument);
    event.site = site_;
    const bool works = program_.Issue(event, std::span(operands, count));
    if (!operands[0].extent.empty()) CheckDestination(std::span(operands, count));
    return works;
  }

  // `depth` is the number of multiply-adds behind each element of the destination.
  bool IssueVector(std::initializer_list<Argument> arguments, int64_t depth) const {
    for (const Argument& argument : arguments) CheckVectorView(argument.view);
    const auto& [destination, size, access] = *arguments.begin();
    Require(depth == 0 || destination.dtype == DType::kFloat32, "sums must be float32");
    return Issue({.opcode = Opcode::kDspVector,
                  .pipe = Pipe::kVector,
                  .element_bytes = sizeof(float),
                  .m = static_cast<uint32_t>(size.planes) * static_cast<uint32_t>(size.rows),
                  .n = static_cast<uint32_t>(size.columns),
                  .k = static_cast<uint32_t>(depth)},
                 arguments);
  }

  [[nodiscard]] Program& program() const { return program_; }

  [[nodiscard]] bool IsPrivate(const Address& address) const {
    if (!IsGlobal(address.space)) return address.space == Space::kPrivate;
    const Allocation* tensor = program_.arena().Nearest(address.offset);
    return tensor != nullptr && tensor->home == Space::kResident;
  }

  // These three take views that Issue has checked.
  [[nodiscard]] Rows<std::byte> Bytes(const View& view) const {
    const int64_t element = SizeOf(view.dtype);
    return {program_.Bytes(view.address), view.row_pitch * element, view.plane_pitch * element};
  }

  [[nodiscard]] Rows<float> Floats(const View& view) const {
    return {reinterpret_cast<float*>(program_.Bytes(view.address)), view.row_pitch,
            view.plane_pitch};
  }

  // A source as float32: in place, or else converted into `scratch`.
  Rows<float> Widened(const View& view, Size size, std::vector<float>& scratch) const {
    if (view.dtype == DType::kFloat32) return Floats(view);
    size = WithoutRepeats(view, size);
    scratch.resize(std::max<size_t>(scratch.size(), size.planes * size.rows * size.columns));
    const Rows<float> wide{scratch.data(), size.rows > 1 ? size.columns : 0,
                           size.planes > 1 ? size.rows * size.columns : 0};
    if (view.row_pitch == size.columns) size = {size.planes, 1, size.rows * size.columns};
    ForEachRowPair(wide, Bytes(view), size, [&](float* to, const std::byte* from) {
      ToFloats(view.dtype, from, size.columns, to);
    });
    return wide;
  }

 private:
  static Size WithoutRepeats(const View& view, Size size) {
    if (view.row_pitch == 0) size.rows = std::min<int64_t>(size.rows, 1);
    if (view.plane_pitch == 0) size.planes = std::min<int64_t>(size.planes, 1);
    return size;
  }

  [[nodiscard]] Operand CheckedOperand(const Argument& argument) const {
    auto [view, size, access] = argument;
    for (const int64_t count : {size.planes, size.rows, size.columns}) {
      program_.RequireRange(site_, "a size", count, 0, kMaxCount);
    }
    for (const int64_t pitch : {view.row_pitch, view.plane_pitch}) {
      program_.RequireRange(site_, "a pitch", pitch, 0, kMaxPitch);
    }
    Require(IsGlobal(view.address.space) || view.address.space == Space::kPrivate,
            "a DSP has only DDR, shared and private memory");
    const int64_t element = SizeOf(view.dtype);
    if (view.address.offset % element != 0) {
      program_.Fail(FindingKind::kMisaligned, site_,
                    fmt::format("a {} operand does not start at a multiple of {} bytes",
                                Name(view.dtype), element));
    }
    if (access == Access::kRead) size = WithoutRepeats(view, size);
    return {view.address,
            access,
            {size.columns * element, size.rows, view.row_pitch * element, size.planes,
             view.plane_pitch * element}};
  }

  void CheckVectorView(const View& view) const {
    Require(IsPrivate(view.address), "the vector unit reaches only private memory; use Dma first");
    if (view.dtype != DType::kFloat32 &&
        !(view.dtype == DType::kFloat16 && program_.device().has_float16)) {
      program_.Fail(
          FindingKind::kIllegalInstruction, site_,
          fmt::format("{} has no {} arithmetic", program_.device().name, Name(view.dtype)));
    }
  }

  // An overlap would make the result depend on the order in which lanes are worked through.
  void CheckDestination(std::span<const Operand> operands) const {
    const auto& [to, access, extent] = operands.front();
    const Extent plane{extent.row_bytes, extent.rows, extent.row_pitch};
    Require((extent.rows == 1 || extent.row_pitch >= extent.row_bytes) &&
                (extent.planes == 1 || extent.plane_pitch >= plane.span()),
            "the destination's rows or planes overlap; each pitch must cover what it steps over");
    for (const Operand& source : operands.subspan(1)) {
      const Address& from = source.address;
      Require(IsGlobal(to.space) != IsGlobal(from.space) ||
                  to.offset + extent.span() <= from.offset ||
                  from.offset + source.extent.span() <= to.offset,
              "the destination overlaps a source");
    }
  }

  Program& program_;
  Site site_;
};

// No instruction suspends its program, so one pair serves all the programs of a host thread.
thread_local std::vector<float> widened_a;
thread_local std::vector<float> widened_b;

template <size_t kBytes>
void CopyElements(const Rows<std::byte>& to, const Rows<std::byte>& from, const Size& size) {
  ForEachRowPair(to, from, size,
                 [](std::byte* x, const std::byte* y) { std::memcpy(x, y, kBytes); });
}

}  // namespace

int BlockIndex() { return Program::Current().block(); }
int BlockCount() { return Program::Current().config().block_dim; }

void Dma(const View& to, const View& from, const Size& size, const Site& site) {
  const Instruction dma(site);
  dma.Require(to.dtype == from.dtype, "DMA does not convert; give both views one type");
  const Event event{.opcode = Opcode::kCopy,
                    .pipe = dma.IsPrivate(to.address) ? Pipe::kMte2 : Pipe::kMte3,
                    .element_bytes = static_cast<uint8_t>(SizeOf(to.dtype))};
  if (!dma.Issue(event, {{to, size, Access::kWrite}, {from, size}})) return;
  Note<effect::Tiled>(dma.program(), size, to, from);
  const int64_t row_bytes = size.columns * SizeOf(to.dtype);
  if (row_bytes == 2) return CopyElements<2>(dma.Bytes(to), dma.Bytes(from), size);
  if (row_bytes == 4) return CopyElements<4>(dma.Bytes(to), dma.Bytes(from), size);
  ForEachRowPair(dma.Bytes(to), dma.Bytes(from), size,
                 [&](std::byte* x, const std::byte* y) { std::memcpy(x, y, row_bytes); });
}

void Clear(const View& to, const Size& size, const Site& site) {
  const Instruction clear(site);
  if (!clear.IssueVector({{to, size, Access::kWrite}}, 0)) return;
  Note<effect::Filled>(clear.program(), Pattern{});
  const Rows<std::byte> rows = clear.Bytes(to);
  ForEachRow(
      {size.columns, size.rows, rows.row_pitch, size.planes, rows.plane_pitch},
      [&](int64_t row) { std::memset(rows.data + row, 0, size.columns * SizeOf(to.dtype)); });
}

void Convert(const View& to, const View& from, const Size& size, const Site& site) {
  const Instruction convert(site);
  const bool widens = from.dtype != DType::kFloat32;
  convert.Require(!widens || to.dtype == DType::kFloat32, "one of the two views must be float32");
  if (!convert.IssueVector({{to, size, Access::kWrite}, {from, size}}, 0)) return;
  Note<effect::Tiled>(convert.program(), size, to, from);
  if (widens) {
    ForEachRowPair(convert.Floats(to), convert.Bytes(from), size,
                   [&](float* x, const std::byte* y) { ToFloats(from.dtype, y, size.columns, x); });
  } else {
    ForEachRowPair(convert.Bytes(to), convert.Floats(from), size,
                   [&](std::byte* x, const float* y) { FromFloats(y, size.columns, to.dtype, x); });
  }
}

void MultiplyAdd(const View& sums, const View& a, const View& b, const Size& size,
                 const Site& site) {
  const Instruction multiply(site);
  if (!multiply.IssueVector({{sums, size, Access::kUpdate}, {a, size}, {b, size}}, 1)) return;
  Note<effect::Tiled>(multiply.program(), size, sums, a, b);
  SumElementProducts({multiply.Floats(sums), multiply.Widened(a, size, widened_a),
                      multiply.Widened(b, size, widened_b), size});
}

void MatrixMultiplyAdd(const View& sums, const View& a, const View& b, const Size& size,
                       int64_t depth, Sums start, const Site& site) {
  const Instruction multiply(site);
  multiply.Require(depth > 0, "the depth must be at least 1");
  const Size a_size{size.planes, size.rows, depth};
  const Size b_size{1, depth, size.columns};
  const Access access = start == Sums::kStart ? Access::kWrite : Access::kUpdate;
  if (!multiply.IssueVector({{sums, size, access}, {a, a_size}, {b, b_size}}, depth)) return;
  Note<effect::Tiled>(multiply.program(), size, sums, a, b, start == Sums::kContinue, depth);
  SumMatrixProducts({multiply.Floats(sums), multiply.Widened(a, a_size, widened_a),
                     multiply.Widened(b, b_size, widened_b), size},
                    depth, start);
}

void SetFlag(Pipe from, Pipe to, int id, const Site& site) {
  Program& program = Program::Current();
  program.RequireRange(site, "the flag", id, 0, kFirstQueueFlag - 1);
  program.SetFlag(from, to, id, site);
}

void WaitFlag(Pipe from, Pipe to, int id, const Site& site) {
  Program& program = Program::Current();
  program.RequireRange(site, "the flag", id, 0, kFirstQueueFlag - 1);
  program.WaitFlag(from, to, id, site);
}

}  // namespace tilebench::dsp
