#include "tilebench/times/records/detail/profile_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/times/records/detail/spelling.h"

namespace tilebench {
namespace {

// "hcom_allReduce__586_0_1" has other numbers in every launch and in every run.
std::string_view WithoutGroupCounters(std::string_view name) {
  if (!name.starts_with("hcom_")) return name;
  return name.substr(0, name.find_last_not_of("0123456789_") + 1);
}

CoreCounts MostVoted(const std::map<CoreCounts, int64_t>& votes) {
  const auto best = std::ranges::max_element(votes, {}, [](auto vote) { return vote.second; });
  return best == votes.end() ? CoreCounts() : best->first;
}

TensorColumns Copied(const TensorCells& cells) {
  return {std::string(cells.shapes), std::string(cells.dtypes), std::string(cells.formats)};
}

}  // namespace

ProfileBuilder::ProfileBuilder(std::string origin, std::string encoding)
    : profile_{.origin = std::move(origin)}, encoding_(std::move(encoding)) {}

Decoding ProfileBuilder::decoding() {
  return {encoding_, [this](const std::string& /*file*/) { Note(kEncodingFallbackNote); }};
}

LaunchRecord& ProfileBuilder::Add(const SignatureCells& cells) {
  const std::string_view name =
      profile_.source == TimeSource::kChip ? WithoutGroupCounters(cells.name) : cells.name;
  key_ = name;
  for (const std::string_view cell :
       {cells.type, cells.core, cells.inputs.shapes, cells.inputs.dtypes, cells.inputs.formats,
        cells.outputs.shapes, cells.outputs.dtypes, cells.outputs.formats}) {
    key_ += '\0';
    key_ += cell;
  }
  const auto [entry, is_new] = signature_of_key_.try_emplace(key_, profile_.signatures.size());
  if (is_new) {
    profile_.signatures.push_back({.name = std::string(name),
                                   .type = std::string(cells.type),
                                   .core = std::string(cells.core),
                                   .inputs = Copied(cells.inputs),
                                   .outputs = Copied(cells.outputs)});
    Normalize(profile_.signatures.back(), profile_.source);
  }
  return profile_.launches.emplace_back(LaunchRecord{.signature = entry->second});
}

void ProfileBuilder::Note(std::string note) {
  if (std::ranges::find(profile_.notes, note) == profile_.notes.end()) {
    profile_.notes.push_back(std::move(note));
  }
}

Profile ProfileBuilder::Finish() && {
  const int64_t launches = std::ssize(profile_.launches);
  const int64_t timed = std::ranges::count_if(profile_.launches, &LaunchRecord::timed);
  if (timed == 0) {
    throw InputError(fmt::format("{}: no kernels{}; was anything run while it was recorded?",
                                 profile_.origin, launches > 0 ? " with a duration" : ""));
  }
  if (timed < launches) {
    Note(fmt::format("no duration for {} of {} launches: they are counted, but are in no total",
                     launches - timed, launches));
  }
  const CoreCounts cores = MostVoted(core_votes_);
  profile_.cube_cores = cores.cube;
  profile_.vector_cores = cores.vector;
  return std::move(profile_);
}

}  // namespace tilebench
