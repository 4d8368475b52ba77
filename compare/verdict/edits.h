// Finds what a change has edited, by comparing what the two versions were compiled from.
#pragma once

#include "compare/observe/observation.h"

namespace tacit::compare {

class Edits {
public:
  enum class Degree : uint8_t {
    none,
    callees, ///< only the names of the static functions that it calls
    data,    ///< a table, a constant or a type that it uses
    code,
  };

  /// Both must outlive it.
  Edits(const Build& before, const Build& after);

  /// How the new version's entity was edited.
  [[nodiscard]] Degree degree(abi::Name id) const;
  /// The edited data that it uses.
  [[nodiscard]] std::vector<std::string> data_of(abi::Name id) const;
  [[nodiscard]] const std::map<abi::Name, Degree>& all() const { return degrees_; }
  [[nodiscard]] bool has_edited(std::string_view name) const;
  [[nodiscard]] bool is_new(const trace::Entity& entity) const;
  /// The ids that the same entity may have in the base.
  [[nodiscard]] std::vector<abi::Name> predecessors(const trace::Entity& entity) const;

  /// Looks in both versions. Null if neither has it.
  [[nodiscard]] const trace::Entity* entity(abi::Name id) const;
  /// The name of a function, a field or an enumerator.
  [[nodiscard]] std::string text_of(abi::Name name) const;

  [[nodiscard]] bool is_function(abi::Name name) const {
    return old_functions_.contains(name) || new_functions_.contains(name);
  }

  /// Whether both numbers come from a __LINE__ that has only moved.
  [[nodiscard]] bool is_moved_line(int64_t was, int64_t now) const;
  /// Whether the texts differ only in such numbers.
  [[nodiscard]] bool has_only_moved_lines(std::string_view was, std::string_view now) const;
  /// Whether these are the old and new values of one enumerator, which moved because others were
  /// inserted, and `user` uses it. If `user` is no function, whether the tests do.
  [[nodiscard]] bool is_renumbered(int64_t was, int64_t now, abi::Name user) const;
  /// Whether these name one value, before and after a rename.
  [[nodiscard]] bool is_renamed_enumerator(abi::Name was, abi::Name now) const;

  /// Maps the base function's parameter numbers to the new one's, for the parameters that keep
  /// their name, type and order.
  [[nodiscard]] std::map<uint8_t, uint8_t> kept_parameters(abi::Name was, abi::Name now) const;
  /// Whether only the base has the first function, and only the new version the second.
  [[nodiscard]] bool is_replaced(abi::Name was, abi::Name now) const;
  [[nodiscard]] bool is_named_in_both(abi::Name function) const;
  /// Whether a header was edited, or any other file that a header could be generated from.
  [[nodiscard]] bool has_edited_header() const;

  /// The files of the checkout that are new, edited or removed.
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }
  /// Returns nothing if no code that ran was compiled from that file.
  [[nodiscard]] std::optional<abi::Role> role_of(const std::string& file) const;

private:
  [[nodiscard]] Degree own_degree(const trace::Entity& entity) const;
  void spread_to_users();
  void find_moved_lines();

  const Build& before_;
  const Build& after_;
  std::multimap<std::string_view, const trace::Entity*> old_by_name_;
  std::set<uint64_t> removed_codes_;
  std::map<abi::Name, Degree> degrees_;
  std::map<abi::Name, std::string> edited_data_; ///< by name: the edit that changed it
  std::map<abi::Name, std::string_view> texts_;
  std::set<abi::Name> old_functions_;
  std::set<abi::Name> new_functions_;
  std::multimap<std::pair<int64_t, int64_t>, abi::Name> renumbered_;
  std::vector<std::pair<const std::set<int>*, const std::set<int>*>> moved_lines_;
  std::vector<std::string> files_;
};

} // namespace tacit::compare
