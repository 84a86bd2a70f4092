#include "tilebench/runner/detail/reference_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>

#include "tilebench/base/files.h"
#include "tilebench/base/hash.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/python.h"
#include "tilebench/base/text.h"
#include "tilebench/runner/detail/messages.h"
#include "tilebench/runner/interruption.h"
#include "tilebench/tensor/npy.h"
#include "tilebench/toolkit/compiler/reference_program.h"

namespace tilebench {
namespace {

class ReferenceProcess {
 public:
  // What it prints goes to our standard error.
  ReferenceProcess(std::vector<std::string> command, const std::filesystem::path& folder)
      : command_(std::move(command)),
        channel_(Channel::BothWays()),
        child_(command_,
               {Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC)).number(), STDERR_FILENO,
                STDERR_FILENO, channel_.theirs.number()},
               {.folder = folder}) {
    channel_.theirs = {};
  }

  [[nodiscard]] const std::string& program() const { return command_[0]; }

  // A timeout or a crash gives a reply too.
  Json Ask(const Json& request, double timeout_seconds) {
    constexpr double kGraceSeconds = 2;
    const Deadline deadline(timeout_seconds);
    SendLine(channel_.ours.number(), request);
    Json reply = Await(deadline);
    if (reply.is_object()) return reply;
    if (channel_.ours.number() < 0) {
      ProcessResult ending;
      child_.Finish(Deadline(kGraceSeconds), ending);
      return {{"error", "its process " + ending.Ending()}, {"ended", true}};
    }
    shutdown(channel_.ours.number(), SHUT_WR);  // which asks it where it is
    reply = Await(Deadline(kGraceSeconds));
    reply["error"] = fmt::format(
        "stopped at {} s of host time; if it is only slow, raise --timeout", timeout_seconds);
    reply["ended"] = true;
    return reply;
  }

 private:
  // Null if the process ends or the deadline passes first.
  Json Await(const Deadline& deadline) {
    while (received_.find('\n') == std::string::npos) {
      ThrowIfInterrupted();
      if (channel_.ours.number() < 0 || deadline.passed()) return {};
      pollfd ready = {channel_.ours.number(), POLLIN};
      if (poll(&ready, 1, kPollMilliseconds) > 0) ReadSome(channel_.ours, received_);
    }
    const std::string lines = std::exchange(received_, "");
    return ParseJson(lines.substr(0, lines.find('\n')), "a reference's reply");
  }

  std::vector<std::string> command_;
  Channel channel_;
  ChildProcess child_;
  std::string received_;
};

// Values by key, the most recently stored first.
template <typename Value>
class RecentValues {
 public:
  explicit RecentValues(int64_t capacity) : room_(capacity) {}

  // Removes it; an empty value if there is none.
  Value Take(const std::string& key) {
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found == entries_.end()) return {};
    Value value = std::move(found->value);
    room_ += found->size;
    entries_.erase(found);
    return value;
  }

  void Put(std::string key, Value value, int64_t size) {
    entries_.push_front({std::move(key), std::move(value), size});
    for (room_ -= size; room_ < 0; entries_.pop_back()) room_ += entries_.back().size;
  }

 private:
  struct Entry {
    std::string key;
    Value value;
    int64_t size;
  };
  std::list<Entry> entries_;
  int64_t room_;
};

// A file that has changed gets a new process. Python's serves all the file's functions.
std::string ProcessKey(const ReferenceSource& source) {
  return fmt::format("{}\n{}\n{}", source.file.string(),
                     source.is_python() ? source.python : source.function,
                     HashOf(ReadFile(source.file, kMaxJsonBytes)));
}

std::string CallKey(const ReferenceSource& source, const ReferenceCall& call) {
  std::string key =
      fmt::format("{} {} {} {} {}", source.function, source.takes_torch, Name(call.precision),
                  FormatJson(call.arguments), fmt::join(call.output_names, "\n"));
  for (const Tensor& input : call.inputs) {
    key += fmt::format(
        " {}{}{}", Name(input.dtype()), FormatShape(input.shape()),
        HashOf({reinterpret_cast<const char*>(input.data()), static_cast<size_t>(input.bytes())}));
  }
  return key;
}

Json ByParameter(const Json& files, const Json& parameters) {
  Json grouped = Json::array();
  auto next = files.begin();
  for (const Json& parameter : parameters) {
    const Json list(next, next + parameter["count"].get<int>());
    next += std::ssize(list);
    if (parameter["is_list"]) {
      grouped.push_back(list);
    } else {
      grouped.push_back(list.empty() ? Json() : list[0]);
    }
  }
  return grouped;
}

Json WriteRequest(const ReferenceSource& source, const ReferenceCall& call,
                  const std::filesystem::path& folder) {
  Json files = Json::array();
  for (const Tensor& input : call.inputs) {
    const std::filesystem::path file = folder / fmt::format("input{}.npy", files.size());
    WriteNpy(file, IsFloat(input.dtype()) ? input.As(call.precision) : input);
    files.push_back(file.string());
  }
  return {
      {"function", source.function},
      {"precision", Name(call.precision)},
      {"torch", source.takes_torch},
      {"attrs", call.arguments["attrs"]},
      {"defaults", call.arguments["defaults"]},
      {"inputs",
       call.arguments.contains("inputs") ? ByParameter(files, call.arguments["inputs"]) : files},
      {"outputs", call.output_names},
      {"folder", folder.string()}};
}

// Starts `process`, and gives its first reply.
Json StartAndAsk(const ReferenceSource& source, const Json& request, double timeout_seconds,
                 std::unique_ptr<ReferenceProcess>& process) {
  const auto start = [&](std::vector<std::string> command) {
    process = std::make_unique<ReferenceProcess>(std::move(command), source.file.parent_path());
  };
  if (!source.is_python()) {
    start({BuildReferenceProgram(source.file, source.function)});
    return process->Ask(request, timeout_seconds);
  }
  Json lacking = {{"error", "no Python was found"}};
  const std::vector pythons =
      source.python.empty() ? PythonCandidates() : std::vector{source.python};
  for (const std::string& python : pythons) {
    try {
      start({python, "-B", InstallRoot() / "share/tilebench/run_reference.py", source.file});
    } catch (const InputError& error) {
      if (pythons.size() == 1) lacking["error"] = error.what();
      continue;
    }
    Json reply = process->Ask(request, timeout_seconds);
    if (!reply.value("lacks_module", false)) return reply;
    // One that came as far as the user's file says the most.
    if (lacking["line"].is_number()) continue;
    lacking = {{"error", fmt::format("{} in {}", reply["error"].get<std::string>(), python)},
               {"line", reply["line"]}};
  }
  process.reset();
  lacking["error"] = lacking["error"].get<std::string>() +
                     "; install it, or name a Python that has it in `reference.python` or "
                     "TILEBENCH_PYTHON";
  return lacking;
}

std::function<int64_t()> LineFinder(const Json& reply, const std::string& program,
                                    const std::filesystem::path& file) {
  const Json line = reply.value("line", Json());
  return [=, known = line.is_number() ? line.get<int64_t>() : 0,
          addresses = reply.value("addresses", std::vector<int64_t>())] {
    return addresses.empty() ? known : SourceLineOf(program, addresses, file);
  };
}

}  // namespace

bool SendLine(int socket, const Json& message) {
  return SendBytes(socket, message.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n');
}

void ReferenceSource::Fail(int64_t line, const std::string& problem) const {
  const std::string name = Printable(file.filename().string());
  throw InputError(fmt::format("the reference {}:{} failed{}: {}", name, Printable(function),
                               line > 0 ? fmt::format(" at {}:{}", name, line) : "", problem));
}

ReferenceReply CallReference(const ReferenceSource& source, const ReferenceCall& call) {
  constexpr int64_t kMostProcesses = 8;
  // Enough for a case's shapes and its verdict, both arms of a comparison and every try of a search
  // to share one call.
  constexpr int64_t kRememberedBytes = int64_t{256} << 20;
  constexpr int64_t kBytesOfAnyReply = 1 << 16;
  constexpr size_t kShownBytes = 1000;
  static std::mutex mutex;
  static RecentValues<std::unique_ptr<ReferenceProcess>> processes(kMostProcesses);
  static RecentValues<ReferenceReply> replies(kRememberedBytes);

  const std::scoped_lock lock(mutex);
  const std::string process_key = ProcessKey(source);
  const std::string call_key = HashOf(process_key + CallKey(source, call));
  ReferenceReply result = replies.Take(call_key);
  if (!result.line) {
    const TemporaryFolder folder;
    const Json request = WriteRequest(source, call, absolute(folder.path()));
    std::unique_ptr<ReferenceProcess> process = processes.Take(process_key);
    Json reply;
    try {
      reply = process ? process->Ask(request, call.timeout_seconds)
                      : StartAndAsk(source, request, call.timeout_seconds, process);
    } catch (const InputError& error) {
      source.Fail(0, error.what());
    }
    result.line = LineFinder(reply, process ? process->program() : "", source.file);
    if (process && !reply.contains("ended")) processes.Put(process_key, std::move(process), 1);
    if (reply.contains("error")) {
      source.Fail(result.line(), Excerpt(reply["error"].get<std::string>(), kShownBytes));
    }
    for (const Json& file : reply["outputs"]) {
      result.outputs.push_back(file.is_null() ? Tensor() : ReadNpy(file.get<std::string>()));
    }
  }
  int64_t bytes = kBytesOfAnyReply;
  for (const Tensor& output : result.outputs) bytes += output.bytes();
  replies.Put(call_key, result, bytes);
  return result;
}

}  // namespace tilebench
