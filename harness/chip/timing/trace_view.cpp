#include "tilebench/chip/timing/trace_view.h"

#include <fmt/compile.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <unordered_map>

#include "tilebench/base/json.h"

namespace tilebench {
namespace {

constexpr int kLaunchProcess = 1;

std::string JsonText(std::string_view text) {
  return Json(text).dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

// Times are rounded to whole nanoseconds first, so that spans which touch do not come to overlap.
int64_t WholeNs(double us) { return std::llround(us * 1000); }

// The vendor's tools take a bare array, with `ts` as a string; Perfetto takes that too.
class TraceViewWriter {
 public:
  explicit TraceViewWriter(size_t spans) {
    constexpr size_t kBytesPerSpan = 192;  // ample; pages that are not written cost nothing
    text_.reserve(spans * kBytesPerSpan);
    NameProcess(kLaunchProcess, "Ascend Hardware");
    NameThread(kLaunchProcess, 0, "Stream 0");
  }

  void Add(const ViewedLaunch& launch, size_t task) {
    const int64_t start_ns = WholeNs(launch.start_us);
    Slice(kLaunchProcess, 0, JsonText(launch.name), start_ns, WholeNs(launch.timing->duration_us));
    Write(FMT_COMPILE(R"("Task Id":{},"source":"modelled"}}}})"), task);
    for (const Span& span : launch.timing->timeline) Add(span, start_ns);
  }

  std::string Finish() && { return std::move(text_) + "\n]\n"; }

 private:
  // Through a buffer, since fmt grows a string anew for each field.
  void Write(const auto& format, const auto&... args) {
    fmt::memory_buffer piece;
    fmt::format_to(fmt::appender(piece), format, args...);
    text_.append(piece.data(), piece.size());
  }
  void BeginEvent() { text_ += text_.empty() ? "[\n" : ",\n"; }

  void Add(const Span& span, int64_t launch_ns) {
    constexpr int kProcessesPerKind = 10'000;
    const int process = (static_cast<int>(span.core_kind) + 1) * kProcessesPerKind + span.core;
    // Perfetto takes a thread's id to be unique across processes.
    const int thread = process * 10 + static_cast<int>(span.pipe);
    if (named_.insert(process).second) {
      NameProcess(process, fmt::format("{} core {}", Name(span.core_kind), span.core));
    }
    if (named_.insert(thread).second) NameThread(process, thread, Name(span.pipe));

    const int64_t start_ns = WholeNs(span.start_us);
    Slice(process, thread, Quoted(span.site.call), launch_ns + start_ns,
          WholeNs(span.end_us) - start_ns);
    Write(FMT_COMPILE(R"("block":{})"), span.block);
    if (span.site.line != 0) {
      const std::string_view path = span.site.file;
      Write(FMT_COMPILE(R"(,"file":{},"line":{})"), Quoted(path.substr(path.rfind('/') + 1)),
            span.site.line);
    }
    if (span.instructions > 1) {
      Write(FMT_COMPILE(R"(,"instructions":{},"busy_us":{:.3f})"), span.instructions, span.busy_us);
    }
    text_ += "}}";
  }

  // Leaves the event's `args` open.
  void Slice(int process, int thread, std::string_view quoted_name, int64_t start_ns, int64_t ns) {
    BeginEvent();
    Write(FMT_COMPILE(
              R"({{"ph":"X","name":{},"pid":{},"tid":{},"ts":"{}.{:03}","dur":{}.{:03},"args":{{)"),
          quoted_name, process, thread, start_ns / 1000, start_ns % 1000, ns / 1000, ns % 1000);
  }

  void Metadata(std::string_view what, int process, int thread, std::string_view args) {
    BeginEvent();
    Write(FMT_COMPILE(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{{}}}}})"), what, process,
          thread, args);
  }
  void NameProcess(int process, std::string_view name) {
    Metadata("process_name", process, 0, fmt::format(R"("name":"{}")", name));
    Metadata("process_sort_index", process, 0, fmt::format(R"("sort_index":{})", process));
  }
  void NameThread(int process, int thread, std::string_view name) {
    Metadata("thread_name", process, thread, fmt::format(R"("name":"{}")", name));
  }

  // For a site's strings, which are few and static.
  const std::string& Quoted(std::string_view text) {
    const auto [entry, is_new] = quoted_.try_emplace(text);
    if (is_new) entry->second = JsonText(text);
    return entry->second;
  }

  std::string text_;
  std::set<int> named_;  // processes and threads
  std::unordered_map<std::string_view, std::string> quoted_;
};

}  // namespace

std::string FormatTraceView(std::span<const ViewedLaunch> launches) {
  size_t spans = 0;
  for (const ViewedLaunch& launch : launches) spans += launch.timing->timeline.size();
  TraceViewWriter writer(spans);
  for (size_t task = 0; task < launches.size(); ++task) writer.Add(launches[task], task);
  return std::move(writer).Finish();
}

}  // namespace tilebench
