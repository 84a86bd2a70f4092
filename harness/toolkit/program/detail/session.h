#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/ops/runtime.h"
#include "tilebench/toolkit/program/acl.h"
#include "tilebench/toolkit/program/detail/settings.h"

namespace tilebench::program {

// The chip of a program's process. It lasts until the process ends, since destructors of the
// program's globals may still free memory.
struct Session {
  // Ends the process, with a message, if tilebench did not start it.
  static Session& Get();

  explicit Session(Settings given);

  // Null if the chip has no room.
  std::byte* Allocate(size_t bytes, Allocation::Reach reach, const Site& site);
  [[nodiscard]] int64_t FreeDeviceBytes() const;

  // Logs what the runtime has learnt since the last time.
  void LogPending();
  // Ends the program, as LogStop describes.
  [[noreturn]] void Stop(const std::string& reason = "");

  const Settings settings;
  const Device device;
  Runtime runtime;
  std::recursive_mutex mutex;
  std::vector<bool> is_destroyed;  // by stream
  aclError last_error = ACL_SUCCESS;
  int buffers = 0;  // that the program has allocated
  size_t logged_findings = 0;
};

// One call of the program's into the runtime. While it lives, no other thread's runs, and all the
// arena can be used.
class ApiCall {
 public:
  explicit ApiCall(const char* name);
  ~ApiCall();
  ApiCall(const ApiCall&) = delete;
  ApiCall& operator=(const ApiCall&) = delete;

  // Adds the finding, and gives the code for the call to return.
  [[nodiscard]] aclError Refuse(FindingKind kind, const std::string& problem) const;
  // The code for a call that has done its work, or else has had its finding.
  [[nodiscard]] aclError Code(bool is_done) const;
  // Nothing, and a finding, unless it is null or was made by aclrtCreateStream and still exists.
  [[nodiscard]] std::optional<int> StreamOf(aclrtStream stream) const;

  Session& session = Session::Get();
  Runtime& runtime = session.runtime;
  Site site;

 private:
  std::unique_lock<std::recursive_mutex> lock_{session.mutex};
};

// A handle is its number past an address that nothing has, so that a wrong one can be told.
constexpr uint64_t kFirstStreamHandle = 0x5100;
constexpr uint64_t kFirstEventHandle = uint64_t{0xE7} << 48;

}  // namespace tilebench::program
