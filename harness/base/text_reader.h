#pragma once

#include <iconv.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <streambuf>
#include <string>
#include <string_view>

namespace tilebench {

// A file has one encoding: its byte-order mark's, or else `encoding`, or else UTF-8. Where nothing
// names one and the file is not UTF-8, all of it is read as GB18030, of which GBK is a part.
struct Decoding {
  std::string encoding = {};  // from --encoding
  // Called with the file's origin when it is read as GB18030 unasked.
  std::function<void(const std::string&)> on_fallback = {};
};
constexpr const char* kEncodingFallbackNote =
    "the file is not UTF-8, so it was read as GB18030; if names look wrong, give its --encoding";

// Throws InputError if iconv has no encoding of this name.
void RequireKnownEncoding(const std::string& encoding);

// A text of any size, as a series of UTF-8 chunks that end between characters. Whatever reads
// throws InputError for binary data, and for bytes that the encoding does not allow.
class TextReader {
 public:
  // Also refuses a file of more than `max_bytes`: at once, unless it is a pipe.
  static TextReader OfFile(const std::filesystem::path& path, Decoding decoding = {},
                           int64_t max_bytes = INT64_MAX);
  static TextReader OfBytes(std::string bytes, std::string origin, Decoding decoding = {});
  // Text that is UTF-8 already, as one chunk.
  static TextReader OfText(std::string text, std::string origin = "");

  [[nodiscard]] const std::string& origin() const { return origin_; }

  // The chunk that Next will give, and whether the text is known to end with it.
  [[nodiscard]] const std::string& Peek() const { return ahead_; }
  [[nodiscard]] bool PeekIsLast() const { return stream_ == nullptr; }
  // Empty at the end.
  std::string Next();
  std::string ReadAll();

 private:
  TextReader() = default;
  void Start();
  void ReadBytes();
  void ChooseUtf8OrGb18030();
  void Use(const std::string& encoding);
  std::string Decode();
  std::string ReadChunk();
  [[noreturn]] void Fail(std::string_view problem) const;

  std::shared_ptr<std::istream> stream_;  // null once all is decoded
  std::string origin_;
  Decoding decoding_;
  int64_t max_bytes_ = INT64_MAX;
  int64_t bytes_read_ = 0;
  // Null as long as no encoding is named and all is ASCII, which both candidates read alike.
  std::unique_ptr<void, decltype(&iconv_close)> converter_{nullptr, iconv_close};
  std::string expected_;  // the encodings tried, for messages
  std::string undecoded_;
  std::string ahead_;
};

// Lets a std::istream read the text.
class TextStreamBuffer : public std::streambuf {
 public:
  explicit TextStreamBuffer(TextReader& text) : text_(text) {}

 private:
  int_type underflow() override;

  TextReader& text_;
  std::string chunk_;
};

}  // namespace tilebench
