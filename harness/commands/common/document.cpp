#include "tilebench/commands/common/document.h"

#include <algorithm>
#include <map>

namespace tilebench::cli {
namespace {

// Empty for the other kinds of block.
std::string_view RemarkIn(const Block& block) {
  if (const auto* note = std::get_if<Note>(&block.content)) return note->text;
  if (const auto* warning = std::get_if<Warning>(&block.content)) return warning->text;
  if (const auto* paragraph = std::get_if<Paragraph>(&block.content)) return paragraph->text;
  return {};
}

}  // namespace

void Document::BeginSection(std::string title, SectionRank rank) {
  section_ = std::move(title);
  rank_ = rank;
}

void Document::Add(Block::Content content, int indent) {
  blocks_.push_back({std::move(content), indent, section_, rank_});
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
  const Block first =
      titled == other.blocks_.end() ? Block() : Block{Gap{}, 0, titled->section, titled->rank};
  const auto is_made = [&](std::string_view remark) {
    return !remark.empty() && std::ranges::any_of(blocks_, [&](const Block& made) {
      return RemarkIn(made).ends_with(remark);
    });
  };
  for (Block& block : other.blocks_) {
    if (concluded && std::holds_alternative<Conclusion>(block.content)) continue;
    if (concluded && block.section.empty()) {
      if (is_made(RemarkIn(block))) continue;
      block.section = first.section;
      block.rank = first.rank;
    }
    blocks_.push_back(std::move(block));
  }
}

void Document::DropSection(const std::string& title) {
  std::erase_if(blocks_, [&](const Block& block) { return block.section == title; });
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
  std::ranges::stable_sort(sections.begin() + 1, sections.end(), {},
                           [](const auto& section) { return section[0]->rank; });
  return sections;
}

}  // namespace tilebench::cli
