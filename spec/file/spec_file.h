// A spec as text. docs/spec.md describes the syntax.
#pragma once

#include "spec/file/spec.h"

#include <filesystem>

namespace tacit::spec {

/// `path` is only used in error messages.
Spec parse_spec(std::string_view text, const std::string& path);
Spec read_spec(const std::filesystem::path& path);

/// Without evidence it is easier to read, but every line then counts as written by hand.
std::string print_spec(const Spec& spec, bool with_evidence = true);

std::string print_spec_as_json(const Spec& spec);
/// Prints in the layout of Daikon's PrintInvariants, and in its notation where it has one.
std::string print_spec_as_daikon(const Spec& spec);

/// `function ring_put(Ring *r, int v)`.
std::string print_heading(const Place& place);
/// `observed requires v <= 999`.
std::string print_line(const Invariant& invariant, bool is_rejected = false);

/// The word that the place's lines begin with: `requires`, `ensures`, `invariant` and so on.
std::string_view keyword_of(const Place& place);

/// A sentence that says by what rule the spec's lines were chosen.
std::string describe_criterion(const Spec& spec);
/// "on exit from ring_put: count <= capacity (invariant of Ring)", for a sample taken at `place`.
std::string describe_claim(const Invariant& invariant, const Place& place);
/// "count <= capacity (invariant of Ring)".
std::string describe_line_of_type(const Invariant& invariant);

/// "held in 200 runs, 53,311 samples (ring.tacit:7)".
std::string describe_evidence(const Spec& spec, const Invariant& invariant);

/// What the spec promises about false alarms, as a sentence.
std::string describe_false_alarms(const Spec& spec);

} // namespace tacit::spec
