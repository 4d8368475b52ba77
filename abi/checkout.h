// What `tacit compare` tells tacit-cc, through the environment of the user's build.
#pragma once

namespace tacit::abi {

/// The scratch checkout, which stands for `tests-in`.
inline constexpr const char* checkout_variable = "TACIT_CHECKOUT";
/// The value of the setting `observe`.
inline constexpr const char* observe_variable = "TACIT_OBSERVE";
/// A folder for ccache, which makes it cheap to build a version again.
inline constexpr const char* objects_variable = "TACIT_OBJECTS";

} // namespace tacit::abi
