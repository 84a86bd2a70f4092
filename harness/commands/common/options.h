#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace tilebench::cli {

// What a command accepts. A name such as "--out DIR" is an option with its placeholder; one without
// dashes, such as "PROFILE", is positional. Targets keep their value if the user gives none.
class Options {
 public:
  enum class Arity { kFlag, kOne, kMany };
  // Called once per value. Throws InputError, to which the option's name is then prefixed.
  using Taker = std::function<void(const std::string&)>;

  struct Option {
    std::string name;
    std::string placeholder;
    std::string help;
    Arity arity = Arity::kOne;
    Taker take;
    bool required = false;
    std::string initial = {};  // the value that an Integer, Number or Choice had when declared

    [[nodiscard]] bool positional() const { return !name.starts_with('-'); }
    void Required() { required = true; }
    void ShowDefault() { help += " (default: " + initial + ")"; }
  };

  Option& Flag(const std::string& name, bool& target, const std::string& help);
  // Refuses an empty value, which is most often a shell variable that is not set.
  Option& Text(const std::string& name, std::string& target, const std::string& help);
  // A Text that may be repeated, or a positional that takes all the remaining words.
  Option& Texts(const std::string& name, std::vector<std::string>& target, const std::string& help);
  // The choices are its placeholder.
  Option& Choice(const std::string& name, std::string& target,
                 const std::vector<std::string>& choices, const std::string& help);
  Option& Choice(const std::string& name, const Taker& take,
                 const std::vector<std::string>& choices, const std::string& help);
  Option& Integer(const std::string& name, int64_t& target, int64_t min, int64_t max,
                  const std::string& help);
  // "2,3,4" or "[2, 3, 4]"
  Option& Integers(const std::string& name, std::vector<int64_t>& target, int64_t min, int64_t max,
                   const std::string& help);
  Option& Number(const std::string& name, double& target, double min, double max,
                 const std::string& help);
  // For a value of any other form.
  Option& Parsed(const std::string& name, Taker take, const std::string& help,
                 Arity arity = Arity::kOne);

  // The words after "--" then go to `target` as they are. `help` is a whole sentence.
  void AfterDashes(std::vector<std::string>& target, std::string help) {
    passed_on_ = {&target, std::move(help)};
  }

  struct PassedOn {
    std::vector<std::string>* words = nullptr;
    std::string help;
  };
  [[nodiscard]] const PassedOn& passed_on() const { return passed_on_; }
  [[nodiscard]] const std::vector<Option>& all() const { return options_; }

 private:
  std::vector<Option> options_;
  PassedOn passed_on_;
};

}  // namespace tilebench::cli
