// Faults of indexing: the arithmetic is right, and is done on other elements of an input.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tilebench/chip/shadow/detail/fault_search.h"
#include "tilebench/chip/shadow/detail/sums.h"

namespace tilebench::shadow {
namespace {

// The element that a node should have read of its input.
using Reindexing = std::function<int64_t(const Sample&, const TensorInfo&, NodeId)>;

// For each axis of an input, the output's axis that it runs with, or -1.
using AxisMap = std::vector<int>;

// All ways to pair axes of equal length, the fullest and then broadcasting's own first.
std::vector<AxisMap> AxisMaps(const Shape& input, const Shape& output) {
  constexpr size_t kMostMaps = 12;
  std::vector<AxisMap> maps = {{}};
  for (int axis = std::ssize(input) - 1; axis >= 0; --axis) {
    std::vector<AxisMap> longer;
    for (const AxisMap& map : maps) {
      const auto extend = [&](int other) {
        AxisMap& next = longer.emplace_back(map);
        next.insert(next.begin(), other);
      };
      for (int other = std::ssize(output) - 1; other >= 0 && input[axis] > 1; --other) {
        if (output[other] == input[axis] && std::ranges::count(map, other) == 0) extend(other);
      }
      extend(-1);
    }
    std::ranges::stable_sort(longer, {},
                             [](const AxisMap& map) { return std::ranges::count(map, -1); });
    longer.resize(std::min(longer.size(), kMostMaps));
    maps = std::move(longer);
  }
  return maps;
}

// How one sample's flow reads its inputs.
struct Reading {
  std::vector<bool> direct;
  Shape at;  // the element's coordinates
  // For each input and axis, whether its sums run along it.
  std::map<const TensorInfo*, std::vector<bool>> summed;
};

class IndexRepairs {
 public:
  explicit IndexRepairs(FaultSearch& search) : search_(search), output_(search.question.output) {}

  void Run() {
    std::map<const TensorInfo*, AxisMap> all;
    for (const TensorInfo& input : search_.question.inputs) {
      const std::vector<AxisMap> maps = AxisMaps(input.shape, output_.shape);
      all[&input] = maps[0];
      for (const AxisMap& map : maps) Offer(Aligned({{&input, map}}));
      Offer(AsOne(Aligned({{&input, maps[0]}})));
    }
    if (all.size() > 1) Offer(Aligned(all));
    Offer([&](const Sample& sample, const TensorInfo& input, NodeId id) -> int64_t {
      const bool is_alike = ElementCount(input.shape) == ElementCount(output_.shape);
      return is_alike && ReadingOf(sample).direct[id] ? sample.element->place
                                                      : sample.flow.nodes[id].index;
    });
    for (const OperationId operation : search_.Operations()) {
      const NodeId first = FirstOf(search_.wrong[0].flow, operation);
      const TensorInfo* loaded =
          first == kNoNode ? nullptr : search_.InputOf(search_.wrong[0].flow, first);
      if (loaded == nullptr) continue;
      OfferOtherInputs(operation, *loaded);
      OfferShifts(operation, *loaded);
    }
  }

 private:
  const Reading& ReadingOf(const Sample& sample) {
    const auto [entry, is_new] = readings_.try_emplace(&sample);
    Reading& reading = entry->second;
    if (!is_new) return reading;
    const Flow& flow = sample.flow;
    reading = {DirectNodes(flow), Unravel(sample.element->place, output_.shape)};
    for (const TensorInfo& input : search_.question.inputs) {
      for (int axis = 0; axis < std::ssize(input.shape); ++axis) {
        // A misplaced row may lie across two.
        std::set<int64_t> positions;
        const int64_t stride = StrideOf(input.shape, axis);
        for (NodeId id = 0; id < flow.size() && positions.size() <= 2; ++id) {
          if (search_.InputOf(flow, id) != &input) continue;
          positions.insert(flow.nodes[id].index / stride % input.shape[axis]);
        }
        reading.summed[&input].push_back(positions.size() > 2);
      }
    }
    return reading;
  }

  // Indexes these inputs by the element's own coordinates, as broadcasting does.
  Reindexing Aligned(std::map<const TensorInfo*, AxisMap> maps) {
    return
        [this, maps = std::move(maps)](const Sample& sample, const TensorInfo& input, NodeId id) {
          int64_t index = sample.flow.nodes[id].index;
          const auto map = maps.find(&input);
          if (map == maps.end()) return index;
          const Reading& reading = ReadingOf(sample);
          for (int axis = 0; axis < std::ssize(input.shape); ++axis) {
            const int other = map->second[axis];
            if (other < 0 || (!reading.direct[id] && reading.summed.at(&input)[axis])) continue;
            const int64_t stride = StrideOf(input.shape, axis);
            index += (reading.at[other] - index / stride % input.shape[axis]) * stride;
          }
          return index;
        };
  }

  // Moves all of an input as far as the first element that is used directly must move.
  Reindexing AsOne(Reindexing direct) {
    return [this, direct = std::move(direct),
            shifts = std::map<std::pair<const Sample*, const TensorInfo*>, int64_t>()](
               const Sample& sample, const TensorInfo& input, NodeId id) mutable {
      const Flow& flow = sample.flow;
      const auto [shift, is_new] = shifts.try_emplace({&sample, &input});
      for (NodeId node = 0; is_new && node < flow.size(); ++node) {
        if (search_.InputOf(flow, node) != &input || !ReadingOf(sample).direct[node]) continue;
        shift->second = direct(sample, input, node) - flow.nodes[node].index;
        break;
      }
      return flow.nodes[id].index + shift->second;
    };
  }

  // Moves all that one line loads: by a power of two, or by one or half of an axis's positions.
  void OfferShifts(OperationId load, const TensorInfo& loaded) {
    std::set<int64_t> distances;
    for (int64_t distance = 1; distance <= 256; distance *= 2) distances.insert(distance);
    for (int axis = 0; axis < std::ssize(loaded.shape); ++axis) {
      const int64_t stride = StrideOf(loaded.shape, axis);
      distances.insert({stride, stride * std::max<int64_t>(loaded.shape[axis] / 2, 1)});
    }
    for (const int64_t distance : distances) {
      for (const int64_t shift : {distance, -distance}) {
        Offer([&](const Sample& sample, const TensorInfo& /*input*/, NodeId id) {
          const Node& node = sample.flow.nodes[id];
          return node.index + (node.operation == load ? shift : 0);
        });
      }
    }
  }

  // Has one line load another input of that size, or two inputs change places.
  void OfferOtherInputs(OperationId load, const TensorInfo& loaded) {
    for (const TensorInfo& other : search_.question.inputs) {
      if (&other == &loaded || ElementCount(other.shape) != ElementCount(loaded.shape)) continue;
      for (const bool swaps : {false, true}) {
        const auto repair = [&](const Sample& sample) {
          Replay replay(sample.flow);
          return replay.Run([&](NodeId id) {
            const Node& node = sample.flow.nodes[id];
            if (node.operation == load) return search_.ValueOf(other, node.index);
            if (swaps && search_.InputOf(sample.flow, id) == &other) {
              return search_.ValueOf(loaded, node.index);
            }
            return replay.Compute(id, search_.arithmetic);
          });
        };
        const Fault fault = {
            Fault::Kind::kMisplaced,
            fmt::format("{} is loaded in place of {}{}", loaded.name, other.name,
                        swaps ? ", and the reverse" : ""),
            "Check which tensor this load names, and the order of the kernel's arguments."};
        search_.Offer(repair, [&] { return search_.Blame(load, fault); });
      }
    }
  }

  double Value(const Sample& sample, const Reindexing& wanted) {
    Replay replay(sample.flow);
    search_.Spend(2 * int64_t{sample.flow.size()});
    return replay.Run([&](NodeId id) {
      const TensorInfo* input = search_.InputOf(sample.flow, id);
      if (input == nullptr) return replay.Compute(id, search_.arithmetic);
      return search_.ValueOf(*input, wanted(sample, *input, id));
    });
  }

  std::vector<bool> Misplaced(const Sample& sample, const Reindexing& wanted) {
    std::vector<bool> misplaced(sample.flow.size());
    for (NodeId id = 0; id < sample.flow.size(); ++id) {
      const TensorInfo* input = search_.InputOf(sample.flow, id);
      misplaced[id] = input != nullptr && wanted(sample, *input, id) != sample.flow.nodes[id].index;
    }
    return misplaced;
  }

  // The first, but one that feeds the element directly if there is any.
  NodeId FirstMisplaced(const Sample& sample, const Reindexing& wanted) {
    const std::vector<bool> misplaced = Misplaced(sample, wanted);
    NodeId first = kNoNode;
    for (NodeId id = 0; id < sample.flow.size(); ++id) {
      if (misplaced[id] && ReadingOf(sample).direct[id]) return id;
      if (misplaced[id]) first = std::min(first, id);
    }
    return first;
  }

  void Offer(const Reindexing& wanted) {
    search_.Offer([&](const Sample& sample) { return Value(sample, wanted); },
                  [&] { return Describe(wanted); });
  }

  Found Describe(const Reindexing& wanted) {
    const Sample* shown = nullptr;
    std::set<int64_t> offsets;
    for (const Sample& sample : search_.wrong) {
      const NodeId id = FirstMisplaced(sample, wanted);
      if (id == kNoNode || !search_.Fixes(sample, Value(sample, wanted))) continue;
      if (shown == nullptr) shown = &sample;
      offsets.insert(sample.flow.nodes[id].index -
                     wanted(sample, *search_.InputOf(sample.flow, id), id));
    }
    if (shown == nullptr) return {};
    const Flow& flow = shown->flow;
    const NodeId leaf = FirstMisplaced(*shown, wanted);
    const TensorInfo& input = *search_.InputOf(flow, leaf);
    const int64_t index = wanted(*shown, input, leaf);
    const std::string swap = fmt::format("{} takes {} in place of {}", shown->element->label,
                                         Label(input, flow.nodes[leaf].index), Label(input, index));
    const Step& load = search_.tape[flow.nodes[leaf].step];
    const bool came_along = std::ranges::any_of(load.regions, [&](const Region& region) {
      return Covers(load, region, search_.PlaceOf(input, index));
    });
    Found stale =
        FindRereadOf(search_, [&](const Sample& sample) { return Misplaced(sample, wanted); });
    if (stale && !came_along) {
      stale->fault.mistake += ": " + swap;
      return stale;
    }

    Fault fault = {Fault::Kind::kMisplaced, swap};
    if (offsets.size() == 1) {
      fault.mistake = fmt::format("{} is read at an offset of {} elements: {}", input.name,
                                  *offsets.begin(), swap);
    }
    const auto is_whole = [&](const TensorInfo& tensor) {
      const std::vector<bool>& touched = search_.Touched(tensor);
      return std::find(touched.begin(), touched.end(), false) == touched.end();
    };
    if (search_.tape.whole() && !is_whole(output_)) {
      fault.advice =
          "Part of the output is never written, so check this store's offset and strides.";
      const Place place = search_.PlaceOf(output_, shown->element->place);
      fault.site = search_.tracer.writes().LastWrite(place, kNoStep)->step->site;
      return {{fault, shown}};
    }
    if (!came_along || !is_whole(input)) {
      fault.advice =
          "Check this load's offset and strides, and whether they count bytes, blocks or elements.";
      return search_.Blame(*shown, leaf, fault);
    }
    fault.advice = fmt::format(
        "{} brings the right element too, so check its strides, and the offsets and strides of "
        "this "
        "line's operands.",
        tilebench::Describe(load.site));
    return search_.Blame(*shown, FirstUse(*shown, leaf), fault);
  }

  // Of the leaf itself; or if it is a term, of the finished sum.
  NodeId FirstUse(const Sample& sample, NodeId leaf) {
    const std::vector<bool>& direct = ReadingOf(sample).direct;
    NodeId node = leaf;
    while (!direct[node]) node = UserOf(sample.flow, node);
    return UserOf(sample.flow, node);
  }

  FaultSearch& search_;
  const TensorInfo& output_;
  std::map<const Sample*, Reading> readings_;
};

}  // namespace

void OfferIndices(FaultSearch& search) { IndexRepairs(search).Run(); }

}  // namespace tilebench::shadow
