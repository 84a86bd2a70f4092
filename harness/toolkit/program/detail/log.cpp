#include "tilebench/toolkit/program/detail/log.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <type_traits>

#include "tilebench/base/error.h"
#include "tilebench/toolkit/program/detail/settings.h"

namespace tilebench::program {
namespace {

enum class Record : uint64_t { kLaunch, kHostRead, kFinding, kFault, kStop };

struct RecordHeader {
  Record record;
  uint64_t bytes;  // that follow
};

void WriteAll(const void* data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t count =
        write(kLogDescriptor, static_cast<const char*>(data) + done, bytes - done);
    if (count < 0 && errno != EINTR) _exit(EXIT_FAILURE);
    done += std::max<ssize_t>(count, 0);
  }
}

void WriteRecord(Record record, std::initializer_list<std::string_view> pieces) {
  RecordHeader header{record, 0};
  for (const std::string_view piece : pieces) header.bytes += piece.size();
  WriteAll(&header, sizeof header);
  for (const std::string_view piece : pieces) WriteAll(piece.data(), piece.size());
}

template <typename Plain>
std::string_view BytesOf(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Writes or reads values, so that one list of a struct's members serves both.
class Archive {
 public:
  Archive() = default;
  explicit Archive(std::string_view unread) : unread_(unread), reads_(true) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (Visit(values), ...);
  }
  [[nodiscard]] const std::string& written() const { return written_; }
  [[nodiscard]] std::string_view unread() const { return unread_; }

 private:
  void Raw(void* data, size_t bytes) {
    if (bytes == 0) return;
    if (!reads_) return void(written_.append(static_cast<const char*>(data), bytes));
    Require(bytes);
    std::memcpy(data, unread_.data(), bytes);
    unread_.remove_prefix(bytes);
  }

  void Require(size_t bytes) const {
    if (reads_ && bytes > unread_.size()) {
      throw InputError("the program has damaged tilebench's record of its launches");
    }
  }

  template <typename Value>
  void Visit(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      Raw(&value, sizeof value);
    } else {  // a string or a vector
      size_t count = value.size();
      Visit(count);
      Require(count);
      value.resize(count);
      if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
        Raw(value.data(), count * sizeof(typename Value::value_type));
      } else {
        for (auto& item : value) Visit(item);
      }
    }
  }

  void Visit(Finding& f) { (*this)(f.kind, f.severity, f.message); }
  void Visit(HostRead& r) { (*this)(r.call, r.allocation, r.bytes); }
  void Visit(CallSequence& s) { (*this)(s.runs, s.in_registers, s.fetches_addresses); }
  void Visit(Allocation& a) { (*this)(a.name, a.role, a.offset, a.bytes, a.reach, a.host_written); }
  void Visit(Trace& t) {
    (*this)(t.kind, t.block_dim, t.cores, t.programs, t.allocations, t.findings, t.compiler,
            t.completed, t.auto_sync, t.vectors_in_order);
  }
  void Visit(ProgramTrace& p) {
    (*this)(p.core, p.block, p.sub_block, p.is_coupled, p.events, p.local_regions, p.outer_regions,
            p.sequences, p.peak_bytes);
  }
  // Elements that programs share follow the first use of their identity.
  template <typename Item>
  void VisitShared(SharedVector<Item>& items, std::map<uintptr_t, SharedVector<Item>>& known) {
    auto identity = reinterpret_cast<uintptr_t>(items.identity());
    Visit(identity);
    const auto [entry, is_new] = known.try_emplace(identity, items);
    LargeVector<Item> copy;
    if (is_new) Visit(reads_ ? entry->second.Edit() : copy = {items.begin(), items.end()});
    if (reads_) items = entry->second;
  }
  void Visit(SharedVector<Region>& regions) { VisitShared(regions, regions_); }
  void Visit(SharedVector<Event>& events) { VisitShared(events, events_); }
  void Visit(LargeVector<Event>& events) {
    Visit<LargeVector<Event>>(events);
    for (Event& event : events) {
      VisitStatic(event.site.call);
      VisitStatic(event.site.file);
    }
  }

  // A site's text follows the first use of its address, and lasts as long as the reading process.
  void VisitStatic(const char*& text) {
    const auto [known, is_new] = statics_.try_emplace(text, text);
    if (is_new) {
      std::string content = reads_ ? "" : text;
      Visit(content);
      static std::mutex mutex;
      static auto& kept = *new std::set<std::string>;  // NOLINT(cppcoreguidelines-owning-memory)
      const std::scoped_lock lock(mutex);
      if (reads_) known->second = kept.insert(content).first->c_str();
    }
    text = known->second;
  }

  std::string written_;
  std::string_view unread_;
  bool reads_ = false;
  std::map<uintptr_t, SharedVector<Event>> events_;
  std::map<uintptr_t, SharedVector<Region>> regions_;
  std::map<const char*, const char*> statics_;
};

template <typename... Values>
void WriteValues(Record record, const Values&... values) {
  Archive archive;
  archive(const_cast<Values&>(values)...);
  WriteRecord(record, {archive.written()});
}

// What the host reads back is a result, in every launch that sees it.
void MarkResults(std::vector<Trace>& traces) {
  std::set<int64_t> read;
  for (const Trace& trace : traces) {
    for (const HostRead& each : trace.host_reads) read.insert(each.allocation);
  }
  for (Trace& trace : traces) {
    for (Allocation& allocation : trace.allocations) {
      if (read.contains(allocation.offset)) allocation.role = Allocation::Role::kResult;
    }
  }
}

}  // namespace

void LogLaunch(const ProgramOutcome::Call& call, const Trace& trace, double host_seconds) {
  WriteValues(Record::kLaunch, call.kernel, call.place, trace, host_seconds);
}

void LogHostRead(const HostRead& read) { WriteValues(Record::kHostRead, read); }

void LogFinding(const Finding& finding) { WriteValues(Record::kFinding, finding); }

void LogFault(FindingKind kind, std::string_view problem, std::span<void* const> stack) {
  const size_t frames = stack.size();
  WriteRecord(Record::kFault, {BytesOf(kind),
                               BytesOf(frames),
                               {reinterpret_cast<const char*>(stack.data()), stack.size_bytes()},
                               problem});
}

void LogStop(std::string_view reason) { WriteRecord(Record::kStop, {reason}); }

Log ReadLog(std::string_view bytes,
            const std::function<std::string(std::span<const uint64_t>)>& line_of) {
  Log log;
  std::vector<Trace>& traces = log.execution.traces;
  ProgramOutcome& outcome = log.execution.program.emplace();
  std::set<std::vector<uint64_t>> faulty_stacks;
  for (RecordHeader header{}; bytes.size() >= sizeof header; bytes.remove_prefix(header.bytes)) {
    std::memcpy(&header, bytes.data(), sizeof header);
    bytes.remove_prefix(sizeof header);
    if (header.bytes > bytes.size()) break;  // the process ended while it wrote this
    Archive archive(bytes.substr(0, header.bytes));
    if (header.record == Record::kLaunch) {
      ProgramOutcome::Call& call = outcome.launches.emplace_back();
      double seconds = 0;
      archive(call.kernel, call.place, traces.emplace_back(), seconds);
      log.execution.host_seconds += seconds;
      for (Finding& each : traces.back().findings) each.place.launch = std::ssize(traces) - 1;
    } else if (header.record == Record::kHostRead && !traces.empty()) {
      archive(traces.back().host_reads.emplace_back());
    } else if (header.record == Record::kFinding) {
      archive(outcome.findings.emplace_back());
    } else if (header.record == Record::kFault) {
      FindingKind kind{};
      std::vector<uint64_t> stack;
      archive(kind, stack);
      if (!faulty_stacks.insert(stack).second) continue;
      const std::string line = line_of(stack);
      const std::string where = line.empty() ? "the program" : "the host's code at " + line;
      outcome.findings.push_back(
          {kind, Severity::kError, fmt::format("{}: {}", where, archive.unread())});
    } else if (header.record == Record::kStop) {
      if (header.bytes > 0) throw InputError(std::string(archive.unread()));
      log.stopped = true;
    }
  }
  MarkResults(traces);
  return log;
}

}  // namespace tilebench::program
