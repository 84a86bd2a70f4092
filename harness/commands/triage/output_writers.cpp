#include "tilebench/commands/triage/output_writers.h"

#include <algorithm>
#include <stdexcept>

#include "tilebench/values/diagnosis/locate.h"

namespace tilebench {
namespace {

// The output in the device's order, with these flags on each element.
enum ElementFlag : uint8_t { kIsReal = 1, kIsWrong = 2, kIsWritten = 4 };

class WriteCounter {
 public:
  WriteCounter(const DeviceTensor& tensor, std::span<const uint8_t> wrong)
      : element_bytes_(SizeOf(tensor.dtype)),
        flags_(ElementCount(DeviceShape(tensor.shape, tensor.layout))) {
    const auto place_of = [&](int64_t index) {
      return IsPlain(tensor.layout.format) ? index
                                           : DeviceIndex(index, tensor.shape, tensor.layout);
    };
    for (int64_t index = 0; index < std::ssize(wrong); ++index) {
      flags_[place_of(index)] = wrong[index] != 0 ? kIsReal | kIsWrong : kIsReal;
    }
    first_wrong_ = place_of(std::ranges::find(wrong, 1) - wrong.begin());
  }

  // Returns false, and counts nothing, if the launch does not write to the output.
  bool AddLaunch(const std::string& type, const Trace& trace, int64_t offset) {
    std::vector<uint8_t> block_is_wrong(trace.block_dim);
    for (const ProgramTrace& program : trace.programs) {
      Written by_program;
      for (int64_t position = 0; position < std::ssize(program.events); ++position) {
        const Event& event = program.events[position];
        Written by_event;
        for (const Region& region : program.RegionsOf(event)) {
          if (IsGlobal(region.space) && region.access != Access::kRead) {
            Mark(region, offset, by_event);
          }
        }
        writers_.tiles.Add(by_event.elements, by_event.wrong);
        by_program.elements += by_event.elements;
        by_program.wrong += by_event.wrong;
        if (by_event.first_wrong && ++writers_.first_wrong_writes <= kWritersNamed) {
          writers_.first_wrong.push_back(
              {type, Describe(program), program.block, position, event.site});
        }
      }
      writers_.programs.Add(by_program.elements, by_program.wrong);
      if (by_program.wrong > 0) block_is_wrong[program.block] = 1;
    }
    writers_.blocks =
        RangesWhere(trace.block_dim, [&](int64_t block) { return block_is_wrong[block] != 0; });
    return writers_.tiles.total > 0;
  }

  OutputWriters Finish() {
    writers_.never_written = std::ranges::count(flags_, kIsReal | kIsWrong);
    return std::move(writers_);
  }

 private:
  static constexpr int64_t kWritersNamed = 4;

  struct Written {
    int64_t elements = 0;
    int64_t wrong = 0;
    bool first_wrong = false;
  };

  void Mark(const Region& region, int64_t offset, Written& written) {
    for (int64_t line = 0; line < int64_t{region.planes} * region.rows; ++line) {
      const int64_t start = region.offset + line / region.rows * region.plane_pitch +
                            line % region.rows * region.row_pitch - offset;
      const int64_t begin = std::max<int64_t>(start, 0) / element_bytes_;
      const int64_t end =
          std::min(std::ssize(flags_),
                   CeilDiv(std::max<int64_t>(start + region.row_bytes, 0), element_bytes_));
      for (int64_t place = begin; place < end; ++place) {
        written.elements += flags_[place] & kIsReal;
        written.wrong += (flags_[place] & kIsWrong) != 0;
        flags_[place] |= kIsWritten;
      }
      written.first_wrong |= begin <= first_wrong_ && first_wrong_ < end;
    }
  }

  int64_t element_bytes_;
  std::vector<uint8_t> flags_;
  int64_t first_wrong_ = 0;
  OutputWriters writers_;
};

}  // namespace

void WriterCounts::Add(int64_t elements, int64_t wrong_elements) {
  if (elements > 0) ++total;
  if (wrong_elements == 0) return;
  ++wrong;
  their_elements += elements;
  their_wrong_elements += wrong_elements;
}

const DeviceTensor& DeviceTensorOf(const KernelInfo& info, const std::string& output) {
  const auto found = std::ranges::find(info.tensors, output, &DeviceTensor::name);
  if (found == info.tensors.end()) {
    throw std::invalid_argument("the kernel has no tensor named " + output);
  }
  return *found;
}

OutputWriters FindWriters(const KernelInfo& info, const std::vector<Trace>& traces,
                          const std::string& output, std::span<const uint8_t> wrong) {
  WriteCounter counter(DeviceTensorOf(info, output), wrong);
  for (int64_t launch = std::ssize(traces) - 1; launch >= 0; --launch) {
    const Trace& trace = traces[launch];
    const auto allocation = std::ranges::find(trace.allocations, output, &Allocation::name);
    if (allocation != trace.allocations.end() &&
        counter.AddLaunch(info.launches[launch].type, trace, allocation->offset)) {
      break;
    }
  }
  return counter.Finish();
}

}  // namespace tilebench
