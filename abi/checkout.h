#pragma once

namespace tacit::abi {

/// `tacit compare` names its scratch checkout in this variable, which stands for `tests-in`.
inline constexpr const char* checkout_variable = "TACIT_CHECKOUT";

} // namespace tacit::abi
