#pragma once

#include <cstdint>
#include <optional>

// A Matmul's last template argument. In the vendor's library it picks the modules that do the work.
namespace AscendC::Impl::Detail {

template <const auto& kConfig, typename... Types>
struct MatmulPolicy {};
// It changes only how data moves, which here the tiling alone decides.
template <const auto& kConfig, typename... Types>
struct NBuffer33MatmulPolicy {};
template <const auto& kConfig, typename... Types>
struct TrianUpperMatmulPolicy {};
template <const auto& kConfig, typename... Types>
struct TrianLowerMatmulPolicy {};

}  // namespace AscendC::Impl::Detail

namespace tilebench::ascendc::detail {

// The tiles of C that are computed. The diagonal's belong to both triangles.
enum class TileChoice : uint8_t { kAll, kUpper, kLower };

// Nothing for a policy of the kernel's own.
template <template <const auto&, typename...> class Policy>
inline constexpr std::optional<TileChoice> kTilesOfPolicy;
template <>
inline constexpr std::optional<TileChoice> kTilesOfPolicy<AscendC::Impl::Detail::MatmulPolicy> =
    TileChoice::kAll;
template <>
inline constexpr std::optional<TileChoice>
    kTilesOfPolicy<AscendC::Impl::Detail::NBuffer33MatmulPolicy> = TileChoice::kAll;
template <>
inline constexpr std::optional<TileChoice>
    kTilesOfPolicy<AscendC::Impl::Detail::TrianUpperMatmulPolicy> = TileChoice::kUpper;
template <>
inline constexpr std::optional<TileChoice>
    kTilesOfPolicy<AscendC::Impl::Detail::TrianLowerMatmulPolicy> = TileChoice::kLower;

}  // namespace tilebench::ascendc::detail
