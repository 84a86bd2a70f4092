#pragma once

#include <filesystem>
#include <istream>
#include <memory>
#include <string>
#include <string_view>

namespace tilebench {

// A text of any size, in any encoding that DecodeText takes, as a series of UTF-8 pieces.
class TextChunks {
 public:
  // Both throw InputError.
  static TextChunks OfFile(const std::filesystem::path& path);
  static TextChunks OfBytes(std::string_view bytes, std::string origin);

  [[nodiscard]] const std::string& origin() const { return origin_; }

  // The piece that Next will give.
  [[nodiscard]] const std::string& Peek() const { return ahead_; }
  // Empty at the end.
  std::string Next();

 private:
  TextChunks(std::unique_ptr<std::istream> stream, std::string origin);
  std::string ReadChunk();
  [[nodiscard]] size_t LastBoundary() const;

  std::unique_ptr<std::istream> stream_;
  std::string origin_;
  std::string undecoded_;
  std::string_view wide_mark_;  // the byte-order mark of UTF-16 or UTF-32; as long as a code unit
  bool started_ = false;
  std::string ahead_;
};

}  // namespace tilebench
