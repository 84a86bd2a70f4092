#pragma once

#include <string>
#include <string_view>

#include "tilebench/base/json.h"
#include "tilebench/runner/run_case.h"

// What passes between a suite and its worker: a job one way, and a reply the other.
namespace tilebench {

// A worker's descriptors past the standard three, and the variable that tells it what it is.
constexpr int kWorkerSocket = 3;
constexpr int kWorkerCrashSites = 4;
constexpr int kWorkerPrintLog = 5;
constexpr const char* kWorkerVariable = "TILEBENCH_WORKER_THREADS";

struct Job {
  Case spec;
  RunOptions options = {};
  CaseAnswers answers = {};
};
Json JobToJson(const PreparedCase& prepared, RunOptions options);
Job ParseJob(const Json& json);

// The whole of a result: its timelines and any outputs too.
Json ReplyToJson(const CaseResult& result);
CaseResult ParseReply(const JsonField& field);

// CBOR carries what JSON text cannot: raw bytes, and paths that are not UTF-8.
std::string Encode(const Json& message);
// Takes what Encode gave. Throws InputError if it is damaged.
Json Decode(std::string_view bytes);
// Whether these first bytes from Encode are all of them.
bool IsWhole(std::string_view bytes);

// False if the other end has gone.
bool Send(int socket, const Json& message);
bool SendBytes(int socket, std::string_view bytes);

}  // namespace tilebench
