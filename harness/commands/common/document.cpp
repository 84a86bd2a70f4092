#include "tilebench/commands/common/document.h"

#include <algorithm>
#include <map>

namespace tilebench::cli {

void Document::BeginSection(std::string title) {
  section_ = std::move(title);
  appendix_ = false;
}

void Document::BeginAppendix(std::string title) {
  section_ = std::move(title);
  appendix_ = true;
}

void Document::Add(Block::Content content, int indent) {
  blocks_.push_back({std::move(content), indent, section_, appendix_});
}

void Document::AddNotes(const std::vector<std::string>& notes) {
  BeginOpening();
  if (!notes.empty()) Add(Gap{});
  for (const std::string& note : notes) Add(Note{"note: " + note});
}

void Document::Include(Document other) {
  const bool concluded = conclusion() != nullptr;
  const auto titled =
      std::ranges::find_if(other.blocks_, [](const Block& one) { return !one.section.empty(); });
  const std::string first_section = titled == other.blocks_.end() ? "" : titled->section;
  for (Block& block : other.blocks_) {
    if (concluded && std::holds_alternative<Conclusion>(block.content)) continue;
    if (concluded && block.section.empty()) block.section = first_section;
    blocks_.push_back(std::move(block));
  }
}

const Conclusion* Document::conclusion() const {
  for (const Block& block : blocks_) {
    if (const auto* found = std::get_if<Conclusion>(&block.content)) return found;
  }
  return nullptr;
}

std::vector<std::vector<const Block*>> Document::Sections() const {
  std::vector<std::vector<const Block*>> sections(1);
  std::map<std::string, size_t> places = {{"", 0}};
  for (const Block& block : blocks_) {
    if (std::holds_alternative<Gap>(block.content)) continue;
    if (std::holds_alternative<Conclusion>(block.content)) continue;
    const auto [place, is_new] = places.try_emplace(block.section, sections.size());
    if (is_new) sections.emplace_back();
    sections[place->second].push_back(&block);
  }
  std::stable_partition(sections.begin() + 1, sections.end(),
                        [](const auto& section) { return !section[0]->appendix; });
  return sections;
}

}  // namespace tilebench::cli
