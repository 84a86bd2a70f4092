#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tilebench/base/files.h"

struct sqlite3;
struct sqlite3_stmt;

namespace tilebench {

// A SQLite file, open for reading. Nothing is written to it or beside it, not even a lock. Every
// failure is an InputError that names the file.
class Database {
 public:
  // The rows of one query, which must not outlive the database.
  class Rows {
   public:
    // False at the end.
    bool Next();
    // Of the current row. Nothing for NULL or a value of another type.
    [[nodiscard]] std::optional<int64_t> Integer(int column) const;
    [[nodiscard]] std::optional<double> Number(int column) const;
    // Empty for NULL. It lasts until the next call of Next.
    [[nodiscard]] std::string_view Text(int column) const;

   private:
    friend class Database;
    Rows(const Database& database, sqlite3_stmt* statement);

    const Database& database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  explicit Database(const std::filesystem::path& file);

  [[nodiscard]] Rows Query(const std::string& sql) const;
  // These take the program's own words, never a user's.
  [[nodiscard]] bool HasTable(std::string_view table) const;
  [[nodiscard]] bool HasColumn(std::string_view table, std::string_view column) const;

  [[noreturn]] void Fail(std::string_view problem) const;

 private:
  [[noreturn]] void FailWithLastError() const;

  std::string origin_;
  std::optional<TemporaryFolder> copy_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace tilebench
