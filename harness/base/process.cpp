#include "tilebench/base/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "tilebench/base/error.h"

namespace tilebench {
namespace {

// A file and not a pipe, so that a child that reads none of it blocks nobody.
Descriptor FileHolding(const std::string& text) {
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  if (pwrite(file.number(), text.data(), text.size(), 0) != std::ssize(text)) {
    throw std::system_error(errno, std::generic_category(), "storing a process's input");
  }
  return file;
}

int Succeeded(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "starting a process");
  return result;
}

std::vector<std::string> EnvironmentWith(const std::vector<std::string>& changes) {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    variables.emplace_back(*variable);
  }
  for (const std::string& change : changes) {
    const std::string prefix = change.substr(0, change.find('=')) + '=';
    std::erase_if(variables, [&](const std::string& old) { return old.starts_with(prefix); });
    if (change.starts_with(prefix)) variables.push_back(change);
  }
  return variables;
}

std::vector<char*> NullTerminated(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return pointers;
}

}  // namespace

bool ReadSome(Descriptor& source, std::string& text) {
  std::array<char, 1 << 16> chunk;
  ssize_t count = 0;
  do {
    count = read(source.number(), chunk.data(), chunk.size());
  } while (count < 0 && errno == EINTR);
  if (count <= 0) {
    source = {};
    return false;
  }
  text.append(chunk.data(), count);
  return true;
}

Channel Channel::FromChild() {
  std::array<int, 2> ends{};
  Succeeded(pipe2(ends.data(), O_CLOEXEC));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Channel Channel::BothWays() {
  std::array<int, 2> ends{};
  Succeeded(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

ChildProcess::ChildProcess(const std::vector<std::string>& arguments,
                           const std::vector<int>& descriptors, const ProcessOptions& options) {
  if (arguments.empty()) throw InputError("cannot run an empty command");
  // Copies above the numbers to be filled, so that filling one cannot close another's source.
  std::vector<Descriptor> sources;
  sources.reserve(descriptors.size());
  for (const int number : descriptors) {
    sources.emplace_back(
        Succeeded(fcntl(number, F_DUPFD_CLOEXEC, static_cast<int>(descriptors.size()))));
  }
  const std::vector<std::string> environment = EnvironmentWith(options.environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < std::ssize(sources); ++number) {
    posix_spawn_file_actions_adddup2(&actions, sources[number].number(), number);
  }
  if (!options.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());
  }
  const int failure =
      posix_spawnp(&id_, arguments[0].c_str(), &actions, nullptr, NullTerminated(arguments).data(),
                   NullTerminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw InputError(fmt::format("cannot run '{}': {}", arguments[0], std::strerror(failure)));
  }
}

ChildProcess::~ChildProcess() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
}

void ChildProcess::Finish(const Deadline& deadline, ProcessResult& result) {
  int status = 0;
  pid_t ended = 0;
  while ((ended = waitpid(id_, &status, WNOHANG)) == 0) {
    if (deadline.passed()) {
      result.timed_out = true;
      kill(id_, SIGKILL);
    }
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  id_ = 0;
  Succeeded(ended);
  if (WIFEXITED(status)) result.exit_code = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) result.signal = WTERMSIG(status);
}

std::string ProcessResult::Ending() const {
  if (timed_out) return "ran out of time";
  if (signal == 0) return fmt::format("exited with {}", exit_code);
  return fmt::format("was ended by signal {} ({})", signal, strsignal(signal));
}

ProcessResult RunProcess(const std::vector<std::string>& arguments, const ProcessOptions& options) {
  std::array streams = {Channel::FromChild(), Channel::FromChild()};
  ChildProcess child(
      arguments,
      {FileHolding(options.input).number(), streams[0].theirs.number(), streams[1].theirs.number()},
      options);
  for (Channel& stream : streams) stream.theirs = {};

  ProcessResult result;
  const Deadline deadline(options.timeout_seconds);
  const std::array texts = {&result.out, &result.err};
  while (!deadline.passed()) {
    std::array<pollfd, 2> ready = {
        {{streams[0].ours.number(), POLLIN}, {streams[1].ours.number(), POLLIN}}};
    if (ready[0].fd < 0 && ready[1].fd < 0) break;
    poll(ready.data(), ready.size(), kPollMilliseconds);
    for (size_t index = 0; index < ready.size(); ++index) {
      if (ready[index].revents != 0) ReadSome(streams[index].ours, *texts[index]);
      // Closing the pipe ends a child that prints without end.
      if (std::ssize(*texts[index]) > kMaxProcessOutputBytes) streams[index].ours = {};
    }
  }
  child.Finish(deadline, result);
  return result;
}

}  // namespace tilebench
