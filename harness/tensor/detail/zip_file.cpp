#include "tilebench/tensor/detail/zip_file.h"

#include <fmt/core.h>
#include <zip.h>

#include <algorithm>

#include "tilebench/base/text.h"

namespace tilebench::detail {
namespace {

class ZipEntry final : public ByteSource {
 public:
  ZipEntry(zip_t* archive, const std::string& name)
      : name_(name), file_(zip_fopen(archive, name.c_str(), 0), zip_fclose) {
    zip_stat_t entry;
    if (file_ == nullptr || zip_stat(archive, name.c_str(), 0, &entry) != 0) {
      Fail(zip_strerror(archive));
    }
    left_ = static_cast<int64_t>(std::min<uint64_t>(entry.size, INT64_MAX));
  }

 private:
  void Fetch(void* target, int64_t bytes) override {
    const int64_t count = zip_fread(file_.get(), target, bytes);
    char past_end = 0;
    if (count == bytes && (left_ > 0 || zip_fread(file_.get(), &past_end, 1) == 0)) return;
    const bool has_reason = zip_error_code_zip(zip_file_get_error(file_.get())) != ZIP_ER_OK;
    Fail(has_reason ? zip_file_strerror(file_.get()) : "it is not of the length stated");
  }

  [[noreturn]] void Fail(const char* reason) const {
    throw InputError(fmt::format("its entry {} cannot be read ({}); save or copy it again",
                                 Excerpt(name_, 200), reason));
  }

  std::string name_;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
};

}  // namespace

ZipFile::ZipFile(const std::filesystem::path& path, const char* advice) {
  FileSource file(path);
  const std::string start = file.ReadText(std::min<int64_t>(file.left(), 8));
  CheckIsFetched(start);
  if (!start.starts_with("PK")) throw InputError(advice);
  int code = 0;
  zip_t* archive = zip_open(path.c_str(), ZIP_RDONLY, &code);
  if (archive == nullptr) {
    // The list of entries comes last, so a file that is cut short seems to be no archive.
    throw InputError(code == ZIP_ER_NOZIP ? kTruncated : "it is damaged; save or copy it again");
  }
  archive_.reset(archive, zip_discard);
}

std::vector<std::string> ZipFile::Names() const {
  std::vector<std::string> names;
  for (int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
    if (const char* name = zip_get_name(archive_.get(), index, 0)) names.emplace_back(name);
  }
  return names;
}

std::unique_ptr<ByteSource> ZipFile::Open(const std::string& name) const {
  return std::make_unique<ZipEntry>(archive_.get(), name);
}

}  // namespace tilebench::detail
