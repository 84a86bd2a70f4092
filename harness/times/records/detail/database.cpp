#include "tilebench/times/records/detail/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cctype>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

std::string FileUri(const std::filesystem::path& file) {
  std::string uri = "file://";
  for (const unsigned char c : absolute(file).string()) {
    uri += std::isalnum(c) || c == '/' ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return uri;
}

// The suffix of the log that a writer left beside the database, which is incomplete without it.
std::string_view PendingLogOf(const std::filesystem::path& file) {
  for (const char* suffix : {"-wal", "-journal"}) {
    std::error_code error;
    if (std::filesystem::file_size(file.string() + suffix, error) > 0 && !error) return suffix;
  }
  return {};
}

}  // namespace

// Even a read-only connection makes files beside a database that has a write-ahead log. An
// immutable one makes none, but ignores the log; so where there is one, a copy is read.
Database::Database(const std::filesystem::path& file)
    : origin_(Printable(file.string())), connection_(nullptr, sqlite3_close) {
  std::error_code error;
  const std::filesystem::path real = canonical(file, error);
  if (error) throw SystemFailure("read", file, error.value());
  std::string uri = FileUri(real) + "?mode=ro&immutable=1";
  if (const std::string log(PendingLogOf(real)); !log.empty()) {
    const std::string copy = copy_.emplace().path() / "copy.db";
    for (const std::string& suffix : {std::string(), log}) {
      std::filesystem::copy_file(real.string() + suffix, copy + suffix, error);
      if (!error) permissions(copy + suffix, std::filesystem::perms::owner_all, error);
      if (error) Fail("cannot be copied, to be read with its log: " + error.message());
    }
    uri = FileUri(copy);
  }
  sqlite3* connection = nullptr;
  const int status =
      sqlite3_open_v2(uri.c_str(), &connection,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  if (status != SQLITE_OK) FailWithLastError();
  // A view is the file's own code, and may never end.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
}

Database::Rows Database::Query(const std::string& sql) const {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
    FailWithLastError();
  }
  return {*this, statement};
}

bool Database::HasTable(std::string_view table) const {
  return Query(fmt::format("SELECT 1 FROM pragma_table_info('{}')", table)).Next();
}

bool Database::HasColumn(std::string_view table, std::string_view column) const {
  return Query(fmt::format("SELECT 1 FROM pragma_table_info('{}') WHERE name = '{}' COLLATE NOCASE",
                           table, column))
      .Next();
}

void Database::Fail(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}", origin_, problem));
}

void Database::FailWithLastError() const {
  const bool damaged = sqlite3_errcode(connection_.get()) == SQLITE_CORRUPT;
  Fail(fmt::format("cannot be read as a profiler's database: {}{}",
                   Printable(sqlite3_errmsg(connection_.get())),
                   damaged ? "; is the file cut short?" : ""));
}

Database::Rows::Rows(const Database& database, sqlite3_stmt* statement)
    : database_(database), statement_(statement, sqlite3_finalize) {}

bool Database::Rows::Next() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.FailWithLastError();
  return status == SQLITE_ROW;
}

std::optional<int64_t> Database::Rows::Integer(int column) const {
  if (sqlite3_column_type(statement_.get(), column) != SQLITE_INTEGER) return std::nullopt;
  return sqlite3_column_int64(statement_.get(), column);
}

std::optional<double> Database::Rows::Number(int column) const {
  const int type = sqlite3_column_type(statement_.get(), column);
  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return std::nullopt;
  return sqlite3_column_double(statement_.get(), column);
}

std::string_view Database::Rows::Text(int column) const {
  const unsigned char* text = sqlite3_column_text(statement_.get(), column);
  return text ? reinterpret_cast<const char*>(text) : "";
}

}  // namespace tilebench
