#include "tilebench/times/analysis/wave_model.h"

#include <algorithm>
#include <cmath>

#include "tilebench/base/arithmetic.h"

namespace tilebench {

int64_t WaveModel::Waves(int64_t programs) const { return CeilDiv(programs, cores); }

double WaveModel::LaunchUs(int64_t programs) const {
  return launch_us + start_us * std::min<int64_t>(programs, cores);
}

double WaveModel::PredictUs(const WavePoint& point) const {
  const double waves = Waves(point.programs);
  const double working_us =
      std::max(waves * point.share * lone_work_us.value_or(work_us), work_us / cores);
  return LaunchUs(point.programs) + waves * fixed_us + working_us;
}

double WaveModel::FixedShare(const WavePoint& point) const {
  return (LaunchUs(point.programs) - launch_us + Waves(point.programs) * fixed_us) /
         PredictUs(point);
}

double WaveModel::WorstError(std::span<const WavePoint> points) const {
  double worst = 0;
  for (const WavePoint& point : points) {
    worst = std::max(worst, std::abs(PredictUs(point) / point.us - 1));
  }
  return worst;
}

WaveModel FitWaveModel(std::span<const WavePoint> points, const WaveModel& known) {
  WaveModel model = known;
  // The normal equations of y = fixed * f + work * w, with each point divided by its time.
  double ff = 0, fw = 0, ww = 0, fy = 0, wy = 0;
  for (const WavePoint& point : points) {
    const double f = model.Waves(point.programs) / point.us;
    const double w = f * point.share;
    const double y = 1 - model.LaunchUs(point.programs) / point.us;
    ff += f * f;
    fw += f * w;
    ww += w * w;
    fy += f * y;
    wy += w * y;
  }
  const double determinant = ff * ww - fw * fw;
  model.fixed_us = (fy * ww - wy * fw) / determinant;
  model.work_us = (wy * ff - fy * fw) / determinant;
  if (model.fixed_us < 0) {
    model.fixed_us = 0;
    model.work_us = std::max(wy / ww, 0.0);
  } else if (model.work_us < 0) {
    model.work_us = 0;
    model.fixed_us = std::max(fy / ff, 0.0);
  }
  return model;
}

void FitLoneWork(const WavePoint& point, WaveModel& model) {
  const double working_us = point.us - model.LaunchUs(point.programs) - model.fixed_us;
  model.lone_work_us = std::clamp(working_us / point.share, 0.0, model.work_us);
}

}  // namespace tilebench
