#include "tilebench/runner/detail/fingerprint.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "tilebench/base/hash.h"
#include "tilebench/base/parallel.h"
#include "tilebench/chip/trace/footprint.h"
#include "tilebench/toolkit/compiler/user_kernel.h"

namespace tilebench {
namespace {

// Field by field, since a struct's padding holds anything.
template <typename... Fields>
void AppendFields(std::string& bytes, const Fields&... fields) {
  (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
}

std::string FingerprintOfProgram(const ProgramTrace& program) {
  constexpr size_t kFoldBytes = 1 << 16;
  std::string bytes;
  AppendFields(bytes, program.core, program.block, program.sub_block);
  for (const Event& event : program.events) {
    AppendFields(bytes, event.opcode, event.pipe, event.peer, event.variant, event.traits,
                 event.element_bytes, event.id, event.m, event.n, event.k, event.scalar_cycles);
    bytes += event.site.call;  // all that tells Add from Sub
    for (const Region& region : program.RegionsOf(event)) {
      AppendFields(bytes, region.space, region.access, region.bypasses_l2, region.peer,
                   region.planes, region.rows, region.row_bytes, region.offset, region.row_pitch,
                   region.plane_pitch);
    }
    if (bytes.size() > kFoldBytes) bytes.assign(HashOf(bytes));
  }
  for (const CallSequence& sequence : program.sequences) {
    AppendFields(bytes, sequence.in_registers, sequence.fetches_addresses);
    for (const InstructionRun& run : sequence.runs) {
      AppendFields(bytes, run.cost, run.element_bytes, run.sources, run.is_ragged, run.calls,
                   run.repeats, run.barriers, run.scalar_waits, run.scalar_reads);
    }
  }
  return HashOf(bytes);
}

// A set of bytes, which is merged now and then to keep it small.
class ByteRuns {
 public:
  void Add(int64_t begin, int64_t end) {
    constexpr size_t kFewestRunsToMerge = 4096;
    runs_.push_back({begin, end});
    if (runs_.size() <= 2 * merged_size_ + kFewestRunsToMerge) return;
    runs_ = Merged(std::move(runs_));
    merged_size_ = runs_.size();
  }
  Intervals Take() { return Merged(std::move(runs_)); }

 private:
  std::vector<Interval> runs_;
  size_t merged_size_ = 0;
};

// What spills into the tensor's alignment padding is left out.
void AddWrites(const ProgramTrace& program, const Allocation& tensor, ByteRuns& written) {
  for (const Region& region : program.outer_regions) {
    const int64_t start = region.offset - tensor.offset;
    if (!IsGlobal(region.space) || region.access == Access::kRead) continue;
    if (start < 0 || start >= tensor.bytes) continue;
    ForEachRun(region, [&](Interval run) {
      written.Add(run.begin - tensor.offset, std::min(run.end - tensor.offset, tensor.bytes));
    });
  }
}

}  // namespace

std::string FingerprintOfInstructions(std::span<const Trace> traces) {
  std::string bytes;
  for (const Trace& trace : traces) {
    std::vector<std::string> programs(trace.programs.size());
    ParallelFor(std::ssize(programs), [&](int64_t index) {
      programs[index] = FingerprintOfProgram(trace.programs[index]);
    });
    bytes += fmt::format("{}:{};", trace.cores, fmt::join(programs, ""));
  }
  return HashOf(bytes);
}

std::string FingerprintOfWrites(std::span<const Trace> traces,
                                const std::vector<TensorSpec>& outputs) {
  std::string bytes;
  for (const TensorSpec& output : outputs) {
    ByteRuns written;
    for (const Trace& trace : traces) {
      const auto tensor = std::ranges::find(trace.allocations, output.name, &Allocation::name);
      if (tensor == trace.allocations.end()) continue;
      for (const ProgramTrace& program : trace.programs) AddWrites(program, *tensor, written);
    }
    bytes += output.name;
    for (const auto& [begin, end] : written.Take()) AppendFields(bytes, begin, end);
  }
  return HashOf(bytes);
}

// Piece by piece, since a tensor may be larger than this machine's memory.
std::string FingerprintOfFile(const std::filesystem::path& path) {
  constexpr size_t kPieceBytes = 1 << 20;
  std::ifstream file(path, std::ios::binary);
  std::string piece(kPieceBytes, '\0');
  std::string hashes;
  while (file.read(piece.data(), kPieceBytes).gcount() > 0) {
    hashes += HashOf(std::string_view(piece).substr(0, file.gcount()));
  }
  return HashOf(hashes);
}

std::string FingerprintOfPlan(const Plan& plan) {
  std::string text = fmt::format("{} {} {} {}", plan.operation->Name(), plan.kernel->Name(),
                                 plan.param.device.fingerprint, Name(plan.param.dtype));
  if (const auto* source = dynamic_cast<const UserKernel*>(plan.kernel.get())) {
    text += source->fingerprint();
    // A script or a build file decides these, and the kernel's own fingerprint leaves them out.
    for (const Launch& launch : plan.info.launches) text += launch.auto_sync ? " auto" : " manual";
    for (const DeviceTensor& tensor : plan.info.tensors) {
      text += HashOf({reinterpret_cast<const char*>(tensor.content.data()), tensor.content.size()});
    }
  }
  for (const auto& [key, value] : plan.param.params) {
    text += fmt::format(" {}={}", key, FormatParam(value));
  }
  for (const auto& [knob, value] : plan.info.tuning) text += fmt::format(" {}={}", knob, value);
  for (const auto& [field, value] : plan.info.tiling) text += fmt::format(" {}={}", field, value);
  for (const DeviceTensor& tensor : plan.info.tensors) {
    text += fmt::format(" {} {} {}", tensor.name, Name(tensor.dtype), FormatShape(tensor.shape));
  }
  return HashOf(text);
}

}  // namespace tilebench
