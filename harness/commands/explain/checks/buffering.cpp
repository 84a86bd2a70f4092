#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "tilebench/base/text.h"
#include "tilebench/commands/explain/checks/checks.h"
#include "tilebench/commands/explain/explain.h"

namespace tilebench::detail {
namespace {

// Data flows through the pipes in this order, so a wait for a later one is a wait for a buffer to
// be given back.
bool AwaitsFreeBuffer(const Event& event) {
  constexpr std::array kFlow = {Pipe::kMte2,    Pipe::kMte1,   Pipe::kCube,
                                Pipe::kFixpipe, Pipe::kVector, Pipe::kMte3};
  return event.opcode == Opcode::kWaitFlag && event.peer != Pipe::kScalar &&
         std::ranges::find(kFlow, event.peer) > std::ranges::find(kFlow, event.pipe);
}

using FlagKey = std::tuple<Pipe, Pipe, uint16_t>;
FlagKey FlagOf(const Event& wait) { return {wait.peer, wait.pipe, wait.id}; }

// What one line writes, from one tensor, each time that it has waited for a free buffer.
struct Refills {
  Site site;
  Space space = Space::kUb;
  int64_t last_offset = -1;
  int64_t in_place = 0;   // into the buffer that it filled last
  int64_t elsewhere = 0;  // the first one included
  std::set<FlagKey> flags;
};

std::vector<Refills> SingleBuffersOf(const Trace& trace, const ProgramTrace& program) {
  std::map<std::pair<SiteKey, const Allocation*>, Refills> streams;
  std::array<std::vector<FlagKey>, kPipeCount> awaited;  // since the pipe's last instruction
  for (const Event& event : program.events) {
    std::vector<FlagKey>& flags = awaited[static_cast<int>(event.pipe)];
    if (AwaitsFreeBuffer(event)) flags.push_back(FlagOf(event));
    if (flags.empty() || event.region_count == 0) continue;
    const std::span<const Region> regions = program.RegionsOf(event);
    const Region& written = regions.front();
    if (!IsGlobal(written.space)) {
      Refills& stream = streams[{KeyOf(event.site), AllocationOf(trace, regions.back())}];
      stream.site = event.site;
      stream.space = written.space;
      const bool moved = std::exchange(stream.last_offset, written.offset) != written.offset;
      ++(moved ? stream.elsewhere : stream.in_place);
      stream.flags.insert(flags.begin(), flags.end());
    }
    flags.clear();
  }
  std::vector<Refills> singles;
  for (auto& [key, stream] : streams) {
    if (stream.in_place > stream.elsewhere) singles.push_back(std::move(stream));
  }
  return singles;
}

// Without its first wait, each wait on a flag pairs with the set of one round earlier, just as if
// there were one more buffer.
void AddSecondBuffers(const Trace& trace, ProgramTrace& program) {
  std::set<FlagKey> flags;
  for (Refills& stream : SingleBuffersOf(trace, program)) flags.merge(stream.flags);
  std::erase_if(program.events.Edit(), [&](const Event& event) {
    return event.opcode == Opcode::kWaitFlag && flags.erase(FlagOf(event)) > 0;
  });
}

}  // namespace

std::optional<Advice> CheckBuffering(const TracedCase& traced) {
  SiteWeights sites;
  std::map<Space, int64_t> headroom;
  for (const Trace& trace : traced.traces) {
    std::set<Space> spaces;
    for (const ProgramTrace& program : trace.programs) {
      for (const Refills& stream : SingleBuffersOf(trace, program)) {
        sites.Add(stream.site, stream.in_place);
        spaces.insert(stream.space);
      }
    }
    for (const BufferUse& buffer : BufferUses(trace, traced.device)) {
      if (spaces.contains(buffer.space)) headroom.emplace(buffer.space, buffer.headroom());
    }
  }
  if (sites.count() == 0) return std::nullopt;
  std::string evidence = fmt::format(
      "{:.0f} tiles wait for the buffer that the tile before them is still in", sites.weight());
  for (const auto& [space, bytes] : headroom) {
    evidence += fmt::format("; {} has {} free", Name(space), FormatBytes(bytes));
  }
  return Advice{AdviceKind::kDoubleBuffering,
                "double the buffers, with smaller tiles if two do not fit", evidence, sites.Worst(),
                traced.GainIfEdited(AddSecondBuffers)};
}

}  // namespace tilebench::detail
