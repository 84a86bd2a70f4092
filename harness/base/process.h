#pragma once

#include <sys/types.h>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>
#include "tilebench/base/descriptor.h"
#include "tilebench/base/stopwatch.h"

// Child processes, started from an argument list: no shell reads it, and nothing is forked.
namespace tilebench {

// Of each of its two streams. No more than about this is read.
constexpr int64_t kMaxProcessOutputBytes = int64_t{256} << 20;

struct ProcessOptions {
  std::string input = {};                     // for its standard input
  std::filesystem::path folder = {};          // its working directory, if not ours
  std::vector<std::string> environment = {};  // "NAME=value" adds or replaces, "NAME" removes
  double timeout_seconds = 0;                 // 0 waits for ever
};

struct ProcessResult {
  int exit_code = -1;  // -1 if a signal ended it
  int signal = 0;
  bool timed_out = false;
  std::string out;
  std::string err;

  [[nodiscard]] bool ok() const { return exit_code == 0; }
  // "exited with 1", "was ended by signal 11 (Segmentation fault)", "ran out of time"
  [[nodiscard]] std::string Ending() const;
};

// Runs arguments[0], found on PATH, to its end. Throws InputError if it cannot be started.
ProcessResult RunProcess(const std::vector<std::string>& arguments,
                         const ProcessOptions& options = {});

// The rest are the parts of RunProcess, for a child that one converses with.

// Appends what one read gives. At the end of the stream it closes `source` and returns false.
bool ReadSome(Descriptor& source, std::string& text);

struct Channel {
  Descriptor ours;
  Descriptor theirs;

  static Channel FromChild();
  static Channel BothWays();
};

class Deadline {
 public:
  // 0 never passes.
  explicit Deadline(double seconds) : seconds_(seconds) {}

  [[nodiscard]] bool passed() const { return seconds_ > 0 && watch_.Seconds() >= seconds_; }

 private:
  double seconds_;
  Stopwatch watch_;
};

// How long one poll lasts at most, and so how late a Deadline may be noticed.
constexpr int kPollMilliseconds = 20;

class ChildProcess {
 public:
  // descriptors[i] becomes the child's descriptor i. Of the options, it takes the folder and the
  // environment. Throws InputError if the program cannot be started.
  ChildProcess(const std::vector<std::string>& arguments, const std::vector<int>& descriptors,
               const ProcessOptions& options);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  // Waits for the child to end, and kills it at the deadline. Fills in how it ended.
  void Finish(const Deadline& deadline, ProcessResult& result);

 private:
  pid_t id_ = 0;
};

}  // namespace tilebench
