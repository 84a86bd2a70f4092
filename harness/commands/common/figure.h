#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/commands/common/table.h"

// Figures as data: scripts/draw_figures.py turns them into pictures and computes nothing.
namespace tilebench::cli {

enum class Mark : uint8_t {
  kPoints,
  kRings,
  kLine,
  kDashes,
  kColumns,   // from zero up to y
  kBars,      // from x to `end` in row y, as opaque as `shade` says
  kWhiskers,  // from x to `end` in row y
  kCells,     // `shade`, from 0 to 1 and row by row, over x[0] columns and y[0] rows
};

struct Layer {
  Mark mark = Mark::kPoints;
  std::optional<Tone> tone = {};  // where the colour has a meaning; otherwise the palette's next
  std::string label = {};         // for the legend
  std::vector<double> x = {};
  std::vector<double> y = {};
  std::vector<double> end = {};
  std::vector<double> shade = {};
  // Inside each cell; or beside each point, where there is room.
  std::vector<std::string> texts = {};

  void Add(double at_x, double at_y) {
    x.push_back(at_x);
    y.push_back(at_y);
  }
};

struct Axis {
  std::string label = {};
  bool log = false;
  std::vector<std::string> names = {};  // of the positions 0, 1, 2...; on y, from the top
  bool from_zero = false;
};

struct Figure {
  std::string title;
  std::string caption = {};
  Axis x = {};
  Axis y = {};
  std::vector<Layer> layers = {};
  bool wide = false;  // it takes a whole row of the page
  // Shown in its place wherever it is not drawn: on a terminal, say. It may be empty.
  Table as_text = Table::OfFacts();
};

struct Drawings {
  std::vector<std::string> images;  // an SVG data URL for each figure, or none at all
  std::string problem;              // why there are none, and the cure
};

// Through the first Python that has matplotlib: $TILEBENCH_PYTHON alone if it is set, or else each
// python3 on PATH and then the system's.
Drawings Draw(const std::vector<const Figure*>& figures);

}  // namespace tilebench::cli
