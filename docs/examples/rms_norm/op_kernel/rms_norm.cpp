#include "kernel_operator.h"
#include "rms_norm_tiling.h"

using namespace AscendC;
using T = DTYPE_X;

// Copies a row into UB, and widens it.
__aicore__ inline void LoadRow(const LocalTensor<float>& row, const GlobalTensor<T>& from,
                               TQue<TPosition::VECIN, 1>& queue, int32_t columns) {
  LocalTensor<T> in = queue.AllocTensor<T>();
  DataCopy(in, from, columns);
  queue.EnQue(in);
  in = queue.DeQue<T>();
  Cast(row, in, RoundMode::CAST_NONE, columns);
  queue.FreeTensor(in);
}

extern "C" __global__ __aicore__ void rms_norm(GM_ADDR x, GM_ADDR gamma, GM_ADDR y,
                                               GM_ADDR /*workspace*/, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(RmsNormPlan, plan, tiling);
  const int32_t columns = plan.columns;
  GlobalTensor<T> x_gm, gamma_gm, y_gm;
  x_gm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
  gamma_gm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(gamma));
  y_gm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));

  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  TBuf<TPosition::VECCALC> floats;
  pipe.InitBuffer(inputs, 2, columns * sizeof(T));
  pipe.InitBuffer(outputs, 2, columns * sizeof(T));
  pipe.InitBuffer(floats, 3 * columns * sizeof(float));
  const LocalTensor<float> weights = floats.Get<float>();
  const LocalTensor<float> row = weights[columns];
  const LocalTensor<float> squares = row[columns];
  LoadRow(weights, gamma_gm, inputs, columns);

  const int64_t first = GetBlockIdx() * plan.rows_per_block;
  for (int64_t at = first; at < first + plan.rows_per_block && at < plan.rows; ++at) {
    LoadRow(row, x_gm[at * columns], inputs, columns);
    Mul(squares, row, row, columns);
    ReduceSum(squares, squares, squares, columns);
    Muls(row, row, 1 / sqrt(squares.GetValue(0) / columns + plan.epsilon), columns);
    Mul(row, row, weights, columns);

    LocalTensor<T> out = outputs.AllocTensor<T>();
    Cast(out, row, RoundMode::CAST_RINT, columns);
    outputs.EnQue(out);
    out = outputs.DeQue<T>();
    DataCopy(y_gm[at * columns], out, columns);
    outputs.FreeTensor(out);
  }
}
