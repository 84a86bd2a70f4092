#include "tilebench/chip/timing/bank_stalls.h"

#include "tilebench/chip/timing/detail/cost.h"

namespace tilebench {

std::vector<float> BankStallCycles(const ProgramTrace& program, const Device& device) {
  const TimingConstants& chip = *device.timing;
  detail::Banks banks(chip.vector);
  std::vector<float> stalls(program.events.size());
  for (size_t i = 0; i < stalls.size(); ++i) {
    const Event& event = program.events[i];
    if (event.opcode != Opcode::kVector || (event.traits & Event::kUntimed) != 0) continue;
    if (program.SequenceOf(event) != nullptr) continue;  // its layout is the library's
    stalls[i] = detail::CostOf(event, program.RegionsOf(event), chip, banks).hold -
                detail::CostOf(event, {}, chip, banks).hold;
  }
  return stalls;
}

}  // namespace tilebench
