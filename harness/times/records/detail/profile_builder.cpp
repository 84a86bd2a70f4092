#include "tilebench/times/records/detail/profile_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/times/records/csv.h"
#include "tilebench/times/records/detail/numbers.h"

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

void RemoveEvery(std::string& text, std::string_view piece) {
  for (size_t at = text.find(piece); at != std::string::npos; at = text.find(piece, at)) {
    text.erase(at, piece.size());
  }
}

void NormalizeTensors(TensorColumns& tensors) {
  for (std::string* cell : {&tensors.shapes, &tensors.dtypes, &tensors.formats}) {
    std::erase_if(*cell, [](char c) { return c == '"' || c == ' '; });
    if (IsMissingCell(*cell)) cell->clear();
  }
  RemoveEvery(tensors.formats, "FORMAT_");
}

// The "Add" of "Add_<32 hexadecimal digits>_0", as an operator's binaries are named; or nothing.
std::string TypeBeforeHash(const std::string& name) {
  constexpr size_t kHashDigits = 32;
  for (size_t at = name.find('_'); at != std::string::npos; at = name.find('_', at + 1)) {
    const size_t end = std::min(name.find_first_not_of("0123456789abcdef", at + 1), name.size());
    if (end - at - 1 == kHashDigits) return name.substr(0, at);
  }
  return "";
}

// `msprof op` writes the kind of core under Op Type, and the type nowhere but in the name.
void MoveCoreOutOfType(KernelSignature& signature) {
  for (const auto& [word, core] :
       {std::pair{"cube", "AI_CORE"}, {"vector", "AI_VECTOR_CORE"}, {"mix", "MIX_AIC"}}) {
    if (signature.type != word || !signature.core.empty()) continue;
    signature.core = core;
    signature.type = TypeBeforeHash(signature.name);
  }
}

bool IsCommunication(const KernelSignature& signature) {
  if (signature.core == "HCCL" || signature.core == "COMMUNICATION") return true;
  if (CarriesCollective(signature.name, signature.core)) return true;
  const std::string& type = signature.type_or_name();
  return type.starts_with("hcom_") || type.starts_with("Hcom") || type.starts_with("hccl_");
}

// Gives a signature, whose fields hold a file's cells, the one spelling that all files share.
void Normalize(KernelSignature& signature, TimeSource source) {
  for (std::string* cell : {&signature.name, &signature.type, &signature.core}) {
    *cell = IsMissingCell(*cell) ? "" : std::string(WithoutFormulaGuard(*cell));
  }
  if (signature.type == "0") signature.type.clear();  // how some profilers spell "unknown"
  NormalizeTensors(signature.inputs);
  NormalizeTensors(signature.outputs);
  if (source == TimeSource::kModel) {
    const size_t slash = signature.name.rfind('/');
    signature.case_name = signature.name.substr(0, slash);
    signature.name.erase(0, slash + 1);
  } else if (source == TimeSource::kChip) {
    MoveCoreOutOfType(signature);
    signature.communication = IsCommunication(signature);
  }
}

}  // namespace

bool CarriesCollective(std::string_view name, std::string_view core) {
  if (name.starts_with("hcom_")) return false;
  return name.ends_with("AivKernel") || core == "COMMUNICATION" || core == "HCCL";
}

ProfileBuilder::ProfileBuilder(std::string origin, std::string encoding)
    : profile_{.origin = std::move(origin)}, encoding_(std::move(encoding)) {}

Decoding ProfileBuilder::decoding() {
  return {encoding_, [this](const std::string& /*file*/) { Note(kEncodingFallbackNote); }};
}

LaunchRecord& ProfileBuilder::Add(const SignatureCells& cells) {
  const std::string_view name =
      profile_.source == TimeSource::kChip ? WithoutGroupCounters(cells.name) : cells.name;
  key_.assign(reinterpret_cast<const char*>(&rank_), sizeof rank_);
  key_ += name;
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
                                   .outputs = Copied(cells.outputs),
                                   .rank = rank_});
    Normalize(profile_.signatures.back(), profile_.source);
  }
  return profile_.launches.emplace_back(LaunchRecord{.signature = entry->second});
}

void ProfileBuilder::Note(std::string note) {
  if (std::ranges::find(profile_.notes, note) == profile_.notes.end()) {
    profile_.notes.push_back(std::move(note));
  }
}

// The two rows of one collective have the same start and duration, and come in either order.
void ProfileBuilder::DropSecondListings() {
  const auto carries = [](const KernelSignature& kernel) {
    return kernel.communication && CarriesCollective(kernel.name, kernel.core);
  };
  if (std::ranges::none_of(profile_.signatures, carries)) return;
  const auto key_of = [&](const LaunchRecord& launch) {
    return std::tuple(profile_.of(launch).rank, launch.start_ns, launch.duration_us);
  };
  std::multiset<std::tuple<int32_t, int64_t, double>> collectives;
  for (const LaunchRecord& launch : profile_.launches) {
    if (launch.timed() && profile_.of(launch).name.starts_with("hcom_")) {
      collectives.insert(key_of(launch));
    }
  }
  const size_t dropped = std::erase_if(profile_.launches, [&](const LaunchRecord& launch) {
    return launch.timed() && carries(profile_.of(launch)) &&
           !collectives.extract(key_of(launch)).empty();
  });
  if (dropped > 0) Note(kListedTwiceNote);
}

Profile ProfileBuilder::Finish() && {
  DropSecondListings();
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
