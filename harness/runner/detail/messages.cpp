#include "tilebench/runner/detail/messages.h"

#include <sys/socket.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/runner/detail/timing_json.h"

namespace tilebench {
namespace {

// A message starts with its whole length.
using MessageLength = uint64_t;

// All but its case.
void ListJob(JsonFields& f, Job& job) {
  f("output_shapes", job.answers.output_shapes);
  f("host_replies", job.answers.host_replies);
  RunOptions& options = job.options;
  f.AtLeast("timeline_spans", options.timeline_spans, 0);
  f("dump_folder", options.dump_folder);
  f("timing_only", options.timing_only);
  f("by_line", options.by_line);
  f("verify", options.verify);
  f("check_hazards", options.check_hazards);
  f("fingerprints", options.fingerprints);
  f("written_ranges", options.written_ranges);
  f("keep_outputs", options.keep_outputs);
}

void ListReply(JsonFields& f, CaseResult& result) {
  f("result", result);
  f.Object("timelines", [&](JsonFields& f) { ListTimelines(f, result.timing); });
}

Tensor ParseKeptOutput(const JsonField& field) {
  Tensor tensor(ParseDType(field["dtype"].AsString()), field["shape"].AsInts());
  const Json& bytes = field["bytes"].json();
  if (!bytes.is_binary() || std::ssize(bytes.get_binary()) != tensor.bytes()) {
    field.Fail("is damaged");
  }
  std::ranges::copy(bytes.get_binary(), tensor.elements<uint8_t>().begin());
  return tensor;
}

}  // namespace

Json JobToJson(const PreparedCase& prepared, RunOptions options) {
  Job job = {prepared.spec(), std::move(options), prepared.answers()};
  Json json = {{"definition", job.spec.definition()}, {"origin", job.spec.origin()}};
  JsonFields fields(json);
  ListJob(fields, job);
  return json;
}

Job ParseJob(const Json& json) {
  const JsonField field(json, "a worker's job");
  Job job = {Case(field["definition"].json(), field["origin"].AsString())};
  JsonFields fields(field);
  ListJob(fields, job);
  return job;
}

Json ReplyToJson(const CaseResult& result) {
  Json reply = {{"outputs", Json::array()}};
  JsonFields fields(reply);
  ListReply(fields, const_cast<CaseResult&>(result));
  for (const Tensor& output : result.outputs) {
    const std::span<uint8_t> bytes = output.elements<uint8_t>();
    reply["outputs"].push_back({{"dtype", Name(output.dtype())}, {"shape", output.shape()}});
    reply["outputs"].back()["bytes"] = Json::binary(std::vector(bytes.begin(), bytes.end()));
  }
  return reply;
}

CaseResult ParseReply(const JsonField& field) {
  CaseResult result;
  JsonFields fields(field);
  ListReply(fields, result);
  for (const JsonField& output : field["outputs"].Items()) {
    result.outputs.push_back(ParseKeptOutput(output));
  }
  return result;
}

std::string Encode(const Json& message) {
  std::string bytes(sizeof(MessageLength), '\0');
  Json::to_cbor(message, bytes);
  const MessageLength length = bytes.size();
  std::memcpy(bytes.data(), &length, sizeof length);
  return bytes;
}

bool IsWhole(std::string_view bytes) {
  MessageLength length = 0;
  if (bytes.size() < sizeof length) return false;
  std::memcpy(&length, bytes.data(), sizeof length);
  return bytes.size() >= length;
}

Json Decode(std::string_view bytes) {
  if (!IsWhole(bytes)) throw InputError("a stored result is cut short");
  Json message = Json::from_cbor(bytes.substr(sizeof(MessageLength)), /*strict=*/true,
                                 /*allow_exceptions=*/false);
  if (message.is_discarded()) throw InputError("a stored result is damaged");
  return message;
}

bool Send(int socket, const Json& message) { return SendBytes(socket, Encode(message)); }

bool SendBytes(int socket, std::string_view bytes) {
  for (size_t sent = 0; sent < bytes.size();) {
    const ssize_t count = send(socket, bytes.data() + sent, bytes.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    sent += std::max<ssize_t>(count, 0);
  }
  return true;
}

}  // namespace tilebench
