#include "tilebench/runner/detail/timing_json.h"

#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <map>
#include <mutex>
#include <set>

namespace tilebench {
namespace {

// Name(Space) is for people, and calls two of these the same.
constexpr std::array kSpaceKeys = {"gm",  "shared", "resident", "l1", "l0a",
                                   "l0b", "l0c",    "ub",       "bt", "private"};
static_assert(kSpaceKeys.size() == kSpaceCount);

void ListPipes(JsonFields& f, std::string_view key, std::array<double, kPipeCount>& us) {
  f.Object(key, [&](JsonFields& f) {
    for (int pipe = 0; pipe < kPipeCount; ++pipe) {
      f.OmitEmpty(Name(static_cast<Pipe>(pipe)), us[pipe]);
    }
  });
}

void ListTraffic(JsonFields& f, Traffic& traffic) {
  f.AtLeast("l2_hit_bytes", traffic.l2_hit_bytes, 0);
  f.AtLeast("l2_miss_bytes", traffic.l2_miss_bytes, 0);
  f.AtLeast("memory_read_bytes", traffic.memory_read_bytes, 0);
  f.AtLeast("memory_write_bytes", traffic.memory_write_bytes, 0);
  f.AtLeast("multiply_adds", traffic.multiply_adds, 0);
  f.Object("moved_bytes", [&](JsonFields& f) {
    for (int from = 0; from < kSpaceCount; ++from) {
      for (int to = 0; to < kSpaceCount; ++to) {
        const std::string route = std::string(kSpaceKeys[from]) + "_to_" + kSpaceKeys[to];
        int64_t& bytes = traffic.moved[from][to];
        if (f.Has(route, bytes != 0)) f.AtLeast(route, bytes, 0);
      }
    }
  });
}

// A Site's strings are static, so those that are read back must last for ever too.
const char* Interned(std::string text) {
  static std::mutex mutex;
  static std::set<std::string> texts;
  const std::lock_guard lock(mutex);
  return texts.insert(std::move(text)).first->c_str();
}

void ListSite(JsonFields& f, Site& site) {
  std::string call = site.call;
  std::string file = site.file;
  f("call", call);
  f("file", file);
  f("line", site.line);
  if (f.reading()) site = {Interned(call), Interned(file), site.line};
}

// Spans are numbers in one string, which is far quicker to make and read than as many JSON values.
// Each gives its site as an index into `sites`.
std::string FormatSpans(const std::vector<Span>& spans, std::vector<Site>& sites) {
  std::map<std::tuple<std::string_view, std::string_view, uint32_t>, size_t> indices;
  fmt::memory_buffer text;
  for (const Span& span : spans) {
    const Site& site = span.site;
    const auto [entry, is_new] =
        indices.try_emplace({site.call, site.file, site.line}, sites.size());
    if (is_new) sites.push_back(site);
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{} {} {} {} {} {} {} {} {};"),
                   static_cast<int>(span.core_kind), static_cast<int>(span.pipe), entry->second,
                   span.core, span.block, span.instructions, span.start_us, span.end_us,
                   span.busy_us);
  }
  return fmt::to_string(text);
}

// False if the text is damaged.
bool ParseSpans(std::string_view text, const std::vector<Site>& sites, std::vector<Span>& spans) {
  const char* next = text.data();
  const char* end = next + text.size();
  const auto take = [&](auto& number) {
    const auto [stop, error] = std::from_chars(next, end, number);
    if (error != std::errc() || stop == end) return false;
    next = stop + 1;
    return true;
  };
  while (next != end) {
    Span& span = spans.emplace_back();
    size_t kind = 0;
    size_t pipe = 0;
    size_t site = 0;
    const bool whole = take(kind) && take(pipe) && take(site) && take(span.core) &&
                       take(span.block) && take(span.instructions) && take(span.start_us) &&
                       take(span.end_us) && take(span.busy_us);
    if (!whole || kind >= kCoreKindCount || pipe >= kPipeCount || site >= sites.size()) {
      return false;
    }
    span.core_kind = static_cast<CoreKind>(kind);
    span.pipe = static_cast<Pipe>(pipe);
    span.site = sites[site];
  }
  return true;
}

void ListLine(JsonFields& f, LineTime& line) {
  f("file", line.file);
  f("line", line.line);
  f("call", line.call);
  f.Enum("core", line.core, CoreKind::kDsp);
  f.Enum("pipe", line.pipe, Pipe::kFixpipe);
  f("busy_us", line.busy_us);
  f("stall_us", line.stall_us);
  f("startup_us", line.startup_us);
  f("critical_us", line.critical_us);
}

void ListTimeline(JsonFields& f, LaunchTiming& timing) {
  std::vector<Site> sites;
  std::string spans = FormatSpans(timing.timeline, sites);
  f.Parallel("finish_us", timing.core_times,
             [](JsonFields& f, CoreTimes& times) { f.Value(times.finish_us); });
  f.List("sites", sites, ListSite);
  f("spans", spans);
  if (f.reading()) f.Check("spans", ParseSpans(spans, sites, timing.timeline), "is damaged");
}

}  // namespace

void ListFields(JsonFields& f, LaunchTiming& timing) {
  f("duration_us", timing.duration_us);
  for (int kind = 0; kind < kCoreKindCount; ++kind) {
    const char* name = Name(static_cast<CoreKind>(kind));
    CoreTimes& times = timing.core_times[kind];
    if (!f.Has(name, times.programs != 0)) continue;
    f.Object(name, [&](JsonFields& f) {
      f.AtLeast("cores", times.cores, 0);
      f.AtLeast("programs", times.programs, 0);
      f("core_us", times.core_us);
      ListPipes(f, "busy_us", times.busy_us);
      ListPipes(f, "critical_us", times.critical_us);
      f.OmitEmpty("startup_us", times.startup_us);
      f.OmitEmpty("drain_us", times.drain_us);
    });
  }
  f.OmitEmpty("dispatch_us", timing.dispatch_us);
  ListTraffic(f, timing.traffic);
  if (f.Has("lines", !timing.lines.empty())) f.List("lines", timing.lines, ListLine);
}

void ListTimelines(JsonFields& f, CaseTiming& timing) {
  size_t launch = 0;
  f.EachItem(timing.warm.size(), [&](JsonFields& f) {
    f.Object("warm", [&](JsonFields& f) { ListTimeline(f, timing.warm[launch]); });
    f.Object("cold", [&](JsonFields& f) { ListTimeline(f, timing.cold[launch]); });
    ++launch;
  });
}

}  // namespace tilebench
