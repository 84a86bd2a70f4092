#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/declared_only.h"
#include "tilebench/toolkit/ascendc/basic/pipe.h"
#include "tilebench/toolkit/ascendc/matmul/matmul_config.h"

// The vendor's high-level matrix product, C = A * B + bias, with A, B and the bias in GM.
namespace tilebench::ascendc::detail {

struct CubeProduct;
struct ProductOutput;

struct MatmulOperand {
  DType dtype = DType::kFloat16;
  AscendC::CubeFormat format = AscendC::CubeFormat::ND;
  bool may_be_transposed = false;
  std::optional<Address> address = {};
  bool is_transposed = false;
};

template <typename Type>
constexpr MatmulOperand MatmulOperandOf() {
  using T = typename Type::T;
  return {DTypeOf<std::conditional_t<std::is_same_v<T, AscendC::int4b_t>, int8_t, T>>(),
          Type::format, Type::isTrans};
}

// The first thing about such a product that is not emulated, or null.
template <typename A, typename B, typename C, typename Callbacks>
constexpr const char* UnsupportedProduct(const AscendC::MatmulConfig& config) {
  using AscendC::CubeFormat, AscendC::SupportType;
  using Input = typename A::T;
  using Output = typename C::T;
  constexpr bool kGivesBytes = SupportType<Output, int8_t, uint8_t>();
  constexpr bool kMultipliesFloats =
      SupportType<Input, half, bfloat16_t, float>() &&
      (SupportType<Output, half, bfloat16_t, float>() || kGivesBytes);
  constexpr bool kMultipliesBytes =
      std::is_same_v<Input, int8_t> && (SupportType<Output, int32_t, half>() || kGivesBytes);
  if (!std::is_same_v<Input, typename B::T> || !(kMultipliesFloats || kMultipliesBytes)) {
    return "a Matmul of these types; it multiplies floats of one type into a float or a byte, or "
           "int8_t into int32_t, half or a byte";
  }
  if (kGivesBytes && C::format == CubeFormat::NZ) return "a Matmul whose C is bytes in NZ";
  if (A::pos != AscendC::TPosition::GM || B::pos != AscendC::TPosition::GM) {
    return "a Matmul whose A or B is outside GM";
  }
  for (const CubeFormat format : {A::format, B::format, C::format}) {
    if (format > CubeFormat::NZ && format != CubeFormat::ND_ALIGN && format != CubeFormat::VECTOR) {
      return "a Matmul in this CubeFormat";
    }
  }
  if (requires { B::indexPosition; }) return "a sparse Matmul";
  if (!Callbacks::kIsEmpty) return "a Matmul with callbacks";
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

  // Computes the next tile in L0C, from where GetTensorC moves it out. Unless kWaits, one call is
  // enough: GetTensorC moves on by itself from a tile that has been taken.
  template <bool kWaits = true>
  bool Iterate(bool accumulates = false) {
    return Advance(tilebench::CallSite("Iterate"), accumulates, kWaits);
  }
  void End();

  // Any other call has finished when it returns, so a GM workspace is only asked for, and not used.
  void WaitIterateAll();
  void WaitGetTensorC() {}
  void WaitIterateBatch() {}
  template <typename... Memory>
  void SetWorkspace(const Memory&... /*workspace*/) {
    has_workspace_ = true;
  }
  void SetLocalWorkspace(const AscendC::LocalTensor<uint8_t>& workspace) {
    local_workspace_ = workspace.view();
  }
  void SetSubBlockIdx(uint8_t /*index*/) {}
  // Only callbacks read these.
  void SetUserDefInfo(uint64_t /*tiling*/) {}
  template <typename T>
  void SetSelfDefineData(T /*data*/) {}

  TILEBENCH_DECLARED_ONLY(GetBatchC)
  TILEBENCH_DECLARED_ONLY(GetBatchTensorC)
  TILEBENCH_DECLARED_ONLY(IterateNBatch)
  TILEBENCH_DECLARED_ONLY(SetAntiQuantScalar)
  TILEBENCH_DECLARED_ONLY(SetAntiQuantVector)
  TILEBENCH_DECLARED_ONLY(SetSparseIndex)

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
              const MatmulOperand& a, const MatmulOperand& b, const MatmulOperand& c,
              const MatmulOperand& bias)
      : a_(a), b_(b), c_(c), bias_(bias), fixed_(fixed), unsupported_(unsupported) {}

  void Bind(const Site& site, MatmulOperand& operand, const Address& address, bool is_transposed);
  void BindBias(const Site& site, const Address& address);
  void ComputeTile(const Site& site, const Destination& to);
  void ComputeAll(const Site& site, Destination to);
  // After SetBatchNum, a core that computes for itself passes enPartialSum and enAtomic where a
  // vector core passes `counts`.
  void ComputeBatch(const Site& site, Destination to, Pair counts, Pair strides, bool accumulates);

  MatmulOperand a_;
  MatmulOperand b_;
  MatmulOperand c_;
  MatmulOperand bias_;

 private:
  static constexpr int64_t kBeforeFirstTile = -1;

  // Begins another walk, at the first tile.
  void Rewind();
  // The rules on forms that only some chips have, and on taking turns with other objects.
  void CheckUse(const Site& site, const Destination& to, bool is_whole) const;
  bool Advance(const Site& site, bool accumulates, bool waits);
  [[nodiscard]] int64_t TileCount(const Site& site) const;
  [[nodiscard]] bool is_constant() const { return fixed_.baseM > 0; }
  [[nodiscard]] CubeProduct Product(const Site& site) const;
  // The single part of C.
  [[nodiscard]] ProductOutput OutputOf(const Site& site, const Destination& to) const;
  // Returns how many elements it has.
  int64_t Compute(const Site& site, int64_t tile, const Destination& to) const;

  AscendC::MatmulApiStaticTiling fixed_;
  const char* unsupported_;  // refused once the product is asked for
  AscendC::TCubeTiling tiling_;
  int n_of_c_ = 0;
  bool has_workspace_ = false;
  LocalView local_workspace_;
  bool hf32_ = false;
  bool hf32_ties_away_ = false;
  std::optional<uint64_t> scale_;
  std::optional<Address> scales_;
  std::optional<Pair> batch_;
  int64_t walk_ = 0;
  int64_t tile_ = kBeforeFirstTile;
  bool is_tile_due_ = false;      // Iterate has given it, and GetTensorC has not taken it
  bool is_asynchronous_ = false;  // as the last Iterate was
};

// The scope of a REGIST_MATMUL_OBJ. In a mixed kernel the vector programs make the calls, and their
// cube program computes for them until both have left that scope.
class MatmulSession {
 public:
  // `workspace` carries tiles to UB, unless SetMatmulScratch has named other memory.
  MatmulSession(const void* workspace, bool is_cube_only);
  MatmulSession(const MatmulSession&) = delete;
  MatmulSession& operator=(const MatmulSession&) = delete;
  ~MatmulSession();

  // On the cube program of such a kernel, does all its work and returns true.
  [[nodiscard]] bool Serve() const;

 private:
  bool has_server_;
};

// GM with room for the bytes of L0C for each vector program.
void SetMatmulScratch(const void* scratch);

// The objects alternate with their tilings. A lone object may come without one.
inline void InitMatmuls() {}
inline void InitMatmuls(MatmulState& /*object*/) {}
template <typename... Rest>
void InitMatmuls(MatmulState& object, const void* tiling, Rest&&... rest) {
  static_assert(sizeof...(Rest) <= 6, "REGIST_MATMUL_OBJ takes at most 4 Matmul objects");
  object.Init(static_cast<const AscendC::TCubeTiling*>(tiling));
  InitMatmuls(rest...);
}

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
          typename Callbacks = MatmulCallBackFunc<>>
class Matmul : public lowering::MatmulState {
  using Input = typename A::T;
  using Output = typename C::T;

 public:
  Matmul()
      : MatmulState(
            lowering::FixedTilingOf(kConfig),
            lowering::UnsupportedProduct<A, B, C, Callbacks>(lowering::FixedTilingOf(kConfig).cfg),
            lowering::MatmulOperandOf<A>(), lowering::MatmulOperandOf<B>(),
            lowering::MatmulOperandOf<C>(), lowering::MatmulOperandOf<Bias>()) {}

  void SetTensorA(const GlobalTensor<Input>& a, bool is_transposed = false) {
    Bind(tilebench::CallSite("SetTensorA"), a_, a.address(), is_transposed);
  }
  void SetTensorB(const GlobalTensor<typename B::T>& b, bool is_transposed = false) {
    Bind(tilebench::CallSite("SetTensorB"), b_, b.address(), is_transposed);
  }
  template <typename T>
  void SetTensorA(const LocalTensor<T>& /*a*/, bool /*is_transposed*/ = false) {
    lowering::Unsupported("a Matmul whose A is outside GM");
  }
  template <typename T>
  void SetTensorB(const LocalTensor<T>& /*b*/, bool /*is_transposed*/ = false) {
    lowering::Unsupported("a Matmul whose B is outside GM");
  }
  void SetBias(const LocalTensor<typename Bias::T>& /*bias*/) {
    lowering::Unsupported("a Matmul whose bias is outside GM");
  }
  // As on a chip, a configuration without enableSetBias leaves the bias out.
  void SetBias(const GlobalTensor<typename Bias::T>& bias) {
    if (std::is_integral_v<Input> ? !std::is_same_v<typename Bias::T, int32_t>
                                  : !SupportType<typename Bias::T, half, bfloat16_t, float>()) {
      lowering::Unsupported("this bias; floats take a float bias, and int8_t an int32_t one");
    }
    if (lowering::FixedTilingOf(kConfig).cfg.enableSetBias) {
      BindBias(tilebench::CallSite("SetBias"), bias.address());
    }
  }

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
    if (A::layout != LayoutMode::NORMAL || B::layout != LayoutMode::NORMAL ||
        (C::layout != LayoutMode::NORMAL && C::layout != LayoutMode::BNGS1S2)) {
      lowering::Unsupported("IterateBatch in a LayoutMode other than NORMAL");
    }
    ComputeBatch(tilebench::CallSite("IterateBatch"), {c.address(), atomic, is_packed},
                 {batch_a, batch_b}, {stride_a, stride_b}, accumulates);
  }
};

template <typename A, typename B, typename C, typename Bias = C, const auto& kConfig = CFG_NORM,
          typename Callbacks = MatmulCallBackFunc<>>
using MatmulImpl = Matmul<A, B, C, Bias, kConfig, Callbacks>;

}  // namespace AscendC

// A source may define ASCENDC_CUBE_ONLY after this header is read, so the test is made at the call.
#define TILEBENCH_SPELLING(...) #__VA_ARGS__
#define TILEBENCH_SPELLING_SIZE(macro) sizeof(TILEBENCH_SPELLING(macro))
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                              \
  const ::AscendC::lowering::MatmulSession tilebench_matmul_session(                         \
      workspace, TILEBENCH_SPELLING_SIZE(ASCENDC_CUBE_ONLY) != sizeof("ASCENDC_CUBE_ONLY")); \
  if (tilebench_matmul_session.Serve()) return;                                              \
  ::AscendC::lowering::InitMatmuls(__VA_ARGS__)
