#include "tilebench/times/records/detail/text_chunks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

constexpr size_t kChunkBytes = 256 << 10;

// The byte-order mark that a UTF-16 or UTF-32 text has, or should have; empty for any other text.
std::string_view WideMarkFor(std::string_view head) {
  using std::string_view_literals::operator""sv;
  for (const auto mark : {"\xFF\xFE\0\0"sv, "\0\0\xFE\xFF"sv, "\xFF\xFE"sv, "\xFE\xFF"sv}) {
    if (head.starts_with(mark)) return mark;
  }
  // UTF-16 without a mark: every other byte of its first two characters is zero.
  if (head.size() < 4) return {};
  if (head[0] != 0 && head[1] == 0 && head[2] != 0 && head[3] == 0) return "\xFF\xFE";
  if (head[0] == 0 && head[1] != 0 && head[2] == 0 && head[3] != 0) return "\xFE\xFF";
  return {};
}

}  // namespace

TextChunks TextChunks::OfFile(const std::filesystem::path& path) {
  auto stream = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*stream) {
    throw InputError(
        fmt::format("cannot read {}: {}", Printable(path.string()), std::strerror(errno)));
  }
  return {std::move(stream), Printable(path.string())};
}

TextChunks TextChunks::OfBytes(std::string_view bytes, std::string origin) {
  return {std::make_unique<std::istringstream>(std::string(bytes)), std::move(origin)};
}

TextChunks::TextChunks(std::unique_ptr<std::istream> stream, std::string origin)
    : stream_(std::move(stream)), origin_(std::move(origin)) {
  ahead_ = ReadChunk();
}

std::string TextChunks::Next() { return std::exchange(ahead_, ReadChunk()); }

// Just past the last code unit below '0', which no encoding uses inside a longer character.
size_t TextChunks::LastBoundary() const {
  const size_t width = std::max<size_t>(wide_mark_.size(), 1);
  const bool big_endian = wide_mark_.ends_with('\xFF');
  for (size_t end = undecoded_.size() / width * width; end > 0; end -= width) {
    uint32_t unit = 0;
    for (size_t i = 0; i < width; ++i) {
      unit =
          unit << 8 | static_cast<uint8_t>(undecoded_[big_endian ? end - width + i : end - 1 - i]);
    }
    if (unit < '0') return end;
  }
  return undecoded_.size();
}

std::string TextChunks::ReadChunk() {
  const size_t held = undecoded_.size();
  undecoded_.resize(held + kChunkBytes);
  stream_->read(&undecoded_[held], kChunkBytes);
  if (stream_->bad()) {
    throw InputError(fmt::format("cannot read {}: {}", origin_, std::strerror(errno)));
  }
  undecoded_.resize(held + stream_->gcount());

  const bool first = !std::exchange(started_, true);
  if (first) wide_mark_ = WideMarkFor(undecoded_);
  const size_t end = stream_->eof() ? undecoded_.size() : LastBoundary();
  std::string bytes(first ? "" : wide_mark_);
  bytes.append(undecoded_, 0, end);
  undecoded_.erase(0, end);
  return DecodeText(std::move(bytes), origin_);
}

}  // namespace tilebench
