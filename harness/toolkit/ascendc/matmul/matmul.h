#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "tilebench/toolkit/ascendc/basic/declared_only.h"
#include "tilebench/toolkit/ascendc/basic/pipe.h"
#include "tilebench/toolkit/ascendc/matmul/callbacks.h"
#include "tilebench/toolkit/ascendc/matmul/matmul_config.h"
#include "tilebench/toolkit/ascendc/matmul/policies.h"

// The vendor's high-level matrix product, C = A * B + bias.
namespace tilebench::ascendc::detail {

struct CubeProduct;
struct ProductOutput;

struct MatmulOperand {
  DType dtype = DType::kFloat16;
  AscendC::CubeFormat format = AscendC::CubeFormat::ND;
  bool may_be_transposed = false;
  AscendC::TPosition position = AscendC::TPosition::GM;
  AscendC::LayoutMode layout = AscendC::LayoutMode::NONE;
  bool is_shared = false;    // by the block's vector cores
  bool has_nibbles = false;  // two int4 in each byte
  bool is_sparse = false;    // two of every four k are stored
  std::optional<Address> address = {};
  bool is_transposed = false;
  int64_t local_bytes = 0;  // of a tensor in UB or L1
  int64_t row_pitch = 0;    // in elements, where a batch's layout sets it

  [[nodiscard]] bool is_local() const { return position != AscendC::TPosition::GM; }
};

template <typename Type>
concept SparseType = requires {
  Type::indexPosition;
};

template <typename Type>
constexpr MatmulOperand MatmulOperandOf() {
  constexpr bool kIsInt4 = std::is_same_v<typename Type::T, AscendC::int4b_t>;
  return {.dtype = DTypeOf<std::conditional_t<kIsInt4, int8_t, typename Type::T>>(),
          .format = Type::format,
          .may_be_transposed = Type::isTrans,
          .position = Type::pos,
          .layout = Type::layout,
          .is_shared = Type::ibShare,
          .has_nibbles = kIsInt4,
          .is_sparse = SparseType<Type>};
}

// The first thing about such a product that is not emulated, or null.
template <typename A, typename B, typename C, typename Copies>
constexpr const char* UnsupportedProduct(const AscendC::MatmulConfig& config) {
  using AscendC::CubeFormat, AscendC::SupportType;
  using Input = typename A::T;
  using Output = typename C::T;
  constexpr bool kGivesBytes = SupportType<Output, int8_t, uint8_t>();
  constexpr bool kMultipliesFloats =
      SupportType<Input, half, bfloat16_t, float>() &&
      (SupportType<Output, half, bfloat16_t, float>() || kGivesBytes);
  constexpr bool kMultipliesBytes = SupportType<Input, int8_t, AscendC::int4b_t>() &&
                                    (SupportType<Output, int32_t, half>() || kGivesBytes);
  if (!std::is_same_v<Input, typename B::T> || !(kMultipliesFloats || kMultipliesBytes)) {
    return "a Matmul of these types; it multiplies floats of one type into a float or a byte, or "
           "int8_t or int4b_t into int32_t, half or a byte";
  }
  if (kGivesBytes && C::format == CubeFormat::NZ) return "a Matmul whose C is bytes in NZ";
  for (const CubeFormat format : {A::format, B::format, C::format}) {
    if (format > CubeFormat::NZ && format != CubeFormat::ND_ALIGN && format != CubeFormat::VECTOR) {
      return "a Matmul in this CubeFormat";
    }
  }
  if (!Copies::kTakesWords) return "a Matmul whose callbacks have these parameters";
  return UnsupportedOption(config);
}

// All of a Matmul that does not depend on its template arguments. It works on a "single" part of
// the matrices, which lies within their "original" shape, one "base" tile of C at a time.
class MatmulState {
 public:
  // Sizes left at zero get defaults. Without a tiling, only the template's sizes count.
  void Init(const AscendC::TCubeTiling* tiling, AscendC::TPipe* pipe = nullptr);
  void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
  void SetOrgShape(int m, int n, int k_of_a, int k_of_b, int n_of_c = 0);
  // A size of -1 stays as it is.
  void SetSingleShape(int m, int n, int k);
  void SetTail(int m = -1, int n = -1, int k = -1) { SetSingleShape(m, n, k); }
  void SetHF32(bool enable = false, int32_t ties_away = 0);
  void SetBatchNum(int32_t of_a, int32_t of_b) { batch_ = {of_a, of_b}; }
  void DisableBias() { bias_.address.reset(); }
  void ClearBias() { DisableBias(); }

  // For a C that is quantised. The words are those of a Fixpipe.
  void SetQuantScalar(uint64_t scale) {
    scale_ = scale;
    scales_.reset();
  }
  void SetQuantVector(const AscendC::GlobalTensor<uint64_t>& scales) {
    scales_ = scales.address();
    scale_.reset();
  }
  void SetQuantVector(const AscendC::LocalTensor<uint64_t>& /*scales*/) {
    Unsupported("a Matmul whose scales are outside GM");
  }

  // Where each pair of a sparse B stands among its four k, in fractals of 16 x 8 bytes.
  void SetSparseIndex(const AscendC::GlobalTensor<uint8_t>& indices) {
    sparse_indices_ = indices.address();
  }
  void SetSparseIndex(const AscendC::LocalTensor<uint8_t>& /*indices*/) {
    Unsupported("a sparse Matmul whose indices are outside GM");
  }

  // Computes the next tile in L0C, from where GetTensorC moves it out. Unless kWaits, one call is
  // enough: GetTensorC moves on by itself from a tile that has been taken.
  template <bool kWaits = true>
  bool Iterate(bool accumulates = false) {
    return Advance(tilebench::CallSite("Iterate"), accumulates, kWaits);
  }
  // Leaves the tile's sums in the kernel's own tensor in L0C.
  template <bool = true, typename T>
  bool Iterate(bool accumulates, const AscendC::LocalTensor<T>& sums) {
    return Advance(tilebench::CallSite("Iterate"), accumulates, true, sums.address());
  }
  void End();

  // Any other call has finished when it returns, so only IterateNBatch uses the workspace.
  void WaitIterateAll();
  void WaitGetTensorC() {}
  void WaitIterateBatch() {}
  template <typename T>
  void SetWorkspace(const AscendC::GlobalTensor<T>& workspace) {
    SetWorkspace(workspace.GetPhyAddr(), 0);
  }
  void SetWorkspace(const void* workspace, int64_t /*size*/ = 0) {
    workspace_ = const_cast<void*>(workspace);
  }
  void SetLocalWorkspace(const AscendC::LocalTensor<uint8_t>& workspace) {
    local_workspace_ = workspace.view();
  }
  void SetSubBlockIdx(uint8_t /*index*/) {}
  // Only callbacks read these.
  void SetUserDefInfo(uint64_t info) { callbacks_.info = info; }
  template <typename T>
  void SetSelfDefineData(T data) {
    if constexpr (std::is_convertible_v<T, uint64_t>) callbacks_.data = data;
  }

  // Leaves `batches` batches in the workspace.
  template <bool = true, bool = false>
  void IterateNBatch(uint32_t batches, uint32_t batch_a, uint32_t batch_b, bool is_packed,
                     uint32_t stride_a = 0, uint32_t stride_b = 0, uint32_t /*stride_c*/ = 0) {
    ComputeBatches(tilebench::CallSite("IterateNBatch"), batches, {batch_a, batch_b},
                   {stride_a, stride_b}, is_packed);
  }

  TILEBENCH_DECLARED_ONLY(SetAntiQuantScalar)
  TILEBENCH_DECLARED_ONLY(SetAntiQuantVector)

 protected:
  struct Destination {
    Address address;
    uint8_t atomic = 0;      // none, add, maximum, minimum
    bool is_packed = false;  // a tile goes to the start, rather than to its place in C
    bool is_asynchronous = false;
    bool is_awaited = false;  // by WaitIterateAll
  };

  // Of A and of B.
  using Pair = std::array<int64_t, 2>;

  MatmulState(const AscendC::MatmulApiStaticTiling& fixed, const char* unsupported,
              const CopyFunctions& copy, const MatmulOperand& a, const MatmulOperand& b,
              const MatmulOperand& c, const MatmulOperand& bias, std::optional<TileChoice> tiles)
      : a_(a),
        b_(b),
        c_(c),
        bias_(bias),
        fixed_(fixed),
        unsupported_(tiles ? unsupported : "a MatmulPolicy of the kernel's own"),
        tiles_(tiles.value_or(TileChoice::kAll)),
        callbacks_{copy} {}

  // `bytes` is the size of a tensor outside GM.
  void Bind(const Site& site, MatmulOperand& operand, const Address& address, bool is_transposed,
            int64_t bytes = 0);
  void BindBias(const Site& site, const Address& address, int64_t bytes);
  void ComputeTile(const Site& site, const Destination& to);
  void ComputeAll(const Site& site, Destination to);
  // After SetBatchNum, a core that computes for itself passes enPartialSum and enAtomic where a
  // vector core passes `counts`.
  void ComputeBatch(const Site& site, Destination to, Pair counts, Pair strides, bool accumulates);
  // Where the next batch of an IterateNBatch lies.
  void* TakeBatch(const Site& site, int64_t matrices);

  MatmulOperand a_;
  MatmulOperand b_;
  MatmulOperand c_;
  MatmulOperand bias_;

 private:
  friend class MatmulSession;

  static constexpr int64_t kBeforeFirstTile = -1;

  // Begins another walk, at the first tile.
  void Rewind();
  // The rules on forms that only some chips have, and on taking turns with other objects.
  void CheckUse(const Site& site, const Destination& to, bool is_whole) const;
  void CheckSharing(const Site& site, const Destination& to, bool is_whole) const;
  void CheckCallbacks(const Site& site) const;
  void CheckNibbles(const Site& site) const;
  void CheckSparse(const Site& site) const;
  void CheckOutputOptions(const Site& site, const Destination& to, bool is_whole) const;
  void CheckBatch(const Site& site, Pair counts) const;
  void RequireOperands(const Site& site) const;
  void ComputeBatches(const Site& site, int64_t batches, Pair counts, Pair strides, bool is_packed);
  bool Advance(const Site& site, bool accumulates, bool waits,
               const std::optional<Address>& sums = {});
  // With isPartialOutput, each step along K of a tile counts as a tile of its own.
  [[nodiscard]] int64_t TileCount(const Site& site) const;
  [[nodiscard]] int64_t StepsApart() const;
  [[nodiscard]] bool is_constant() const { return fixed_.baseM > 0; }
  [[nodiscard]] bool is_quantized() const;
  // One product serves all vector cores of the block.
  [[nodiscard]] bool is_shared() const;
  // `step` is one of StepsApart.
  [[nodiscard]] CubeProduct Product(const Site& site, int64_t step = 0) const;
  // The single part of C.
  [[nodiscard]] ProductOutput OutputOf(const Site& site, const Destination& to) const;
  // Returns how many elements it has.
  int64_t Compute(const Site& site, int64_t tile, const Destination& to) const;

  AscendC::MatmulApiStaticTiling fixed_;
  const char* unsupported_;  // refused once the product is asked for
  TileChoice tiles_;
  Callbacks callbacks_;
  int number_ = -1;  // among the objects of its REGIST_MATMUL_OBJ
  AscendC::TCubeTiling tiling_;
  int n_of_c_ = 0;
  void* workspace_ = nullptr;
  LocalView local_workspace_;
  bool hf32_ = false;
  bool hf32_ties_away_ = false;
  std::optional<uint64_t> scale_;
  std::optional<Address> scales_;
  std::optional<Address> sparse_indices_;
  std::optional<Pair> batch_;
  int64_t batches_due_ = 0;  // in the workspace, after the bytes that have been taken
  int64_t taken_bytes_ = 0;
  int64_t walk_ = 0;
  int64_t tile_ = kBeforeFirstTile;
  bool is_tile_due_ = false;      // Iterate has given it, and GetTensorC has not taken it
  bool is_asynchronous_ = false;  // as the last Iterate was
};

// The objects alternate with their tilings. A lone object may come without one.
inline void InitMatmuls() {}
inline void InitMatmuls(MatmulState& /*object*/) {}
template <typename... Rest>
void InitMatmuls(MatmulState& object, const void* tiling, Rest&&... rest) {
  static_assert(sizeof...(Rest) <= 6, "REGIST_MATMUL_OBJ takes at most 4 Matmul objects");
  object.Init(static_cast<const AscendC::TCubeTiling*>(tiling));
  InitMatmuls(rest...);
}

// The scope of a REGIST_MATMUL_OBJ. In a mixed kernel the vector programs make the calls, and their
// cube program computes for them until both have left that scope. With enableMixDualMaster, all
// three make the calls.
class MatmulSession {
 public:
  // `workspace` carries data to and from UB, unless SetMatmulScratch has named other memory.
  MatmulSession(const void* workspace, bool is_cube_only);
  MatmulSession(const MatmulSession&) = delete;
  MatmulSession& operator=(const MatmulSession&) = delete;
  ~MatmulSession();

  // Takes the objects and their tilings. On a cube program that serves, does all its work and
  // returns true.
  template <typename... Arguments>
  [[nodiscard]] bool Start(Arguments&&... arguments) {
    (Enrol(arguments), ...);
    if (Serve()) return true;
    InitMatmuls(arguments...);
    return false;
  }

 private:
  void Enrol(MatmulState& object);
  void Enrol(const void* /*tiling*/) {}
  [[nodiscard]] bool Serve() const;

  bool is_mixed_;
  std::vector<CopyFunctions> copies_;  // of each object, as compiled for this kind of core
};

// GM with room for the bytes of L0C and of UB for each vector program.
void SetMatmulScratch(const void* scratch);

template <typename Config>
constexpr AscendC::MatmulApiStaticTiling FixedTilingOf(const Config& config) {
  if constexpr (std::is_same_v<Config, AscendC::MatmulApiStaticTiling>) {
    return config;
  } else {
    return AscendC::GetMatmulApiTiling(config);
  }
}

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename A, typename B, typename C, typename Bias = C, const auto& kConfig = CFG_NORM,
          typename Callbacks = MatmulCallBackFunc<>,
          template <const auto&, typename...> class Policy = Impl::Detail::MatmulPolicy>
class Matmul : public lowering::MatmulState {
  using Input = typename A::T;
  using Output = typename C::T;

 public:
  Matmul()
      : MatmulState(
            lowering::FixedTilingOf(kConfig),
            lowering::UnsupportedProduct<A, B, C, Callbacks>(lowering::FixedTilingOf(kConfig).cfg),
            Callbacks::Functions(), lowering::MatmulOperandOf<A>(), lowering::MatmulOperandOf<B>(),
            lowering::MatmulOperandOf<C>(), lowering::MatmulOperandOf<Bias>(),
            lowering::kTilesOfPolicy<Policy>) {}

  void SetTensorA(const GlobalTensor<Input>& a, bool is_transposed = false) {
    Bind(tilebench::CallSite("SetTensorA"), a_, a.address(), is_transposed);
  }
  void SetTensorB(const GlobalTensor<typename B::T>& b, bool is_transposed = false) {
    Bind(tilebench::CallSite("SetTensorB"), b_, b.address(), is_transposed);
  }
  template <typename T>
  void SetTensorA(const LocalTensor<T>& a, bool is_transposed = false) {
    Bind(tilebench::CallSite("SetTensorA"), a_, a.address(), is_transposed, a.view().bytes);
  }
  template <typename T>
  void SetTensorB(const LocalTensor<T>& b, bool is_transposed = false) {
    Bind(tilebench::CallSite("SetTensorB"), b_, b.address(), is_transposed, b.view().bytes);
  }
  void SetBias(const LocalTensor<typename Bias::T>& bias) {
    SetBiasAt(bias.address(), bias.view().bytes);
  }
  void SetBias(const GlobalTensor<typename Bias::T>& bias) { SetBiasAt(bias.address(), 0); }

  template <bool kWaits = true, template <typename> class Tensor>
  void GetTensorC(const Tensor<Output>& c, uint8_t atomic = 0, bool is_packed = false) {
    const bool streams = !kWaits && std::is_same_v<Tensor<Output>, LocalTensor<Output>>;
    ComputeTile(tilebench::CallSite("GetTensorC"),
                {c.address(), atomic, is_packed || streams, !kWaits});
  }

  template <bool = true>
  GlobalTensor<Output> GetTensorC(uint8_t /*atomic*/ = 0, bool /*is_packed*/ = false) {
    lowering::Unsupported("a GetTensorC that returns its tile");
  }

  template <bool kWaits = true, template <typename> class Tensor>
  void IterateAll(const Tensor<Output>& c, uint8_t atomic = 0, bool is_packed = false,
                  bool is_awaited = false, bool is_fake = false) {
    if (is_fake) lowering::Unsupported("IterateAll with fakeMsg");
    ComputeAll(tilebench::CallSite("IterateAll"),
               {c.address(), atomic, is_packed, !kWaits, !kWaits && is_awaited});
  }

  template <bool = true, bool = false, template <typename> class Tensor>
  void IterateBatch(const Tensor<Output>& c, uint32_t batch_a, uint32_t batch_b, bool is_packed,
                    uint32_t stride_a = 0, uint32_t stride_b = 0, uint32_t /*stride_c*/ = 0,
                    bool accumulates = false, uint8_t atomic = 0) {
    ComputeBatch(tilebench::CallSite("IterateBatch"), {c.address(), atomic, is_packed},
                 {batch_a, batch_b}, {stride_a, stride_b}, accumulates);
  }

  template <bool = true>
  GlobalTensor<Output> GetBatchTensorC(uint32_t batch_a, uint32_t batch_b,
                                       bool /*is_packed*/ = false) {
    const uint32_t matrices = batch_a > batch_b ? batch_a : batch_b;
    GlobalTensor<Output> batch;
    batch.SetGlobalBuffer(
        static_cast<Output*>(TakeBatch(tilebench::CallSite("GetBatchTensorC"), matrices)));
    return batch;
  }
  template <bool = true, typename... Rest>
  void GetBatchTensorC(const LocalTensor<Output>& /*c*/, Rest... /*rest*/) {
    lowering::Unsupported("GetBatchTensorC into UB");
  }
  template <bool = true, typename... Arguments>
  auto GetBatchC(const Arguments&... arguments) {
    return GetBatchTensorC(arguments...);
  }

 private:
  // As on a chip, a configuration without enableSetBias leaves the bias out.
  void SetBiasAt(const tilebench::Address& address, int64_t bytes) {
    if (SupportType<Input, int8_t, int4b_t>()
            ? !std::is_same_v<typename Bias::T, int32_t>
            : !SupportType<typename Bias::T, half, bfloat16_t, float>()) {
      lowering::Unsupported("this bias; floats take a float bias, and integers an int32_t one");
    }
    if (lowering::FixedTilingOf(kConfig).cfg.enableSetBias) {
      BindBias(tilebench::CallSite("SetBias"), address, bytes);
    }
  }
};

template <typename A, typename B, typename C, typename Bias = C, const auto& kConfig = CFG_NORM,
          typename Callbacks = MatmulCallBackFunc<>,
          template <const auto&, typename...> class Policy = Impl::Detail::MatmulPolicy>
using MatmulImpl = Matmul<A, B, C, Bias, kConfig, Callbacks, Policy>;

}  // namespace AscendC

// A source may define ASCENDC_CUBE_ONLY after this header is read, so the test is made at the call.
#define TILEBENCH_SPELLING(...) #__VA_ARGS__
#define TILEBENCH_SPELLING_SIZE(macro) sizeof(TILEBENCH_SPELLING(macro))
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                              \
  ::AscendC::lowering::MatmulSession tilebench_matmul_session(                               \
      workspace, TILEBENCH_SPELLING_SIZE(ASCENDC_CUBE_ONLY) != sizeof("ASCENDC_CUBE_ONLY")); \
  if (tilebench_matmul_session.Start(__VA_ARGS__)) return
