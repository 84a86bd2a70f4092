#include "tilebench/base/text_reader.h"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

using namespace std::string_view_literals;

constexpr size_t kChunkBytes = 256 << 10;
constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
// UTF-32LE's mark begins with UTF-16LE's, so it comes first.
constexpr std::pair<std::string_view, const char*> kByteOrderMarks[] = {
    {kUtf8Mark, "UTF-8"},     {"\xFF\xFE\0\0"sv, "UTF-32LE"}, {"\0\0\xFE\xFF"sv, "UTF-32BE"},
    {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"},
};
constexpr const char* kEncodingCure =
    "save it as UTF-8 or, for a profile or a case file, give its --encoding";

iconv_t OpenConverter(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) != -1) return converter;
  throw InputError(
      fmt::format("unknown encoding '{}'; `iconv -l` lists them, such as gbk, cp1252 and utf-16le",
                  Printable(encoding)));
}

// Returns how many bytes it added.
size_t AppendChunk(std::istream& stream, std::string& bytes) {
  const size_t held = bytes.size();
  bytes.resize(held + kChunkBytes);
  stream.read(&bytes[held], kChunkBytes);
  bytes.resize(held + stream.gcount());
  return stream.gcount();
}

// Whether `bytes`, followed by what is left of the stream, are UTF-8.
bool IsUtf8(std::string bytes, std::istream& rest) {
  constexpr size_t kMaxCharacterBytes = 4;  // fewer may be a character that the chunk's end cut
  do {
    bytes.erase(0, utf8::find_invalid(bytes));
  } while (bytes.size() < kMaxCharacterBytes && AppendChunk(rest, bytes) > 0);
  return bytes.empty();
}

// What is left of a pipe, in a file that has no name and can be read twice.
std::shared_ptr<std::istream> Spooled(std::istream& pipe, const std::string& origin) {
  const TemporaryFolder folder;
  auto file = std::make_shared<std::fstream>(
      folder.path() / "text", std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
  for (std::string bytes; *file && AppendChunk(pipe, bytes) > 0; bytes.clear()) *file << bytes;
  if (!file->flush() || !file->seekg(0)) {
    throw InputError(
        fmt::format("{}: cannot be copied to a temporary file: {}; give its --encoding", origin,
                    std::strerror(errno)));
  }
  return file;
}

}  // namespace

void RequireKnownEncoding(const std::string& encoding) { iconv_close(OpenConverter(encoding)); }

std::string DecodeText(std::string bytes, std::string_view origin) {
  return TextReader::OfBytes(std::move(bytes), std::string(origin)).ReadAll();
}

TextReader TextReader::OfFile(const std::filesystem::path& path, Decoding decoding,
                              int64_t max_bytes) {
  TextReader text = OfText("", Printable(path.string()));
  text.stream_ = std::make_shared<std::ifstream>(path, std::ios::binary);
  if (!*text.stream_) throw SystemFailure("read", path, errno);
  if (is_regular_file(path) && file_size(path) > max_bytes) throw TooLong(text.origin_, max_bytes);
  text.decoding_ = std::move(decoding);
  text.max_bytes_ = max_bytes;
  text.Start();
  return text;
}

TextReader TextReader::OfBytes(std::string bytes, std::string origin, Decoding decoding) {
  TextReader text = OfText("", std::move(origin));
  text.stream_ = std::make_shared<std::istringstream>(std::move(bytes));
  text.decoding_ = std::move(decoding);
  text.Start();
  return text;
}

TextReader TextReader::OfText(std::string text, std::string origin) {
  TextReader reader;
  reader.origin_ = std::move(origin);
  reader.ahead_ = std::move(text);
  return reader;
}

std::string TextReader::Next() { return std::exchange(ahead_, ReadChunk()); }

std::string TextReader::ReadAll() {
  std::string text;
  while (!ahead_.empty()) text += Next();
  return text;
}

void TextReader::Start() {
  ReadBytes();
  if (undecoded_.starts_with("\x1F\x8B")) Fail("is compressed with gzip; unpack it first");
  if (undecoded_.starts_with("PK\3\4")) {
    Fail("is a zip archive or an Excel workbook; unpack it, or save it as text");
  }
  const auto* const marked = std::ranges::find_if(
      kByteOrderMarks, [&](const auto& mark) { return undecoded_.starts_with(mark.first); });
  if (marked != std::end(kByteOrderMarks)) {
    Use(marked->second);
    expected_ += ", which its byte-order mark names";
  } else if (!decoding_.encoding.empty()) {
    Use(decoding_.encoding);
  }
  ahead_ = Decode();
  while (ahead_.starts_with(kUtf8Mark)) ahead_.erase(0, kUtf8Mark.size());
  if (ahead_.empty()) ahead_ = ReadChunk();
}

void TextReader::ReadBytes() {
  bytes_read_ += AppendChunk(*stream_, undecoded_);
  if (stream_->bad()) throw SystemFailure("read", origin_, errno);
  if (bytes_read_ > max_bytes_) throw TooLong(origin_, max_bytes_);
}

// Looks through the rest of the text, so that no two parts of it are read in different ways.
void TextReader::ChooseUtf8OrGb18030() {
  stream_->clear();
  if (stream_->tellg() < 0) stream_ = Spooled(*stream_, origin_);
  const std::streampos place = stream_->tellg();
  const bool is_utf8 = IsUtf8(undecoded_, *stream_);
  stream_->clear();
  stream_->seekg(place);
  Use(is_utf8 ? "UTF-8" : "GB18030");
  if (!is_utf8) expected_ = "UTF-8 or GB18030";
  if (!is_utf8 && decoding_.on_fallback) decoding_.on_fallback(origin_);
}

void TextReader::Use(const std::string& encoding) {
  converter_.reset(OpenConverter(encoding));
  expected_ = Printable(encoding);
}

// Takes the whole characters out of `undecoded_`.
std::string TextReader::Decode() {
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  if (!converter_ && !std::ranges::all_of(undecoded_, is_ascii)) ChooseUtf8OrGb18030();
  const bool is_last = stream_->peek() == EOF;
  std::string text;
  bool is_valid = true;
  if (converter_) {
    constexpr size_t kMaxGrowth = 12;  // one byte of TSCII gives four characters of three
    const auto decoded = std::make_unique_for_overwrite<char[]>(kMaxGrowth * undecoded_.size());
    char* in = undecoded_.data();
    char* out = decoded.get();
    size_t in_left = undecoded_.size();
    size_t out_left = kMaxGrowth * in_left;
    iconv(converter_.get(), &in, &in_left, &out, &out_left);
    is_valid = in_left == 0 || (errno == EINVAL && !is_last);  // EINVAL: it ends in mid-character
    if (is_last) iconv(converter_.get(), nullptr, nullptr, &out, &out_left);
    text.assign(decoded.get(), out);
    undecoded_.erase(0, undecoded_.size() - in_left);
  } else {
    text = std::exchange(undecoded_, "");
  }
  if (text.find('\0') != std::string::npos) {
    Fail(fmt::format("holds binary data, or is UTF-16 with no byte-order mark; {}", kEncodingCure));
  }
  if (!is_valid) {
    Fail(fmt::format("byte {}: is cut short or is not {}; {}", bytes_read_ - undecoded_.size() + 1,
                     expected_, kEncodingCure));
  }
  if (is_last) stream_.reset();
  return text;
}

std::string TextReader::ReadChunk() {
  std::string text;
  while (text.empty() && stream_) {
    ReadBytes();
    text = Decode();
  }
  return text;
}

void TextReader::Fail(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}", origin_, problem));
}

TextStreamBuffer::int_type TextStreamBuffer::underflow() {
  chunk_ = text_.Next();
  setg(chunk_.data(), chunk_.data(), chunk_.data() + chunk_.size());
  return chunk_.empty() ? traits_type::eof() : traits_type::to_int_type(chunk_[0]);
}

}  // namespace tilebench
